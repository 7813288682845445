"""What runs in a Celery worker's render process."""

import logging
import sys
import time
from functools import cache

from celery import Task, current_app, shared_task, signals

from takesmith.db.database import DatabaseUnavailableError
from takesmith.logs import log_to_stderr
from takesmith.worker.app import DRAIN, send_wake
from takesmith.worker.worker import Worker, start_worker

log = logging.getLogger(__name__)

TURN_S = 60  # how long to render before other tasks get a turn


@signals.setup_logging.connect
def set_up_logging(**_: object) -> None:
    """A spawned process inherits no log, and Celery's own would hide all but warnings."""
    log_to_stderr()


@cache
def current() -> Worker:
    """This process's worker, which keeps its models loaded from task to task."""
    env, options, claimant = current_app.conf.takesmith
    worker = start_worker(env, options, claimant)
    worker.warm_up()
    return worker


@shared_task(name=DRAIN, bind=True)
def drain(task: Task) -> None:
    """Render until nothing waits."""
    worker = current()
    turn_ends = time.monotonic() + TURN_S
    while step(worker):
        if time.monotonic() > turn_ends:
            if send_wake(task.app, worker.claimant.models[0]):
                return
            turn_ends = time.monotonic() + TURN_S


def step(worker: Worker) -> bool:
    try:
        found = worker.step()
    except DatabaseUnavailableError as error:
        log.warning("%s", error)
        return False
    if worker.damaged:
        sys.exit("Starting a fresh render process")
    return found
