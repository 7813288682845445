"""Getting a submitted job rendered: by waking workers, or else right here."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress

from takesmith.db import leases
from takesmith.db.database import Database, DatabaseUnavailableError
from takesmith.db.jobs import Job, get_job
from takesmith.db.workers import list_workers
from takesmith.engine import catalog
from takesmith.engine.runtime import Runtime
from takesmith.environment import Environment
from takesmith.worker import embedded
from takesmith.worker.options import default_options
from takesmith.worker.upkeep import every

log = logging.getLogger(__name__)

POLL_S = 0.25
ORDERS_PER_POLL = 20_000  # a poll counts the job's orders, so a larger job is polled less often


def wake(env: Environment, db: Database) -> None:
    """Send a message for each worker that has something to do. Without one, it starts later."""
    if not env.broker:
        return
    from takesmith.worker.app import make_app, send_wake

    workers = list_workers(db)
    with make_app(env) as app:
        for model in leases.waiting_models(db, catalog.MODELS):
            serving = sum(model in worker.models for worker in workers)
            if not all(send_wake(app, model) for _ in range(max(serving, 1))):
                log.warning("Cannot reach the broker. The job is stored, and starts once it is up.")
                return


def wait(
    env: Environment,
    db: Database,
    job_id: int,
    on_progress: Callable[[Job], None] | None = None,
    runtime: Runtime | None = None,
    keep_loaded: bool = False,
) -> Job:
    """Return when no order of the job is unfinished. With no broker, render them meanwhile.

    `keep_loaded` leaves the render process and its models for the next call, until Python exits.
    """

    def report() -> None:
        if on_progress:
            with suppress(DatabaseUnavailableError):
                on_progress(get_job(db, job_id))

    pause_s = POLL_S * max(1, get_job(db, job_id).total / ORDERS_PER_POLL)
    with every(pause_s, report):
        if env.broker:
            watch(db, job_id, pause_s)
        else:
            embedded.drain(env, db, job_id, default_options(env, runtime), pause_s, keep_loaded)
    report()
    return get_job(db, job_id)


def watch(db: Database, job_id: int, pause_s: float) -> None:
    while True:
        try:
            if not get_job(db, job_id).unfinished:
                return
            leases.sweep(db)
            time.sleep(pause_s)
        except DatabaseUnavailableError as error:
            log.warning("%s", error)
            time.sleep(2)
