"""Findings as rows to print."""

from collections.abc import Iterator

from takesmith.bench.compare import Comparison, Summary
from takesmith.bench.conclusion import conclusion, verdict
from takesmith.bench.findings import Findings
from takesmith.bench.metrics import KINDS, Metric
from takesmith.bench.ranking import Ranking, Standing
from takesmith.bench.statistics import Estimate
from takesmith.db.results import Row
from takesmith.phrases import count

COLUMNS = (
    *("phase", "setting", "metric", "kind", "value", "takes", "failed", "unservable", "cold"),
    *("reference", "change", "low", "high", "finding", "cases", "pairs"),
    *("time_ratio", "time_low", "time_high"),
    *("value_low", "value_high", "rank", "beats", "p_value", "verdict", "conclusion"),
)


def for_programs(findings: Findings) -> Iterator[Row]:
    """A row for each phase, setting and metric. The reference's own rows have no change."""
    for comparison in findings.comparisons:
        text = " ".join(paragraph.text for paragraph in conclusion(comparison))
        for summary in comparison.summaries:
            for metric in findings.study.metrics:
                yield {
                    "phase": comparison.phase or None,
                    "setting": summary.setting,
                    "metric": metric.name,
                    "kind": metric.kind,
                    "value": summary.values[metric.name],
                    "reference": comparison.reference,
                    "conclusion": text,
                    **summary.counts,
                    **_standing(comparison, summary.setting, metric),
                }


def _standing(comparison: Comparison, setting: str, metric: Metric) -> Row:
    ranking = comparison.rankings.get(metric.name)
    if not ranking or not (standing := ranking.standings.get(setting)):
        return {}
    row: Row = {"cases": ranking.cases, "pairs": ranking.pairs}
    row |= _spread(standing.value, "value", "value_low", "value_high")
    if metric.better and len(ranking.standings) > 1:
        row |= {"rank": standing.rank, "beats": standing.beats}
        row["verdict"] = verdict(ranking, standing, comparison.reference)
    if standing.change:
        row |= {"finding": standing.finding, "p_value": standing.p_value}
        row |= _spread(standing.change, "change", "low", "high")
        row |= _spread(comparison.time_ratio(setting), "time_ratio", "time_low", "time_high")
    return row


def _spread(estimate: Estimate | None, *columns: str) -> Row:
    return dict(zip(columns, estimate, strict=True)) if estimate else {}


def for_people(findings: Findings) -> Iterator[tuple[str, list[Row]]]:
    """Text, and the rows of any table that goes beneath it.

    The conclusion comes last, where a terminal leaves it in sight.
    """
    for comparison in findings.comparisons:
        for kind, title in KINDS.items():
            if metrics := [metric for metric in findings.study.metrics if metric.kind == kind]:
                rows = [_summary(comparison, each, metrics) for each in comparison.summaries]
                yield _heading(comparison, title), rows
        if rows := list(_other_changes(comparison)):
            yield _heading(comparison, f"Other changes from {comparison.reference}"), rows
    for comparison in findings.comparisons:
        yield _heading(comparison, "In short"), []
        for paragraph in conclusion(comparison):
            ranking = paragraph.ranking
            yield paragraph.text, list(_ranks(comparison, ranking)) if ranking else []


def _heading(comparison: Comparison, title: str) -> str:
    return f"{title} ({comparison.phase})" if comparison.phase else title


def _summary(comparison: Comparison, summary: Summary, metrics: list[Metric]) -> Row:
    counted = ("cold",) if metrics[0].kind == "cost" else ("takes", "failed")
    values = {metric.name: _value(comparison, summary, metric) for metric in metrics}
    return {"setting": summary.setting, **{n: summary.counts[n] for n in counted}, **values}


def _value(comparison: Comparison, summary: Summary, metric: Metric) -> str:
    """It says so if it covers only some of the cases."""
    shown, ranking = metric.show(summary.values[metric.name]), comparison.rankings.get(metric.name)
    if ranking and summary.setting in ranking.standings and ranking.cases < comparison.cases:
        return f"{shown} ({count(ranking.cases, 'case')})"
    return shown


def _other_changes(comparison: Comparison) -> Iterator[Row]:
    """Those in quality that the conclusion does not give."""
    for name, ranking in comparison.rankings.items():
        if ranking.metric.kind != "cost" and ranking not in comparison.deciding:
            for standing in (each for each in ranking.standings.values() if each.change):
                change = _change(comparison, ranking, standing)
                yield {"metric": name, "setting": standing.setting, **change}


def _ranks(comparison: Comparison, ranking: Ranking) -> Iterator[Row]:
    for standing in ranking.standings.values():
        time = comparison.time_ratio(standing.setting)
        yield {
            "rank": standing.rank,
            "setting": standing.setting,
            "score": ranking.metric.show(standing.value.value),
            **_change(comparison, ranking, standing),
            "time": f"{time.value:.2f}×" if time else "",
        }


def _change(comparison: Comparison, ranking: Ranking, standing: Standing) -> Row:
    metric, change = ranking.metric, standing.change
    return {
        "change": change.show(metric.show_change) if change else "",
        "verdict": verdict(ranking, standing, comparison.reference),
    }
