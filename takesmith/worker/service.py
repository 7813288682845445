"""A Celery worker's main process. It loads no model, and looks after the process that does."""

import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from celery import Celery, signals
from celery.exceptions import WorkerLostError
from celery.utils import worker_direct
from celery.worker import state

from takesmith.db import leases
from takesmith.db.database import Database, DatabaseUnavailableError
from takesmith.db.leases import Claimant
from takesmith.environment import Environment
from takesmith.worker.app import DEFAULT_QUEUE, DRAIN, make_app, queue_for, send_drain, send_wake
from takesmith.worker.options import WorkerOptions
from takesmith.worker.upkeep import registered
from takesmith.worker.watchdog import SIGKILL, cause_of_death, stack_file

log = logging.getLogger(__name__)


def serve(env: Environment, options: WorkerOptions, task_modules: Sequence[str] = ()) -> int:
    """Run until SIGTERM or Ctrl-C, and return the exit status."""
    app, db, claimant = make_app(env), Database.open(env), options.claimant()
    app.conf.update(
        takesmith=(env, options, claimant), include=["takesmith.worker.tasks", *task_modules]
    )
    app.set_default()
    stack = stack_file(env.home, claimant.name)
    supervisor = PoolSupervisor(app, db, claimant, stack, options.stall_s)
    signals.worker_ready.connect(supervisor.wake_own_process)
    signals.task_failure.connect(supervisor.on_task_failure)
    signals.worker_shutting_down.connect(supervisor.on_shutdown)
    worker = app.Worker(
        hostname=node_name(claimant),
        queues=[DEFAULT_QUEUE, *map(queue_for, options.models)],
        pool="prefork",
        concurrency=1,
        quiet=True,
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    )
    with registered(db, claimant, options.runtime.device, supervisor.wake_if_idle):
        log.info("Serving %s on %s", ", ".join(options.models), options.runtime.device)
        worker.start()
    stack.unlink(missing_ok=True)
    return worker.exitcode or 0


def node_name(claimant: Claimant) -> str:
    return f"takesmith@{claimant.name}"


@dataclass
class PoolSupervisor:
    """Celery replaces a render process that dies. This sees to its orders, and keeps it busy."""

    app: Celery
    db: Database
    claimant: Claimant
    stack_file: Path
    stall_s: float
    stopping: bool = False

    def wake_if_idle(self) -> None:
        """Make up for messages that were lost, or never sent."""
        if not state.reserved_requests:
            for model in leases.waiting_models(self.db, self.claimant.models):
                send_wake(self.app, model)

    def wake_own_process(self, **_: Any) -> None:
        """A new render process warms up on its first message, whether or not work waits."""
        send_drain(self.app, worker_direct(node_name(self.claimant)))

    def on_task_failure(self, exception: BaseException, **_: Any) -> None:
        """Release a dead render process's orders at once, with the cause, and wake the next."""
        if isinstance(exception, WorkerLostError) and not self.stopping:
            report = str(exception)
            cause = cause_of_death(self.stack_file, self.stall_s, "SIGKILL" in report, report)
            held = leases.is_held_by(self.claimant.name)
            with suppress(DatabaseUnavailableError):  # then the leases run out by themselves
                leases.record_failure(self.db, held, cause)
            self.wake_own_process()

    def on_shutdown(self, **_: Any) -> None:
        """Stop rendering now, even in a native call. `registered` then hands the orders back."""
        self.stopping = True
        for request in list(state.active_requests):
            if request.name == DRAIN:
                with suppress(ProcessLookupError):
                    os.kill(request.worker_pid, SIGKILL)
