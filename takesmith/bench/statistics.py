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
ROUNDING = 1e-9  # a difference this small comes from floating point


class Estimate(NamedTuple):
    value: float
    low: float | None = None  # None: one case says nothing about the next
    high: float | None = None

    @property
    def has_interval(self) -> bool:
        """Cases that all agree give an interval of no width, which would claim certainty."""
        return self.low != self.high

    def show(self, number: Callable[[float], str]) -> str:
        if self.low is None or self.high is None or not self.has_interval:
            return number(self.value)
        return f"{number(self.value)} [{number(self.low)}, {number(self.high)}]"


def bootstrap(cases: Floats, statistic: Callable[[Floats], Floats]) -> Estimate:
    """A percentile interval. `cases` has a row per case; `statistic` takes the columns' sums."""
    return estimate(statistic(resample(cases)))


def resample(cases: Floats) -> Floats:
    """Sums over the first axis, along a new last one: of the cases, then of each resample of them.

    The seed is fixed, so that the same takes always give the same interval.
    """
    count, sums = len(cases), [cases.sum(axis=0)[..., None]]
    random = np.random.default_rng(0)
    at_once = max(1, DRAWS_AT_ONCE // count)
    for done in range(0, RESAMPLES if count > 1 else 0, at_once):
        drawn = random.integers(count, size=(min(at_once, RESAMPLES - done), count))
        places = drawn + count * np.arange(len(drawn))[:, None]
        times_drawn = np.bincount(places.ravel(), minlength=drawn.size).reshape(drawn.shape)
        sums.append(np.tensordot(cases, times_drawn.astype(float), axes=(0, 1)))
    return np.concatenate(sums, axis=-1)


def estimate(values: Floats) -> Estimate:
    """From a statistic of the cases, followed by the same of each resample."""
    if len(values) == 1:
        return Estimate(float(values[0]))
    tail = (1 - CONFIDENCE) / 2
    low, high = np.quantile(values[1:], [tail, 1 - tail])
    return Estimate(float(values[0]), float(low), float(high))


def pair_tests(scores: Floats) -> Floats:
    """The p-value of every pair of columns: paired t-tests, with Holm's correction.

    `scores` has a row per case. A bootstrap would claim too many differences from few cases.
    """
    from scipy.special import stdtr

    cases, columns = scores.shape
    p_values = np.ones((columns, columns))
    if cases < 2:
        return p_values
    for first in range(columns):
        changes = scores[:, first + 1 :] - scores[:, [first]]
        error = np.maximum(changes.std(axis=0, ddof=1) / math.sqrt(cases), ROUNDING)
        p_values[first, first + 1 :] = 2 * stdtr(cases - 1, -abs(changes.mean(axis=0)) / error)
    pairs = np.triu_indices(columns, 1)
    p_values[pairs] = p_values.T[pairs] = _holm(p_values[pairs])
    return p_values


def _holm(p_values: Floats) -> Floats:
    order = np.argsort(p_values)
    corrected = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)[np.argsort(order)]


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
