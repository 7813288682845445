import gc
import tracemalloc

import pytest

from takesmith.worker.options import default_options
from takesmith.worker.worker import Worker
from tests.queueing import column, enqueue, numbered


@pytest.fixture
def db_url(tmp_path):
    return f"sqlite:///{tmp_path / 'takes.db'}"


def test_a_worker_does_not_keep_the_audio_that_it_has_rendered(env, db):
    enqueue(db, numbered(25))
    options = default_options(env)
    worker = Worker(env, db, options.runtime, options.claimant())
    for _ in range(5):
        worker.step()
    tracemalloc.start()
    while worker.step():
        pass
    gc.collect()
    kept_bytes, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert column(db, "state") == ["done"] * 25
    assert kept_bytes < sum(column(db, "samples")[5:]) * 2 / 4
