import pytest

from takesmith.actions.submit import Submission, submit
from takesmith.db import tables
from takesmith.db.cleanup import drop_audio
from takesmith.db.jobs import ConflictError, NotFoundError, get_job, list_errors, list_jobs
from takesmith.db.orders import Request, job_orders, to_order
from takesmith.engine import catalog, keys
from takesmith.engine.line import Line
from takesmith.errors import InputError
from tests.queueing import QUICK, column, count_rows, enqueue, finish_all, numbered

GERMAN = Line(id="de", text="Guten Tag.", language="de")


def test_an_order_reads_back_with_the_key_it_was_given(db):
    line = Line(
        id="a'; --",
        text="Siobhán says “hi” 🙂",
        direction="slow",
        voice="en_US-john-medium",
        pronunciations={"Siobhán": "shiv-awn"},
        cue_start_s=1.5,
        cue_end_s=2.5,
    )
    [row] = job_orders(db, enqueue(db, [line]))
    assert to_order(db, row) == catalog.resolve(line, QUICK)
    assert keys.take_key(to_order(db, row)) == row.take_key


@pytest.mark.parametrize(
    ("lines", "how", "message"),
    [
        (["Fine.", GERMAN], {}, "Line de: .* not de"),
        (["Fine.", Line(id="1", text="Other.")], {}, "Two different lines have the id 1"),
        (["Null\0 byte."], {}, "NUL"),
        ([], {}, "no lines"),
        (["Fine."], {"priority": 101}, "priority"),
    ],
)
def test_bad_input_enqueues_nothing(db, lines, how, message):
    with pytest.raises(InputError, match=message):
        enqueue(db, lines, **how)
    assert count_rows(db, tables.jobs) == 0


def test_a_grid_records_what_cannot_be_served(db):
    grid = [QUICK.model_copy(update={"seed": seed}) for seed in (1, 2)]
    lines = [Line(id="en", text="Hello."), GERMAN]
    requests = [Request(line, settings, "quality", "plain") for settings in grid for line in lines]
    job_id = submit(db, Submission(requests, keep_unservable=True)).job_id
    finish_all(db)
    assert column(db, "state") == ["done", "done", "unservable", "unservable"]
    assert column(db, "seed", phase="quality", setting="plain") == [1, 2, 1, 2]
    assert list(list_errors(db, job_id).values()) == [["de", "de"]]
    assert get_job(db, job_id).state == "done"


def test_an_idempotency_key_names_one_job_of_one_owner(db):
    first = enqueue(db, ["One."], owner=1, idempotency_key="k")
    assert enqueue(db, ["One."], owner=1, idempotency_key="k") == first
    assert enqueue(db, ["One."], owner=2, idempotency_key="k") != first
    with pytest.raises(ConflictError):
        enqueue(db, ["Two."], owner=1, idempotency_key="k")
    assert [job.id for job in list_jobs(db, owner=1)] == [first]
    for missing in (first, 10**30):
        with pytest.raises(NotFoundError):
            get_job(db, missing, owner=2)


def test_takes_are_reused_within_an_owner_and_only_if_asked(db):
    enqueue(db, numbered(2), owner=1)
    finish_all(db)

    def reused(**how):
        return column(db, "reused", job=enqueue(db, numbered(3), **how))

    assert reused(owner=1) == [True, True, False]
    assert not any(reused(owner=2) + reused(owner=None) + reused(owner=1, reuse=False))


def test_resuming_needs_the_same_orders_and_their_audio(db):
    how = {"name": "scene", "resume": True}
    first = enqueue(db, ["One."], **how)
    finish_all(db)
    assert enqueue(db, ["One."], **how) == first
    drop_audio(db, first)
    second = enqueue(db, ["One."], **how)
    assert get_job(db, second).unfinished == 1
    assert enqueue(db, ["Two."], **how) not in (first, second)
