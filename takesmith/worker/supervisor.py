"""With no broker, a command renders in a child process, and replaces it when it dies.

The child is a new interpreter, started with `subprocess`. `multiprocessing` would run the main
module of a user's program again in it.
"""

import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from filelock import FileLock, Timeout

from takesmith.db import leases, workers
from takesmith.db.database import Database
from takesmith.environment import Environment
from takesmith.errors import TakesmithError
from takesmith.worker.options import WorkerOptions
from takesmith.worker.watchdog import SIGKILL, cause_of_death, stack_file

log = logging.getLogger(__name__)

# Ctrl-C and SIGTERM often reach the whole process group. They are for the parent to act on.
CHILD = """\
import signal
signal.signal(signal.SIGINT, signal.SIG_IGN)
signal.signal(signal.SIGTERM, signal.SIG_IGN)
from takesmith.worker.child import main
main()
"""


class ProcessEndedError(TakesmithError):
    """The render process is gone, and the lines that it held are back in the queue."""


class Supervisor:
    """It holds a lock file for as long as it lives.

    The system frees the lock of a killed command, so the next one need not wait out its leases.
    """

    def __init__(self, env: Environment, options: WorkerOptions) -> None:
        self.env = env
        self.options = options
        self.claimant = options.claimant()
        self._stack_file = stack_file(env.home, self.claimant.name)
        self._lock = FileLock(self._stack_file.with_suffix(".lock"), thread_local=False)
        self._lock.acquire()
        self._child: Child | None = None
        self._variables = dict(os.environ)

    def suits(self, env: Environment, options: WorkerOptions) -> bool:
        """Whether a new supervisor would start the same render process as this one."""
        return (env, options, dict(os.environ)) == (self.env, self.options, self._variables)

    def render(
        self, db: Database, job_id: int | None, wanted: Callable[[], bool], poll_s: float
    ) -> None:
        """Render the job's waiting orders, or with None every job's, while that is `wanted`."""
        child = self._running_child()
        child.send(job_id)
        try:
            while not child.wait(poll_s):
                if not wanted():
                    self._stop(db)
                    return
        except EOFError:
            raise ProcessEndedError(self._record_death(db, child)) from None
        except BaseException:
            self._stop(db)
            raise

    def close(self) -> None:
        if self._child:
            self._child.kill()
        self._lock.release()
        remove_files(self._stack_file)

    def _running_child(self) -> "Child":
        if not self._child:
            self._child = Child()
            self._child.send(
                (self.env, self.options, self.claimant, log.isEnabledFor(logging.INFO))
            )
        return self._child

    def _stop(self, db: Database) -> None:
        """Stop at once, even in a native call or a download, and hand the orders back."""
        if self._child:
            self._child.kill()
        self._child = None
        workers.sign_off(db, self.claimant.name)

    def _record_death(self, db: Database, child: "Child") -> str:
        status, self._child = child.process.wait(), None
        child.kill()
        if status == 0:
            return "It met an error that may outlast its line"
        killed, report = status == -SIGKILL, f"Its exit status was {status}."
        cause = cause_of_death(self._stack_file, self.options.stall_s, killed, report)
        leases.record_failure(db, leases.is_held_by(self.claimant.name), cause)
        return cause


class Child:
    """A process that runs `child.py`, and the pipes to it."""

    def __init__(self) -> None:
        variables = {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        if os.isatty(2):
            variables["TQDM_POSITION"] = "1"  # download bars go below the command's own
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", CHILD],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | variables,
        )
        self._replies: SimpleQueue[Exception | None] = SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def send(self, message: object) -> None:
        assert self.process.stdin
        with suppress(OSError):  # it has died, which `wait` reports
            pickle.dump(message, self.process.stdin)

    def wait(self, timeout_s: float) -> bool:
        """Whether it has answered. Raises its error, or EOFError if it has died."""
        try:
            error = self._replies.get(timeout=timeout_s)
        except Empty:
            return False
        if error:
            raise error
        return True

    def kill(self) -> None:
        assert self.process.stdin
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()

    def _read(self) -> None:
        """On a thread, because Windows cannot wait for a pipe with a time limit."""
        assert self.process.stdout
        with self.process.stdout as pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._replies.put(pickle.load(pipe))
        self._replies.put(EOFError())


def release_dead_workers(db: Database, home: Path) -> None:
    """Take back the orders of this machine's commands that were killed."""
    for path in home.glob("workers/*.lock"):
        with suppress(Timeout):
            with FileLock(path, blocking=False):
                leases.record_failure(db, leases.is_held_by(path.stem), "Its process died")
                workers.sign_off(db, path.stem)
            remove_files(path)


def remove_files(path: Path) -> None:
    for suffix in (".lock", ".stack"):
        with suppress(OSError):  # Windows refuses while a dying process has it open
            path.with_suffix(suffix).unlink()
