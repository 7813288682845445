"""With no broker, faults are survived as with one."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from takesmith.db import jobs, leases, tables
from takesmith.errors import TakesmithError
from takesmith.worker import embedded
from takesmith.worker.dispatch import wait
from takesmith.worker.options import default_options
from tests.queueing import column, enqueue, started
from tests.services import variables, wait_until
from tests.stand_ins import render_with

pytestmark = [
    pytest.mark.render_process,
    pytest.mark.parametrize("db_url", ["sqlite"], indirect=True),
]


@pytest.fixture
def env(env):
    render_with("tests.queueing:unruly_renderer")
    return env


def on_last_try(db, *orders):
    """Spare the test some restarts of the render process."""
    change = tables.orders.update().where(tables.orders.c.id.in_(orders))
    with db.write() as connection:
        connection.execute(change.values(failures=leases.MAX_FAILURES - 1))


@pytest.mark.parametrize("command", ["render", "serve"])
def test_a_crash_a_hang_and_a_broken_device_each_cost_one_line(env, db, command):
    env = replace(env, stall_s=4)
    job_id = enqueue(db, ["Crash now.", "Two.", "Hang now.", "Break now.", "Five."])
    on_last_try(db, 1, 3, 4)
    if command == "render":
        wait(env, db, job_id)
    else:
        with embedded.serving(env, db, default_options(env)):
            wait_until(lambda: not jobs.get_job(db, job_id).unfinished)
    assert column(db, "state") == ["failed", "done", "failed", "failed", "done"]
    crash, hang, device = column(db, "error", state="failed")
    assert "SIGKILL" in crash and "no progress for 4 s" in hang and "illegal memory" in device
    assert not list((env.home / "workers").iterdir())


def test_an_error_of_any_kind_that_persists_gets_a_fresh_process(env, db):
    assert wait(env, db, enqueue(db, ["Wear it out.", "Two.", "Three."])).state == "done"


def test_a_job_stops_when_no_process_gives_a_take(env, db, monkeypatch):
    monkeypatch.setattr(embedded, "MAX_RESTARTS", 2)
    job_id = enqueue(db, ["Break one.", "Break two.", "Break three."])
    on_last_try(db, 1, 2, 3)
    with pytest.raises(TakesmithError, match=r"2 render processes in a row .* illegal memory"):
        wait(env, db, job_id)
    assert column(db, "state") == ["failed", "failed", "waiting"]


def test_cancelling_does_not_wait_for_a_hung_call(env, db):
    job_id = enqueue(db, ["Hang now."])
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(wait, env, db, job_id)
        wait_until(lambda: started(env))
        jobs.cancel(db, job_id)
        assert waiting.result(60).state == "cancelled"


def test_a_program_with_no_main_guard_runs_once_and_keeps_its_models(env, db, tmp_path):
    enqueue(db, ["One."]), enqueue(db, ["Two."])
    (tmp_path / "program.py").write_text(
        "from takesmith.db.database import Database\n"
        "from takesmith.environment import Environment\n"
        "from takesmith.worker.dispatch import wait\n"
        "print('started')\n"
        "env = Environment.read()\n"
        "for job in (1, 2):\n"
        "    print(wait(env, Database.open(env), job, keep_loaded=True).state)\n"
    )
    command = [sys.executable, "-X", "dev", tmp_path / "program.py"]
    result = subprocess.run(command, env=variables(env), capture_output=True, text=True)
    assert (result.stdout.split(), result.stderr) == (["started", "done", "done"], "")
    assert column(db, "cold") == [True, False]
    assert not list((env.home / "workers").iterdir())
