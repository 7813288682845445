from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import sqlalchemy as sa

from takesmith.db import jobs, leases, tables, workers
from takesmith.db.delays import delay, delay_note
from takesmith.engine.line import Line
from tests.queueing import WORKER, column, count_rows, enqueue, make_take, numbered

EXPIRED = replace(WORKER, lease_s=-1)


def test_racing_workers_never_share_an_order(db):
    enqueue(db, numbered(60))

    def claim_all(_):
        return [claim.id for claim in iter(lambda: leases.claim_next(db, WORKER), None)]

    with ThreadPoolExecutor(4) as pool:
        claimed = [order for orders in pool.map(claim_all, range(4)) for order in orders]
    assert sorted(claimed) == column(db, "order")


def test_urgent_jobs_go_first_and_others_in_turn(db):
    large, later = enqueue(db, numbered(2)), enqueue(db, ["Later."])
    urgent, raised = enqueue(db, ["Now."], priority=5), enqueue(db, ["Soon."])
    jobs.set_priority(db, raised, 1)
    turns = [claim.job_id for claim in iter(lambda: leases.claim_next(db, WORKER), None)]
    assert turns == [urgent, raised, large, large, later]


def test_a_worker_takes_only_its_models(db):
    job_id = enqueue(db, ["One."])
    other = replace(WORKER, name="other", models=["moss"])
    workers.announce(db, other, "cuda:0")
    workers.announce(db, EXPIRED, "cpu")
    assert leases.claim_next(db, other) is None
    assert workers.unserved_models(db, job_id) == ["piper"]
    workers.announce(db, WORKER, "cpu")
    assert workers.unserved_models(db, job_id) == []


def test_a_lost_lease_can_neither_renew_nor_finish(db):
    enqueue(db, ["One."])
    stale = leases.claim_next(db, EXPIRED)
    assert leases.sweep(db) == 1
    fresh = leases.claim_next(db, WORKER)
    assert leases.sweep(db) == 0
    assert leases.renew(db, [stale], 60) == set()
    assert not leases.finish(db, stale, make_take(), "key")
    assert leases.finish(db, fresh, make_take(), "key")
    assert not leases.finish(db, fresh, make_take(), "key")
    assert count_rows(db, tables.takes) == 1


def test_a_take_is_stored_whole_or_not_at_all(db):
    enqueue(db, ["One."])
    take = make_take()
    [step] = take.steps
    clashing = replace(take, steps=(replace(step, candidates=step.candidates * 2),))
    with pytest.raises(sa.exc.IntegrityError):
        leases.finish(db, leases.claim_next(db, WORKER), clashing, "key")
    assert count_rows(db, tables.takes) == count_rows(db, tables.audio) == 0


def test_failures_are_capped_but_handing_back_is_free(db):
    job_id = enqueue(db, ["One."])
    for _ in range(leases.MAX_FAILURES):
        leases.hand_back(db, leases.is_held(leases.claim_next(db, WORKER)))
        assert leases.claim_next(db, EXPIRED)
        leases.sweep(db)
    assert jobs.list_errors(db, job_id) == {"Its worker died or stopped answering": ["1"]}
    assert jobs.retry(db, job_id) == 1
    assert leases.claim_next(db, WORKER).failures == 0


def test_a_batch_holds_like_orders_that_have_never_failed(db):
    enqueue(db, ["One.", "Two.", Line(id="john", text="Hi.", voice="en_US-john-medium"), "Four."])
    first = leases.claim_next(db, EXPIRED)
    assert [claim.name for claim in leases.claim_more(db, EXPIRED, first, 8)] == ["2", "4"]
    leases.sweep(db)
    assert leases.claim_more(db, WORKER, leases.claim_next(db, WORKER), 8) == []


def test_cancelling_takes_back_a_running_order(db):
    job_id = enqueue(db, numbered(2))
    claim = leases.claim_next(db, WORKER)
    assert jobs.cancel(db, job_id) == 2
    assert leases.renew(db, [claim], 60) == set()
    assert not leases.finish(db, claim, make_take(), "key")
    assert jobs.get_job(db, job_id).state == "cancelled"


def test_a_delayed_job_is_left_to_other_workers_until_its_time(db):
    held_up, other = enqueue(db, numbered(2)), enqueue(db, ["Another job."])
    delay(db, WORKER.name, leases.claim_next(db, WORKER), "It is down", 60)
    assert leases.claim_next(db, WORKER).job_id == other
    assert leases.claim_next(db, WORKER) is None
    assert delay_note(db, held_up).endswith("It is down") and not delay_note(db, other)
    second = replace(WORKER, name="second")
    delay(db, second.name, first := leases.claim_next(db, second), "It is down", -1)
    assert leases.claim_next(db, second).id == first.id
