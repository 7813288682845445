"""Rendering in this process, with no broker."""

import logging
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from takesmith.db import leases, workers
from takesmith.db.database import Database, DatabaseUnavailableError
from takesmith.engine.runtime import Runtime
from takesmith.environment import Environment
from takesmith.worker.options import WorkerOptions
from takesmith.worker.upkeep import on_duty
from takesmith.worker.worker import Worker

log = logging.getLogger(__name__)

POLL_S = 0.1


def default_options(env: Environment, runtime: Runtime | None = None) -> WorkerOptions:
    return WorkerOptions(runtime or Runtime(cache=env.home / "cache"))


def serve(env: Environment, options: WorkerOptions | None = None) -> None:
    """Render every job until SIGTERM or Ctrl-C, which hand back the orders in hand."""
    options = options or default_options(env)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    db = Database.open(env)
    with (
        embedded_worker(env, db, options) as worker,
        on_duty(db, worker.claimant, options.runtime.device),
    ):
        worker.warm_up()
        while True:
            try:
                if not (leases.waiting_models(db, options.models) and worker.step()):
                    time.sleep(POLL_S)
            except DatabaseUnavailableError as error:
                log.warning("%s", error)
                time.sleep(1)


@contextmanager
def embedded_worker(
    env: Environment, db: Database, options: WorkerOptions, job_id: int | None = None
) -> Iterator[Worker]:
    """A worker that holds a lock file for as long as it lives.

    The system frees the lock of a killed process, so the next one need not wait out its leases.
    """
    claimant = options.claimant(job_id)
    folder = env.home / "workers"
    release_dead_workers(db, folder)
    path = folder / f"{claimant.name}.lock"
    with FileLock(path):
        yield Worker(env, db, options.runtime, claimant)
    path.unlink(missing_ok=True)


def release_dead_workers(db: Database, folder: Path) -> None:
    for path in folder.glob("*.lock"):
        with suppress(Timeout):
            with FileLock(path, blocking=False):
                leases.record_failure(db, leases.is_held_by(path.stem), "Its process died")
                workers.retire(db, path.stem)
            path.unlink(missing_ok=True)
