"""Writing several files at once, one on each core."""

from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from threading import Event, Lock
from typing import TypeVar

Result = TypeVar("Result")
OnLine = Callable[[], object]


def write_at_once(writers: Iterable[Callable[[OnLine], Result]], on_line: OnLine) -> list[Result]:
    """Each writer reports its lines. After an error or Ctrl-C, the others stop at their next."""
    from joblib import cpu_count  # slow to import

    stopped, lock = Event(), Lock()

    def report() -> None:
        if stopped.is_set():
            raise CancelledError
        with lock:
            on_line()

    pool = ThreadPoolExecutor(cpu_count(only_physical_cores=True))
    try:
        futures = [pool.submit(write, report) for write in writers]
        for future in as_completed(futures):
            future.result()
        return [future.result() for future in futures]
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)
