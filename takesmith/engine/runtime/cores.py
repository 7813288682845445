"""Spreading work over the processor's cores."""

from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from threading import Lock
from time import perf_counter
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from takesmith.engine.runtime import Runtime

Result = TypeVar("Result")


def core_count() -> int:
    """The physical cores that this process may use."""
    from joblib import cpu_count  # slow to import

    return cpu_count(only_physical_cores=True)


def thread_count(runtime: Runtime) -> int:
    return runtime.threads or core_count()


def keep_numpy_to_one_thread() -> None:
    """Its products are small here, and after each its threads would spin on the models' cores."""
    threadpool_limits(1, "blas")


class _InPlace(Executor):
    def submit(self, work: Callable[..., Result], /, *args: Any, **named: Any) -> Future[Result]:
        future: Future[Result] = Future()
        future.set_result(work(*args, **named))
        return future


def executor(runtime: Runtime) -> Executor:
    """For a model's own steps. With one thread, each of the model's callers does its own."""
    count = thread_count(runtime)
    return ThreadPoolExecutor(count) if count > 1 else _InPlace()


class Cores:
    """A thread for each core, and a clock whose seconds are divided among the jobs that run."""

    def __init__(self, count: int) -> None:
        self._pool, self._lock = ThreadPoolExecutor(count), Lock()
        self._running, self._share_s, self._read_at = 0, 0.0, perf_counter()

    def submit(self, work: Callable[[], Result]) -> Future[tuple[Result, float]]:
        """The future also gives the job's share of the wall time."""

        def timed() -> tuple[Result, float]:
            start_s = self._tick(+1)
            try:
                result = work()
            finally:
                end_s = self._tick(-1)
            return result, end_s - start_s

        return self._pool.submit(timed)

    def _tick(self, change: int) -> float:
        with self._lock:
            now = perf_counter()
            self._share_s += (now - self._read_at) / max(1, self._running)
            self._running, self._read_at = self._running + change, now
            return self._share_s
