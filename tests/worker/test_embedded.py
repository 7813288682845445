import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from takesmith.db import jobs, leases, tables, workers
from takesmith.db.live import Position, listen
from takesmith.db.takes import read_audio
from takesmith.engine.line import Line
from takesmith.worker.dispatch import wait
from takesmith.worker.options import default_options
from takesmith.worker.worker import Worker
from tests.queueing import ENDLESS, column, count_rows, enqueue, numbered, started
from tests.services import wait_until
from tests.stand_ins import FAKE_RENDERER, render_with

JOHNS = [Line(id=f"j{i}", text=f"John {i}.", voice="en_US-john-medium") for i in range(3)]


def using(env, renderer):
    render_with(f"tests.queueing:{renderer}_renderer")
    return env


def test_only_the_job_waited_for_is_rendered_and_equal_lines_once(env, db):
    other, job_id = enqueue(db, ["Other."]), enqueue(db, ["Yes.", "No.", "Yes."])
    seen = []
    assert wait(using(env, "unruly"), db, job_id, seen.append).state == "done"
    assert started(env) == ["Yes.", "No."]
    assert column(db, "hypothesis", job=job_id) == ["Yes.", "No.", "Yes."]
    assert seen[-1].unfinished == 0
    assert jobs.get_job(db, other).state == "waiting"


@pytest.mark.parametrize(("word", "reason"), [("Raise", "a bad line"), ("Gorge", "MemoryError")])
def test_in_a_batch_only_the_guilty_line_fails(env, db, word, reason):
    job_id = enqueue(db, ["One.", f"{word} it.", *numbered(4)])
    wait(using(env, "batching"), db, job_id)
    [(error, lines)] = jobs.list_errors(db, job_id).items()
    assert reason in error
    assert lines == ["2"]
    assert column(db, "state").count("done") == 5
    assert column(db, "attempt", line="2") == [leases.MAX_FAILURES]


def test_a_batch_is_claimed_at_once_and_changes_no_take(env, db):
    running = []

    def count_running(job):
        running.append(job.counts["running"])
        if started(env) and running[-1] == 4:
            (env.home / "behave").touch()

    lines = numbered(4, "Wait")
    together = wait(using(env, "batching"), db, enqueue(db, lines, reuse=False), count_running)
    render_with(FAKE_RENDERER)
    alone = wait(env, db, enqueue(db, lines, reuse=False))
    assert max(running) == 4
    assert column(db, "pcm_sha256", job=together.id) == column(db, "pcm_sha256", job=alone.id)


def test_a_model_that_cannot_load_is_tried_once(env, db):
    job = wait(using(env, "missing"), db, enqueue(db, [*JOHNS, "Fine."]))
    assert job.state == "failed"
    assert jobs.list_errors(db, job.id) == {"Cannot download John": ["j0", "j1", "j2"]}
    assert started(env) == ["download", "Fine."]


def standing_worker(env, db, renderer):
    options = default_options(env)
    worker = Worker(using(env, renderer), db, options.runtime, options.claimant())
    assert worker.renderer  # made now, before the next worker names its own
    workers.announce(db, worker.claimant, "cpu")
    return worker


def test_a_worker_that_cannot_load_a_model_leaves_it_to_one_that_can(env, db):
    broken, sound = standing_worker(env, db, "missing"), standing_worker(env, db, "unruly")
    enqueue(db, [*JOHNS, "Fine."])
    while broken.step():
        pass
    assert column(db, "state") == ["waiting"] * 3 + ["done"]
    while sound.step():
        pass
    assert set(column(db, "state")) == {"done"}


def test_lines_fail_once_every_worker_has_failed_to_load_their_model(env, db):
    first, second = (standing_worker(env, db, "missing") for _ in range(2))
    job_id = enqueue(db, JOHNS)
    for _ in range(2):
        assert first.step() and second.step()
        assert jobs.list_errors(db, job_id) == {"Cannot download John": ["j0", "j1", "j2"]}
        jobs.retry(db, job_id)


def test_a_refusal_lapses(env, db, monkeypatch):
    monkeypatch.setattr(workers, "REFUSAL_S", -1)
    broken, _ = standing_worker(env, db, "missing"), standing_worker(env, db, "unruly")
    enqueue(db, JOHNS)
    assert broken.step() and not broken.step()
    workers.announce(db, broken.claimant, "cpu")
    assert broken.step()


def test_a_live_take_is_heard_before_it_ends(env, db):
    job_id = enqueue(db, ["Say this. [pause 1s] Wait for a listener."], live=True)
    pieces, heard = [], Position()

    def hear():
        nonlocal heard
        pcm, heard = listen(db, 1, heard)
        if len(pcm):
            pieces.append(pcm)
            (env.home / "behave").touch()
        return heard.finished

    with ThreadPoolExecutor() as pool:
        pool.submit(wait, using(env, "unruly"), db, job_id)
        wait_until(hear)
    assert len(pieces) > 1
    assert np.array_equal(np.concatenate(pieces), read_audio(db, 1)[0])


def test_cancelling_stops_a_line_between_chunks(env, db):
    job_id = enqueue(db, [ENDLESS, "Next."])
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(wait, using(env, "unruly"), db, job_id)
        wait_until(lambda: started(env))
        jobs.cancel(db, job_id)
        assert waiting.result(60).state == "cancelled"
    assert count_rows(db, tables.takes) == 0


@pytest.mark.parametrize("db_url", ["sqlite"], indirect=True)
def test_a_standing_worker_serves_later_jobs_and_hands_back_on_sigterm(env, db, start_worker):
    worker = start_worker(using(env, "unruly"))
    first = enqueue(db, ["One."])
    wait_until(lambda: jobs.get_job(db, first).state == "done")
    enqueue(db, [ENDLESS])
    wait_until(lambda: len(started(env)) > 1)
    worker.process.send_signal(signal.SIGTERM)
    assert worker.wait() == 0
    assert column(db, "state") == ["done", "waiting"]
    assert count_rows(db, tables.workers) == 0
