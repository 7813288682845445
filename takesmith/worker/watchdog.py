"""Ending a render process that hangs, and saying why one has ended."""

import faulthandler
import logging
from pathlib import Path

log = logging.getLogger(__name__)

SIGKILL = 9  # Windows has no such signal, and so no name for it


def stack_file(home: Path, worker: str) -> Path:
    """Where a worker's render process writes its stack if it hangs."""
    return home / "workers" / f"{worker}.stack"


class Watchdog:
    """faulthandler's timer runs without the GIL, so it can end a process stuck in a native call."""

    def __init__(self, path: Path, stall_s: float) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._file = path.open("wb")
        self._stall_s = stall_s

    def restart(self) -> None:
        faulthandler.dump_traceback_later(self._stall_s, file=self._file, exit=True)

    def stop(self) -> None:
        faulthandler.cancel_dump_traceback_later()


def cause_of_death(path: Path, stall_s: float, killed: bool, report: str) -> str:
    """The reason to record for the lines that a dead render process held."""
    stack = path.read_text("utf-8", errors="replace") if path.exists() else ""
    path.unlink(missing_ok=True)
    if stack:
        log.info("The render process hung here. %s", stack)
        return f"It hung: no progress for {stall_s:g} s"
    if killed:
        return "Its render process was killed by SIGKILL, as happens when memory runs out"
    return f"Its render process died. {report}"
