"""Rendering with no broker: one job for the command that waits for it, or every job."""

import atexit
import logging
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from takesmith.db import leases
from takesmith.db.database import Database, DatabaseUnavailableError
from takesmith.db.jobs import get_job, list_errors
from takesmith.db.tables import State
from takesmith.environment import Environment
from takesmith.errors import TakesmithError
from takesmith.worker.options import WorkerOptions
from takesmith.worker.supervisor import ProcessEndedError, Supervisor, release_dead_workers
from takesmith.worker.upkeep import in_background, registered

log = logging.getLogger(__name__)

POLL_S = 0.25
RESTART_S = 1
# With this many restarts and no take between them, the machine is at fault and not the lines.
MAX_RESTARTS = 5 * leases.MAX_FAILURES

# The supervisor that `keep_loaded` left idle, by process id: a fork must not use its parent's.
_idle: dict[int, Supervisor] = {}


def drain(
    env: Environment,
    db: Database,
    job_id: int,
    options: WorkerOptions,
    poll_s: float = POLL_S,
    keep_loaded: bool = False,
) -> None:
    """Render a job until none of its orders is unfinished."""

    def unfinished() -> bool:
        return bool(get_job(db, job_id).unfinished)

    restarts, done = 0, 0
    with _supervisor(env, options, keep_loaded) as supervisor:
        while unfinished():
            release_dead_workers(db, env.home)
            try:
                supervisor.render(db, job_id, unfinished, 4 * poll_s)
            except ProcessEndedError as error:
                before, done = done, get_job(db, job_id).counts[State.DONE]
                restarts = 1 if done > before else restarts + 1
                if restarts >= MAX_RESTARTS and unfinished():
                    raise TakesmithError(_giving_up(db, job_id, error)) from None
                continue
            if unfinished():
                leases.sweep(db)  # another process holds the rest, and may die
                time.sleep(poll_s)


def _giving_up(db: Database, job_id: int, error: ProcessEndedError) -> str:
    cause = next(reversed(list_errors(db, job_id)), error)
    return (
        f"Stopped job {job_id}, because {MAX_RESTARTS} render processes in a row gave no take. "
        f"The last error was: {cause}\nTo go on: takesmith retry {job_id}"
    )


@contextmanager
def _supervisor(env: Environment, options: WorkerOptions, keep: bool) -> Iterator[Supervisor]:
    supervisor = _idle.pop(os.getpid(), None)
    if supervisor and not supervisor.suits(env, options):
        supervisor.close()
        supervisor = None
    supervisor = supervisor or Supervisor(env, options)
    try:
        yield supervisor
    finally:
        if not keep or _idle.setdefault(os.getpid(), supervisor) is not supervisor:
            supervisor.close()


@atexit.register
def unload() -> None:
    """End the render process that `keep_loaded` left, which frees its models."""
    if supervisor := _idle.pop(os.getpid(), None):
        supervisor.close()


def serve(env: Environment, options: WorkerOptions) -> None:
    """Render every job until SIGTERM or Ctrl-C, which hand back the orders in hand."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), serving(env, Database.open(env), options):
        while True:
            time.sleep(3600)


@contextmanager
def serving(env: Environment, db: Database, options: WorkerOptions) -> Iterator[None]:
    """Render every job in the background."""

    def supervise(stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                supervisor.render(db, None, lambda: not stop.is_set(), POLL_S)
            except (ProcessEndedError, DatabaseUnavailableError, OSError) as error:
                log.warning("Starting another render process. %s", error)
                stop.wait(RESTART_S)

    release_dead_workers(db, env.home)
    with (
        closing(Supervisor(env, options)) as supervisor,
        registered(db, supervisor.claimant, options.runtime.device),
        in_background(supervise),
    ):
        yield
