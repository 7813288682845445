"""Intervals over cases. Takes of one case are alike, so the case is the unit of evidence."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

CONFIDENCE = 0.95
RESAMPLES = 10_000
DRAWS_AT_ONCE = 2**20
DEALS_IN_TAIL = 20
ROUNDING = 1e-9  # the deal that really happened must not beat itself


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


def noise_over_cases(changes: Sequence[float], chance: float) -> float:
    """The mean change that luck alone exceeds with this chance, by Student's t.

    A bootstrap is too sure of itself this far into the tail, above all with few cases.
    """
    from scipy.special import stdtrit

    if len(changes) < 2:
        return math.inf
    error = np.std(changes, ddof=1) / math.sqrt(len(changes))
    return float(stdtrit(len(changes) - 1, 1 - chance) * error)


def noise_over_seeds(lines: Iterable[tuple[Floats, Floats]], chance: float) -> float:
    """The same for a weighted sum of takes, by dealing each line's takes out to the runs anew.

    A line gives its takes' values and their weights, which are negative for one of the runs.
    Unlike Student's t, this does not mistake a few lines that always fail for noise.
    """
    random = np.random.default_rng(0)
    sums = np.zeros(min(math.ceil(DEALS_IN_TAIL / chance), DRAWS_AT_ONCE))
    for values, weights in lines:
        if np.ptp(values):
            sums += random.permuted(np.tile(values, (len(sums), 1)), axis=1) @ weights
    return float(np.quantile(sums, 1 - chance, method="higher")) + ROUNDING
