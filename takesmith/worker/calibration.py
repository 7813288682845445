"""A fixed piece of work, timed beside a benchmark's takes to show how fast the machine is now."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from takesmith.engine.runtime.cores import core_count

# Change this whenever the work changes: times against two kinds of work do not compare.
CALIBRATION = "calibration_s"
ROUNDS = 40


def calibrate(threads: int | None) -> float:
    """Seconds for each of the render's threads to do the work.

    It runs none of the engine's code or runtimes, so that it cannot slow down along with them.
    """
    threads = threads or core_count()
    with ThreadPoolExecutor(threads) as pool:
        return sum(pool.map(_timed_work, range(threads))) / threads


def _timed_work(seed: int) -> float:
    matrix = np.random.default_rng(seed).random((128, 128), np.float32)
    start = time.perf_counter()
    for _ in range(ROUNDS):
        # Unlike `@`, einsum takes the same time whatever limit the renderer sets on BLAS.
        np.einsum("ij,jk", matrix, matrix)
        np.fft.rfft(matrix)
    return time.perf_counter() - start
