"""Intervals over cases. Takes of one case are alike, so the case is the unit of evidence."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

CONFIDENCE = 0.95
RESAMPLES = 10_000
DRAWS_AT_ONCE = 2**20


class Estimate(NamedTuple):
    value: float
    low: float | None = None  # None: one case says nothing about the next
    high: float | None = None


def bootstrap(cases: Floats, statistic: Callable[[Floats], Floats]) -> Estimate:
    """A percentile interval. `cases` has a row per case; `statistic` takes the columns' sums.

    The seed is fixed, so that the same takes always give the same interval.
    """
    count = len(cases)
    value = float(statistic(cases.sum(axis=0)))
    if count < 2:
        return Estimate(value)
    random = np.random.default_rng(0)
    at_once = max(1, DRAWS_AT_ONCE // count)
    resampled = []
    for done in range(0, RESAMPLES, at_once):
        drawn = random.integers(count, size=(min(at_once, RESAMPLES - done), count))
        resampled.append(statistic(np.stack([column[drawn].sum(axis=1) for column in cases.T])))
    tail = (1 - CONFIDENCE) / 2
    low, high = np.quantile(np.concatenate(resampled), [tail, 1 - tail])
    return Estimate(value, float(low), float(high))


def noise(changes: Sequence[float], chance: float) -> float:
    """The mean change that luck alone exceeds with this chance, by Student's t.

    A bootstrap is too sure of itself this far into the tail, above all with few cases.
    """
    from scipy.special import stdtrit

    error = np.std(changes, ddof=1) / math.sqrt(len(changes))
    return float(stdtrit(len(changes) - 1, 1 - chance) * error)
