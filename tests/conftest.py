import gc
import os
import sys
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

pytest_plugins = ["tests.services", "tests.shortcuts"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# These start first, so that the run ends with short files and no core waits for the other.
SLOW = "cli/test_real", "api/", "engine/", "worker/", "test_", "actions/", "bench/", "cli/"


def pytest_configure():
    # The test models are tiny, and torch's threads spin for minutes when they must share cores.
    os.environ["OMP_NUM_THREADS"] = "1"
    # Hundreds of processes start, and each would compile all that it imports.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    # Keep the tests away from the user's own takes.
    for name in [name for name in os.environ if name.startswith("TAKESMITH_")]:
        del os.environ[name]


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: [not item.nodeid.startswith(f"tests/{path}") for path in SLOW])
    gc.freeze()  # or every full collection of garbage walks through all of torch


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
def torch_has_one_thread():
    """A runtime with more threads gives them to torch, which would keep them for later tests."""
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)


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
    """For real models. What is prepared from them is kept between runs, as their downloads are.

    It has one thread, since threads that wait for each other waste a core that other tests share.
    """
    return Runtime(platformdirs.user_cache_path("takesmith-tests"), threads=1)


@pytest.fixture
def prepared_home(prepared_runtime, tmp_path):
    """The test's usual home, with that cache."""
    prepared_runtime.cache.mkdir(parents=True, exist_ok=True)
    (home := tmp_path / "home").mkdir()
    (home / "cache").symlink_to(prepared_runtime.cache)
    return home
