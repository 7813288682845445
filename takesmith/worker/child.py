"""The render process of a command that has no broker. `supervisor.py` starts it.

It reads its set-up from stdin, and then one request after another: the id of a job, or None for
every job. When nothing of the job is waiting, it answers on stdout with None or with an error.
"""

import logging
import os
import pickle
import threading
import time
from contextlib import suppress
from dataclasses import replace
from queue import SimpleQueue
from typing import BinaryIO

import tqdm

from takesmith.db import workers
from takesmith.db.database import DatabaseUnavailableError
from takesmith.db.leases import waiting_models
from takesmith.logs import log_to_stderr
from takesmith.worker.worker import Worker, start_worker

log = logging.getLogger(__name__)

POLL_S = 0.1
HELD_UP_POLL_S = 0.5  # looking past the orders that wait out an outage holds the write lock


def main() -> None:
    requests, replies = _take_pipes()
    env, options, claimant, verbose = pickle.load(requests)
    if verbose:
        log_to_stderr()
    tqdm.tqdm.set_lock(threading.RLock())  # its usual lock is a semaphore, which a kill would leak
    worker = start_worker(env, options, claimant)
    jobs: SimpleQueue[int | None] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, jobs, worker), daemon=True).start()
    while (job_id := jobs.get()) is not None:
        worker.claimant = replace(claimant, job_id=job_id)
        pickle.dump(_drain(worker), replies)
        replies.flush()
    _serve(worker)


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move them off stdin and stdout, which libraries may use."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


def _listen(requests: BinaryIO, jobs: SimpleQueue[int | None], worker: Worker) -> None:
    """Pass the requests on. They end only if the command was killed, and so does this process."""
    with suppress(EOFError):
        while True:
            jobs.put(pickle.load(requests))
    workers.sign_off(worker.db, worker.claimant.name)
    os._exit(1)


def _drain(worker: Worker) -> DatabaseUnavailableError | None:
    try:
        while _step(worker):
            pass
    except DatabaseUnavailableError as error:
        return error
    return None


def _serve(worker: Worker) -> None:
    worker.warm_up()
    while True:
        try:
            if not waiting_models(worker.db, worker.claimant.models):
                time.sleep(POLL_S)
            elif not _step(worker):
                time.sleep(HELD_UP_POLL_S)
        except DatabaseUnavailableError as error:
            log.warning("%s", error)
            time.sleep(1)


def _step(worker: Worker) -> bool:
    found = worker.step()
    if worker.damaged:
        os._exit(0)  # an orderly exit could hang on the broken device
    return found
