import numpy as np
import pytest

from takesmith.db import jobs, leases, tables
from takesmith.db.live import AttemptEndedError, Position, listen, record_commit
from tests.queueing import WORKER, count_rows, enqueue, make_take

TAKE = make_take()


def commit(db, claim, start, end):
    record_commit(db, claim.id, claim.attempt, start, TAKE.pcm[start:end], TAKE.sample_rate)


@pytest.fixture
def claim(db):
    enqueue(db, ["One."], live=True)
    return leases.claim_next(db, WORKER)


def test_a_listener_hears_each_sample_once(db, claim):
    nothing, heard = listen(db, claim.id, Position())
    for start, end in [(0, 100), (0, 100), (100, 300)]:
        commit(db, claim, start, end)
    early, heard = listen(db, claim.id, heard)
    assert (len(nothing), len(early), heard.finished) == (0, 300, False)
    commit(db, claim, 300, 400)
    leases.finish(db, claim, TAKE, "key")
    rest, heard = listen(db, claim.id, heard)
    assert heard.finished
    assert np.array_equal(np.concatenate([early, rest]), TAKE.pcm)
    assert count_rows(db, tables.commits) == 0


def test_a_stream_ends_with_its_attempt(db, claim):
    commit(db, claim, 0, 100)
    _, heard = listen(db, claim.id, Position())
    leases.record_failure(db, leases.is_held(claim), "died")
    commit(db, claim, 100, 200)
    assert count_rows(db, tables.commits) == 0
    leases.finish(db, leases.claim_next(db, WORKER), TAKE, "key")
    with pytest.raises(AttemptEndedError):
        listen(db, claim.id, heard)


def test_cancelling_ends_the_stream(db, claim):
    commit(db, claim, 0, 100)
    jobs.cancel(db, claim.job_id)
    assert count_rows(db, tables.commits) == 0
    with pytest.raises(AttemptEndedError, match="cancelled"):
        listen(db, claim.id, Position())
