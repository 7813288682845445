"""A real Celery worker that serves Humaneness Voice on a GPU, and is killed in mid-job."""

from functools import partial

import huggingface_hub
import pytest

from takesmith.db import tables
from takesmith.db.jobs import get_job
from takesmith.engine.renderer import Renderer
from takesmith.engine.settings import Settings
from takesmith.environment import Environment
from takesmith.worker.dispatch import wake
from tests.engine.moss.conftest import NO_GPU
from tests.engine.moss.replica import hub
from tests.queueing import column, count_rows, enqueue, numbered
from tests.services import wait_until
from tests.stand_ins import render_with

LINES = 24


def replica_renderer(runtime):
    huggingface_hub.snapshot_download = partial(hub.download, runtime.cache.parent / "hub")
    return Renderer(runtime)


@pytest.fixture
def env(db_url, redis_url, tmp_path, published):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/hub").symlink_to(published)
    render_with("tests.engine.moss.test_worker:replica_renderer")
    return Environment(tmp_path / "home", db_url, redis_url)


@NO_GPU
@pytest.mark.parametrize("db_url", ["sqlite"], indirect=True)
def test_a_cuda_worker_is_killed_and_replaced(env, db, start_worker, model_dir):
    def submit():
        settings = Settings(model="humaneness", model_dir=str(model_dir), max_seconds=4)
        job_id = enqueue(db, numbered(LINES), settings, reuse=False)
        wake(env, db)
        return job_id

    def count(job_id, state):
        return get_job(db, job_id).counts[state]

    options = "--model", "humaneness", "--device", "cuda", "--lease-seconds", 5
    first, interrupted = start_worker(env, *options), submit()
    wait_until(lambda: count(interrupted, "done") and count(interrupted, "running") > 1)
    first.kill()
    held = column(db, "order", job=interrupted, state="running")
    assert held and count(interrupted, "done") < LINES

    start_worker(env, *options)
    wait_until(lambda: count(interrupted, "done") == LINES)
    assert count_rows(db, tables.takes) == LINES
    assert all(column(db, "attempt", order=order) == [2] for order in held)
    assert set(column(db, "device", job=interrupted)) == {"cuda:0"}

    undisturbed = submit()
    wait_until(lambda: count(undisturbed, "done") == LINES)
    assert column(db, "pcm_sha256", job=interrupted) == column(db, "pcm_sha256", job=undisturbed)
