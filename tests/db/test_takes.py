import numpy as np
import pytest

from takesmith.db import cleanup, tables
from takesmith.db.jobs import NotFoundError, list_jobs
from takesmith.db.takes import read_audio, read_trace
from tests.queueing import column, count_rows, enqueue, finish_all, finish_next, make_take


@pytest.mark.parametrize("samples", [0, 1, 50_000])
def test_audio_and_trace_come_back_exactly(db, samples):
    enqueue(db, ["One."], owner=1)
    take = make_take(samples=samples)
    finish_next(db, take)
    pcm, rate = read_audio(db, 1, owner=1)
    assert rate == take.sample_rate
    assert np.array_equal(pcm, take.pcm)
    assert read_trace(db, 1) == take.steps
    with pytest.raises(NotFoundError):
        read_audio(db, 1, owner=2)


@pytest.fixture
def sharing(db):
    """Two jobs, of which the second reuses take 1 and not take 2."""
    first = enqueue(db, ["Shared.", "Own."])
    finish_all(db)
    return first, enqueue(db, ["Shared."])


def test_deleting_a_job_spares_the_takes_that_another_uses(db, sharing):
    first, second = sharing
    assert cleanup.audio_held(db, first)[0] == 1
    cleanup.delete_job(db, first)
    assert [job.id for job in list_jobs(db)] == [second]
    assert len(read_audio(db, 1)[0]) == 1600
    assert count_rows(db, tables.audio) == 1
    cleanup.delete_job(db, second)
    assert not any(count_rows(db, table) for table in (tables.takes, tables.steps, tables.lines))
    assert enqueue(db, ["New."]) > second


def test_dropping_audio_keeps_scores(db, sharing):
    cleanup.drop_audio(db, sharing[0])
    assert column(db, "has_audio") == [True, False, True]
    assert column(db, "pace") == [0.5] * 3
    assert count_rows(db, tables.audio) == count_rows(db, tables.steps) == 1
    with pytest.raises(NotFoundError, match="dropped"):
        read_trace(db, 2)
