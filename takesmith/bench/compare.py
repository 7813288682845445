"""How settings did, and how each differs from a reference on the same lines and seeds."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from takesmith.bench.metrics import METRICS, Metric
from takesmith.bench.naming import matching
from takesmith.bench.statistics import Estimate, Floats, bootstrap
from takesmith.bench.study import Study, group, same_words
from takesmith.db.results import Row
from takesmith.db.tables import State
from takesmith.errors import InputError

FEW_CASES = 10


@dataclass(frozen=True)
class Summary:
    """One setting in one phase."""

    setting: str
    counts: dict[str, int]  # takes, failed, unservable, flagged, capped, cold
    values: dict[str, float | None]  # by metric


@dataclass(frozen=True)
class Effect:
    metric: Metric
    change: Estimate
    cases: int
    pairs: int

    @property
    def finding(self) -> str:
        """`better` or `worse` if the interval excludes zero, and has enough cases behind it."""
        if self.cases < FEW_CASES or self.change.low is None or self.change.high is None:
            return ""
        sign = (self.change.low > 0) - (self.change.high < 0)
        return {1: "better", -1: "worse", 0: ""}[sign * self.metric.better]

    def __str__(self) -> str:
        return show_estimate(self.change, self.metric.show_change)


@dataclass(frozen=True)
class Contrast:
    """One setting against the reference."""

    setting: str
    effects: dict[str, Effect]  # by metric
    time_ratio: Estimate | None

    def show_time(self) -> str:
        return show_estimate(self.time_ratio, "{:.2f}×".format) if self.time_ratio else "–"


@dataclass(frozen=True)
class Comparison:
    """One phase."""

    phase: str
    cases: int
    summaries: list[Summary]
    reference: str | None  # None: this phase does not have it
    contrasts: list[Contrast]

    @property
    def caution(self) -> str:
        if not self.contrasts or self.cases >= FEW_CASES:
            return ""
        if self.cases == 1:
            return "One case gives no interval."
        return (
            f"Intervals over {self.cases} cases are too narrow to call a setting better or worse."
        )


def show_estimate(estimate: Estimate, show: Callable[[float], str]) -> str:
    if estimate.low is None or estimate.high is None:
        return show(estimate.value)
    return f"{show(estimate.value)} [{show(estimate.low)}, {show(estimate.high)}]"


def compare(study: Study, reference: str | None = None) -> list[Comparison]:
    """With no reference given, it is `single` or else each phase's first setting."""
    if not study.takes:
        raise InputError(" ".join(["There are no takes to compare.", *study.notes]))
    comparisons = [
        _compare_phase(phase, settings, study.metrics, _choose(reference, list(settings)))
        for phase, settings in study.compared().items()
    ]
    if not any(comparison.reference for comparison in comparisons):
        names = "; ".join(dict.fromkeys(row["setting"] for row in study.rows))
        raise InputError(f"No setting is {reference}. The settings are: {names}")
    return comparisons


def _choose(wanted: str | None, names: list[str]) -> str | None:
    found = matching(wanted or "single", names)
    if wanted and len(found) > 1:
        raise InputError(f"The reference {wanted} could be any of: {'; '.join(found)}")
    return found[0] if found else None if wanted else names[0]


def _compare_phase(
    phase: str, settings: dict[str, list[Row]], metrics: list[Metric], reference: str | None
) -> Comparison:
    summaries = [summarise(name, some, metrics) for name, some in settings.items()]
    contrasts = [
        _contrast(name, some, settings[reference], metrics)
        for name, some in settings.items()
        if reference and name != reference
    ]
    cases = {row["case"] for some in settings.values() for row in some if row["take"]}
    return Comparison(phase, len(cases), summaries, reference, contrasts)


def summarise(setting: str, some: Sequence[Row], metrics: Sequence[Metric]) -> Summary:
    counts = {"takes": sum(bool(row["take"]) for row in some)}
    for state in (State.FAILED, State.UNSERVABLE):
        counts[state.value] = sum(row["state"] == state for row in some)
    for mark in ("flagged", "capped", "cold"):
        counts[mark] = sum(bool(row["take"] and row[mark]) for row in some)
    values: dict[str, float | None] = {}
    for metric in metrics:
        parts = [metric.parts(row) for row in usable(some, metric)]
        above, below = np.sum(np.array(parts).reshape(-1, 2), axis=0)
        values[metric.name] = float(above / below) if below else None
    return Summary(setting, counts, values)


def usable(some: Sequence[Row], metric: Metric) -> list[Row]:
    """The rows that have the metric. Cold takes count toward cost only if there are no others."""
    measured = [row for row in some if metric.parts(row)]
    warm = [row for row in measured if row["timed"]]
    return warm if metric.kind == "cost" and warm else measured


def _contrast(
    setting: str, some: list[Row], reference: list[Row], metrics: list[Metric]
) -> Contrast:
    effects = {}
    for metric in metrics:
        cases, pairs = paired(some, reference, metric)
        if pairs:
            change = bootstrap(cases, lambda sums: sums[0] / sums[1] - sums[2] / sums[3])
            effects[metric.name] = Effect(metric, change, len(cases), pairs)
    times, pairs = paired(some, reference, METRICS["search_s"])
    ratio = bootstrap(times, lambda sums: sums[0] / sums[2]) if pairs else None
    return Contrast(setting, effects, ratio)


def paired(some: Sequence[Row], reference: Sequence[Row], metric: Metric) -> tuple[Floats, int]:
    """For each case, both sides' parts over the lines and seeds that both have; and how many."""
    ours, theirs = (
        group(usable(side, metric), lambda row: (row["case"], row["seed"], *same_words(row)))
        for side in (some, reference)
    )
    by_case = defaultdict(list)
    for key in (key for key in ours if key in theirs):
        sides = [
            np.mean([*filter(None, map(metric.parts, side[key]))], axis=0)
            for side in (ours, theirs)
        ]
        by_case[key[0]].append(np.concatenate(sides))
    # A mean weighs every case alike. A ratio of sums weighs every word or second alike.
    combine = np.sum if metric.ratio_of else np.mean
    cases = np.array([combine(pairs, axis=0) for pairs in by_case.values()])
    return cases, sum(map(len, by_case.values()))
