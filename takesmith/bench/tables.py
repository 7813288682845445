"""Findings as rows to print."""

from collections.abc import Iterator

from takesmith.bench.compare import Contrast, Summary
from takesmith.bench.findings import Findings
from takesmith.bench.metrics import Metric
from takesmith.db.results import Row

COLUMNS = (
    *("phase", "setting", "metric", "kind", "value", "takes", "failed", "unservable", "cold"),
    *("reference", "change", "low", "high", "finding", "cases", "pairs"),
    *("time_ratio", "time_low", "time_high"),
)


def for_programs(findings: Findings) -> Iterator[Row]:
    """A row for each phase, setting and metric. The reference's own rows have no change."""
    for comparison in findings.comparisons:
        contrasts = {contrast.setting: contrast for contrast in comparison.contrasts}
        for summary in comparison.summaries:
            for metric in findings.study.metrics:
                yield {
                    "phase": comparison.phase or None,
                    "setting": summary.setting,
                    "metric": metric.name,
                    "kind": metric.kind,
                    "value": summary.values[metric.name],
                    "reference": comparison.reference,
                    **summary.counts,
                    **_effect(contrasts.get(summary.setting), metric),
                }


def _effect(contrast: Contrast | None, metric: Metric) -> Row:
    if not contrast or not (effect := contrast.effects.get(metric.name)):
        return {}
    row = {"finding": effect.finding, "cases": effect.cases, "pairs": effect.pairs}
    row |= dict(zip(("change", "low", "high"), effect.change, strict=True))
    return row | dict(zip(COLUMNS[-3:], contrast.time_ratio or (), strict=False))


def for_people(findings: Findings) -> Iterator[tuple[str, list[Row]]]:
    """A heading and rows for each table. The judges get a table of their own."""
    judged = [metric for metric in findings.study.metrics if metric.kind == "judge"]
    others = [metric for metric in findings.study.metrics if metric not in judged]
    for comparison in findings.comparisons:
        prefix = f"{comparison.phase}: " if comparison.phase else ""
        for title, metrics in {"judges": judged, "the search's own scores": others}.items():
            if metrics:
                yield prefix + title, [_summary(one, metrics) for one in comparison.summaries]
        if rows := [row for contrast in comparison.contrasts for row in _changes(contrast)]:
            heading = (
                f"change from {comparison.reference} [95% interval], cases: {comparison.cases}"
            )
            yield prefix + heading, rows


def _summary(summary: Summary, metrics: list[Metric]) -> Row:
    counts = {name: summary.counts[name] for name in ("takes", "failed", "cold")}
    values = {m.name: m.show(summary.values[m.name]) for m in metrics}
    return {"setting": summary.setting, **counts, **values}


def _changes(contrast: Contrast) -> Iterator[Row]:
    """Time stands beside every change in quality, and has a row only if there is no such change."""
    effects = list(contrast.effects.values())
    for effect in [e for e in effects if e.metric.kind != "cost"] or effects:
        yield {
            "setting": contrast.setting,
            "metric": effect.metric.name,
            "by": effect.metric.kind,
            "change": f"{effect}{' points' * effect.metric.percent}",
            "finding": effect.finding,
            "pairs": effect.pairs,
            "time": contrast.show_time(),
        }
