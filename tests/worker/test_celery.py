"""One real Celery worker, on real Redis."""

import signal
from dataclasses import replace

import pytest

from takesmith.db import jobs, leases, tables
from takesmith.db.workers import list_workers
from takesmith.engine.line import Line
from takesmith.engine.settings import Settings
from takesmith.environment import Environment
from takesmith.worker.dispatch import wait, wake
from tests.queueing import ENDLESS, column, count_rows, enqueue, numbered, started
from tests.services import free_port, wait_until
from tests.stand_ins import render_with

on_postgres = pytest.mark.parametrize("db_url", ["postgresql"], indirect=True)
on_sqlite = pytest.mark.parametrize("db_url", ["sqlite"], indirect=True)


@pytest.fixture
def env(db_url, redis_url, tmp_path):
    render_with("tests.queueing:batching_renderer")
    return Environment(tmp_path / "home", db_url, redis_url)


def finished(env, db, job_id):
    wake(env, db)
    wait_until(lambda: not jobs.get_job(db, job_id).unfinished)
    return jobs.get_job(db, job_id)


def set_failures(db, job_id, line, failures):
    """Spare the test some restarts of the render process."""
    [order] = column(db, "order", job=job_id, line=line)
    with db.write() as connection:
        connection.execute(tables.orders.update().filter_by(id=order).values(failures=failures))


@on_postgres
def test_lines_that_kill_hang_or_exhaust_their_process_fail_alone(env, db, start_worker):
    job_id = enqueue(db, ["One.", "Crash now.", "Three.", "Hang now.", "Gorge now.", *numbered(4)])
    for line in ("4", "5"):
        set_failures(db, job_id, line, leases.MAX_FAILURES - 1)
    start_worker(env, "--stall-seconds", 10)
    assert finished(env, db, job_id).counts["done"] == 6
    crash, hang, gorge = column(db, "error", state="failed")
    assert "SIGKILL" in crash
    assert "no progress for 10 s" in hang
    assert "MemoryError" in gorge
    assert column(db, "attempt", line="2") == [leases.MAX_FAILURES]

    (env.home / "behave").touch()
    jobs.retry(db, job_id)
    assert finished(env, db, job_id).state == "done"


@on_sqlite
def test_each_line_of_a_mixed_cast_waits_for_a_worker_with_its_model(env, db, start_worker):
    lines = [Line(id="a", text="One.", model="kokoro"), Line(id="b", text="Two.")]
    job_id = enqueue(db, lines, Settings(method="single", profile="none"))
    start_worker(env, "--model", "piper")
    wake(env, db)
    wait_until(lambda: column(db, "state", job=job_id) == ["waiting", "done"])
    start_worker(env, "--model", "kokoro")
    assert finished(env, db, job_id).state == "done"


@on_sqlite
def test_steering_a_worker(env, db, start_worker):
    worker = start_worker(env)
    endless = enqueue(db, [ENDLESS])
    wait_until(lambda: started(env))
    large, urgent = enqueue(db, numbered(20)), enqueue(db, ["Urgent."], priority=1)
    jobs.cancel(db, endless)
    assert finished(env, db, large).state == jobs.get_job(db, urgent).state == "done"
    assert column(db, "take", job=urgent) == [1]
    assert sum(column(db, "cold", state="done")) <= 1

    jobs.retry(db, endless)
    wake(env, db)
    wait_until(lambda: started(env)[-1].startswith("Dawdle"))
    worker.process.send_signal(signal.SIGTERM)
    assert worker.wait() == 0
    assert column(db, "state", job=endless) == ["waiting"]
    assert column(db, "error", job=endless) == [None]
    assert list_workers(db) == []


@on_sqlite
def test_a_gpu_worker_warms_up_before_there_is_work(env, start_worker):
    render_with("tests.queueing:loading_renderer")
    start_worker(env, "--device", "cuda:0")
    assert wait_until(lambda: started(env)) == ["piper"]


@on_sqlite
def test_a_job_is_kept_when_the_broker_is_down(env, db, caplog):
    enqueue(db, ["One."])
    wake(replace(env, broker=f"redis://127.0.0.1:{free_port()}"), db)
    assert "Cannot reach the broker" in caplog.text
    assert column(db, "state") == ["waiting"]


@on_postgres
@pytest.mark.render_process
def test_piper_gives_the_same_audio_embedded_and_through_celery(
    env, db, start_worker, prepared_home
):
    render_with("")
    lines = ["The tide is turning.", "Bring the lantern down to the harbour."]
    settings = Settings(n=2, seed=7)

    here = wait(replace(env, broker=None), db, enqueue(db, lines, settings))
    start_worker(env)
    there = finished(env, db, enqueue(db, lines[::-1], settings, reuse=False))
    assert count_rows(db, tables.takes) == 4
    assert column(db, "pcm_sha256", job=here.id) == column(db, "pcm_sha256", job=there.id)[::-1]
