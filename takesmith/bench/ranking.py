"""Settings in order of one metric, and which of their differences are more than luck."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from takesmith.bench.metrics import Metric
from takesmith.bench.pairing import BySetting, Turn, turn
from takesmith.bench.statistics import CONFIDENCE, Estimate, Floats, estimate, pair_tests, resample
from takesmith.db.results import Row

ENOUGH_CASES = 10
DIGITS = 12  # values that agree this far are tied, whatever order they were summed in


@dataclass(frozen=True)
class Standing:
    setting: str
    rank: int  # tied settings share one
    value: Estimate
    beats: list[str]  # the settings that it is better than, by more than luck
    # The rest set it against the reference, so the reference itself has none of them.
    change: Estimate | None = None
    ratio: Estimate | None = None  # of a cost
    p_value: float | None = None  # corrected. None if there are too few cases
    finding: str = ""  # "better" or "worse", if the cases bear that out


@dataclass(frozen=True)
class Ranking:
    metric: Metric
    cases: int
    pairs: int  # the lines and seeds that every setting here has
    standings: dict[str, Standing]  # by setting, the best first

    @property
    def has_enough_cases(self) -> bool:
        return self.cases >= ENOUGH_CASES


def rank(metric: Metric, settings: BySetting, reference: str | None, shares: int = 1) -> Ranking:
    """The settings must have the same turns.

    `shares` is the number of rankings that share the 5% chance of a false claim.
    """
    names = list(settings)
    by_case = [case_parts(rows, metric) for rows in settings.values()]
    parts = np.stack([[own[case] for case in by_case[0]] for own in by_case], axis=-1)
    cases = len(parts)
    # Each row of `values` is a setting's value, followed by its value in every resample.
    values = np.divide(*resample(parts))
    merits = np.round(values[:, 0] * metric.better, DIGITS)
    p_values = np.minimum(shares * pair_tests(_contributions(parts, values[:, 0])), 1)
    beats = (p_values < 1 - CONFIDENCE) & (merits[:, None] > merits) & (cases >= ENOUGH_CASES)
    base = names.index(reference) if reference in names else None

    def standing(own: int) -> Standing:
        beaten = [names[other] for other in np.flatnonzero(beats[own])]
        alone = names[own], 1 + int(sum(merits > merits[own])), estimate(values[own]), beaten
        if base is None or own == base:
            return Standing(*alone)
        has_ratio = metric.kind == "cost" and values[base].all()
        return Standing(
            *alone,
            change=estimate(np.round(values[own] - values[base], DIGITS)),
            ratio=estimate(values[own] / values[base]) if has_ratio else None,
            p_value=float(p_values[own, base]) if cases >= ENOUGH_CASES else None,
            finding="better" if beats[own, base] else "worse" if beats[base, own] else "",
        )

    standings = sorted(map(standing, range(len(names))), key=lambda each: each.rank)
    pairs = len(set(map(turn, settings[names[0]])))
    return Ranking(metric, cases, pairs, {each.setting: each for each in standings})


def case_parts(rows: Sequence[Row], metric: Metric) -> dict[str, list[float]]:
    """For each case, what it adds above and below the metric's line."""
    by_case: dict[str, dict[Turn, list]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        by_case[row["case"]][turn(row)].append(metric.parts(row))
    # A mean score weighs every case alike. A cost or a ratio weighs every take, word or second.
    combine = _total if metric.ratio_of or metric.kind == "cost" else _mean
    return {case: combine([*map(_mean, turns.values())]) for case, turns in by_case.items()}


def _total(parts: Sequence[Sequence[float]]) -> list[float]:
    return [sum(side) for side in zip(*parts, strict=True)]


def _mean(parts: Sequence[Sequence[float]]) -> list[float]:
    return [side / len(parts) for side in _total(parts)]


def _contributions(parts: Floats, values: Floats) -> Floats:
    """A number for each case and setting, whose mean is the setting's value.

    For a mean score it is the case's own score. For a ratio of sums it is the delta method's.
    """
    above, below = parts[:, 0], parts[:, 1]
    return np.round(values + (above - values * below) / below.mean(axis=0), DIGITS)
