"""Writing several files at once, one on each core."""

from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from threading import Event, Lock
from typing import TypeVar

from takesmith.engine.runtime.cores import core_count

Result = TypeVar("Result")
OnLine = Callable[[], object]
Checkpoint = Callable[[], None]  # raises if its caller is to stop


def write_at_once(
    writers: Iterable[Callable[[OnLine, Checkpoint], Result]], on_line: OnLine
) -> list[Result]:
    """After an error or Ctrl-C, each writer stops at its next line or checkpoint."""
    stopped, lock = Event(), Lock()

    def checkpoint() -> None:
        if stopped.is_set():
            raise CancelledError

    def report() -> None:
        checkpoint()
        with lock:
            on_line()

    pool = ThreadPoolExecutor(core_count())
    try:
        futures = [pool.submit(write, report, checkpoint) for write in writers]
        for future in as_completed(futures):
            future.result()
        return [future.result() for future in futures]
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)
