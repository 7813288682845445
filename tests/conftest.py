import os
import time
from dataclasses import replace

import platformdirs
import pytest
from hypothesis import settings

from takesmith.db import leases
from takesmith.db.jobs import get_job
from takesmith.engine.runtime import Runtime
from takesmith.worker.supervisor import release_dead_workers
from takesmith.worker.worker import Worker
from tests.stand_ins import render_with

pytest_plugins = ["tests.services"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure():
    # The test models are tiny, and torch's threads spin for minutes when they must share cores.
    os.environ["OMP_NUM_THREADS"] = "1"
    # Keep the tests away from the user's own takes.
    for name in [name for name in os.environ if name.startswith("TAKESMITH_")]:
        del os.environ[name]


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    if "TAKESMITH_HOME" not in os.environ:
        monkeypatch.setenv("TAKESMITH_HOME", str(tmp_path / "home"))


@pytest.fixture(autouse=True)
def no_stand_in_outlasts_its_test():
    render_with("")
    yield
    render_with("")


@pytest.fixture(autouse=True)
def render_in_process(request, monkeypatch):
    """Most tests skip the render process, which takes a second to start and sees no monkeypatch."""

    def drain(env, db, job_id, options, *_):
        worker = Worker(env, db, options.runtime, replace(options.claimant(), job_id=job_id))
        while get_job(db, job_id).unfinished:
            release_dead_workers(db, env.home)
            if not worker.step():
                leases.sweep(db)
                time.sleep(0.05)

    if not request.node.get_closest_marker("render_process"):
        monkeypatch.setattr("takesmith.worker.embedded.drain", drain)


@pytest.fixture(scope="session")
def prepared_runtime():
    """For real models. What is prepared from them is kept between runs, as their downloads are."""
    return Runtime(platformdirs.user_cache_path("takesmith-tests"))
