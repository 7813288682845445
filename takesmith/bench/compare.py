"""How the settings of each phase did, on the lines and seeds that they share."""

from collections.abc import Sequence
from dataclasses import dataclass

from takesmith.bench.metrics import METRICS, Metric
from takesmith.bench.naming import matching
from takesmith.bench.pairing import BySetting, on_same_lines
from takesmith.bench.ranking import Ranking, case_parts, rank
from takesmith.bench.statistics import Estimate
from takesmith.bench.study import Study, is_misheard_by_judge
from takesmith.db.results import Row
from takesmith.db.tables import State
from takesmith.errors import InputError

TIME = METRICS["search_s"]


@dataclass(frozen=True)
class Summary:
    """One setting in one phase."""

    setting: str
    counts: dict[str, int]  # takes, failed, unservable, flagged, misheard, capped, cold
    values: dict[str, float | None]  # by metric


@dataclass(frozen=True)
class Comparison:
    """One phase."""

    phase: str
    reference: str | None  # None: this phase does not have it
    summaries: list[Summary]
    compared: dict[str, list[Row]]  # the settings that share lines, with only those lines
    apart: list[str]  # the settings that do not, if there is more than one setting
    unmatched: int  # takes of compared settings that are left out, since another lacks the line
    cases: int
    rankings: dict[str, Ranking]  # by metric
    deciding: list[Ranking]  # those that the conclusion goes by
    times: Ranking | None

    def time_ratio(self, setting: str) -> Estimate | None:
        standing = self.times.standings.get(setting) if self.times else None
        return standing.ratio if standing else None


def compare(study: Study, reference: str | None = None) -> list[Comparison]:
    """With no reference given, it is `single` or else each phase's first setting."""
    if not study.takes:
        raise InputError(" ".join(["There are no takes to compare.", *study.notes]))
    phases = study.counted()
    comparisons = [_compare_phase(*phase, study.metrics, reference) for phase in phases.items()]
    if not any(comparison.reference for comparison in comparisons):
        names = "; ".join(dict.fromkeys(name for settings in phases.values() for name in settings))
        raise InputError(f"No setting is {reference}. The settings are: {names}")
    return comparisons


def _choose(wanted: str | None, names: list[str]) -> str | None:
    found = matching(wanted or "single", names)
    if wanted and len(found) > 1:
        raise InputError(f"The reference {wanted} could be any of: {'; '.join(found)}")
    return found[0] if found else None if wanted else names[0]


def _compare_phase(
    phase: str, settings: dict[str, list[Row]], metrics: list[Metric], wanted: str | None
) -> Comparison:
    tried = {
        name: [row for row in rows if row["state"] != State.UNSERVABLE]
        for name, rows in settings.items()
    }
    named = _choose(wanted, list(settings)) if wanted else None
    is_alone = len(settings) == 1
    compared = tried if is_alone else on_same_lines(tried, named)
    reference = named if wanted else _choose(None, list(compared or settings))
    scored = {metric: _scored(compared, metric, reference) for metric in [*metrics, TIME]}
    deciding = _deciding([metric for metric in metrics if scored[metric]])
    ranked = {
        metric.name: rank(metric, some, reference, max(len(deciding), 1))
        for metric, some in scored.items()
        if some
    }
    summaries = [summarise(name, rows, metrics, ranked) for name, rows in settings.items()]
    return Comparison(
        phase,
        reference,
        summaries,
        compared,
        apart=[name for name in settings if name not in compared],
        unmatched=sum(len(tried[name]) - len(rows) for name, rows in compared.items()),
        cases=len({row["case"] for rows in (compared or tried).values() for row in rows}),
        rankings={metric.name: ranked[metric.name] for metric in metrics if scored[metric]},
        deciding=[ranked[metric.name] for metric in deciding],
        times=ranked.get(TIME.name),
    )


def _scored(settings: BySetting, metric: Metric, reference: str | None) -> BySetting:
    """A judge may have no score for some takes, so each metric has shared lines of its own."""
    measured = {name: usable(rows, metric) for name, rows in settings.items()}
    if len(measured) == 1:
        return {name: rows for name, rows in measured.items() if rows}
    return on_same_lines(measured, reference if reference in measured else None)


def _deciding(metrics: list[Metric]) -> list[Metric]:
    """The judges decide. The search's own scores flatter search, so they only stand in."""
    ordered = [metric for metric in metrics if metric.better]
    plain = [metric for metric in ordered if not metric.ratio_of]
    judged = [metric for metric in plain if metric.kind == "judge"]
    # The reward is made of these two.
    own = [metric for metric in plain if metric.name in ("wer", "style")]
    return judged or own or ordered[:1]


def summarise(
    setting: str,
    rows: Sequence[Row],
    metrics: Sequence[Metric],
    rankings: dict[str, Ranking] | None = None,
) -> Summary:
    """Where the setting is ranked, its value is the one on the lines that it shares."""
    takes = [row for row in rows if row["take"]]
    counts = {"takes": len(takes)}
    for state in (State.FAILED, State.UNSERVABLE):
        counts[state.value] = sum(row["state"] == state for row in rows)
    counts["misheard"] = sum(map(is_misheard_by_judge, takes))
    for mark in ("flagged", "capped", "cold"):
        counts[mark] = sum(bool(row[mark]) for row in takes)

    def value(metric: Metric) -> float | None:
        ranking = (rankings or {}).get(metric.name)
        if ranking and setting in ranking.standings:
            return ranking.standings[setting].value.value
        if not (measured := usable(rows, metric)):
            return None
        above, below = map(sum, zip(*case_parts(measured, metric).values(), strict=True))
        return above / below

    return Summary(setting, counts, {metric.name: value(metric) for metric in metrics})


def usable(some: Sequence[Row], metric: Metric) -> list[Row]:
    """The rows that have the metric. Cold takes count toward cost only if there are no others."""
    measured = [row for row in some if metric.parts(row)]
    warm = [row for row in measured if row["timed"]]
    return warm if metric.kind == "cost" and warm else measured
