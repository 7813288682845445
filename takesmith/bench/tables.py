"""Findings as rows to print."""

from collections.abc import Iterator

from takesmith.bench.compare import Comparison, Contrast, Summary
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


def for_people(findings: Findings) -> Iterator[tuple[str, list[str], list[Row]]]:
    """A heading, columns and rows for each table."""
    metrics = findings.study.metrics
    for comparison in findings.comparisons:
        prefix = f"{comparison.phase}: " if comparison.phase else ""
        rows = [_summary(summary, metrics) for summary in comparison.summaries]
        yield f"{prefix}{comparison.cases} cases", list(rows[0]), rows
        if rows := list(_changes(comparison)):
            heading = f"{prefix}change from {comparison.reference} [95% interval]"
            yield heading, list(rows[0]), rows


def _summary(summary: Summary, metrics: list[Metric]) -> Row:
    counts = {name: summary.counts[name] for name in ("takes", "failed", "cold")}
    values = {m.name: m.show(summary.values[m.name]) for m in metrics}
    return {"setting": summary.setting, **counts, **values}


def _changes(comparison: Comparison) -> Iterator[Row]:
    for contrast in comparison.contrasts:
        for name, effect in contrast.effects.items():
            if effect.metric.kind != "cost":
                yield {
                    "setting": contrast.setting,
                    "metric": name,
                    "by": effect.metric.kind,
                    "change": f"{effect}{' points' * effect.metric.percent}",
                    "finding": effect.finding,
                    "pairs": effect.pairs,
                    "time": contrast.show_time(),
                }
