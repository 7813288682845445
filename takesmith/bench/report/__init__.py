"""What goes into the HTML report."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from takesmith.bench.compare import Comparison, usable
from takesmith.bench.findings import Findings
from takesmith.bench.metrics import METRICS, Metric
from takesmith.bench.report.conclusion import conclusion
from takesmith.bench.report.details import Details
from takesmith.bench.report.document import write_page
from takesmith.bench.study import Study, name_some, versions
from takesmith.db.database import Database
from takesmith.db.results import Row

FILTERS = {
    "phase": "Phase",
    "setting": "Setting",
    "method": "Method",
    "case": "Case",
    "n": "N",
    "beam": "Beam",
    "chunk_ms": "Chunk, ms",
    "seed": "Seed",
}
SHOWN = (*FILTERS, *"take line speaker text state error flags cold ships wer".split())


def write_report(db: Database, findings: Findings, path: Path, audio_mb: int) -> list[str]:
    """Returns notes on what was left out."""
    study, details = findings.study, Details(db, audio_mb * 1e6)
    by_phase = study.compared()
    write_page(
        path,
        findings=findings,
        conclusion=conclusion(findings),
        facts=_facts(study),
        phases=[_phase(c, by_phase[c.phase], study.metrics) for c in findings.comparisons],
        measured_by=dict(_measured_by(study)),
        listing=_listing(study),
        details=details.of({row["take"]: row for row in study.takes}.values()),
    )
    reasons = {
        "their audio was dropped": details.dropped,
        f"they are past --audio-mb {audio_mb}": details.left_out,
    }
    return [f"{number} takes have no player: {why}" for why, number in reasons.items() if number]


def _facts(study: Study) -> dict[str, str]:
    def distinct(column: str) -> list[str]:
        return list(dict.fromkeys(str(row[column]) for row in study.takes if row[column]))

    return {
        "Takes": f"{len(distinct('take')):,}",
        "Cases": f"{len(distinct('case')):,}",
        "Seeds": f"{len({row['seed'] for row in study.rows}):,}",
        "Model": name_some(distinct("model") + distinct("voice"), 4),
        "Hardware": name_some(distinct("hardware"), 3),
    }


def _phase(comparison: Comparison, settings: dict[str, list[Row]], metrics: list[Metric]) -> Row:
    summaries = comparison.summaries
    measured = [m for m in metrics if any(s.values[m.name] is not None for s in summaries)]
    quality = [metric for metric in measured if metric.kind != "cost" and not metric.ratio_of]
    plotted = [metric for metric in quality if metric.kind == "judge"] or quality
    methods = list(dict.fromkeys(some[0]["method"] for some in settings.values()))
    return {
        "comparison": comparison,
        "metrics": measured,
        "plots": {
            metric: points for metric in plotted if (points := [*_points(comparison, metric)])
        },
        "marks": {
            name: {"number": number, "colour": methods.index(some[0]["method"])}
            for number, (name, some) in enumerate(settings.items(), 1)
        },
        "times": {
            name: {part: fmean(row[part] for row in timed) for part in ("generate_s", "score_s")}
            for name, some in settings.items()
            if (timed := usable(some, METRICS["search_s"]))
        },
        "load_s": sum(row["load_s"] or 0 for some in settings.values() for row in some),
    }


def _points(comparison: Comparison, metric: Metric) -> Iterator[Row]:
    """A setting's `reach` is its value and, around that, the interval of its paired change."""
    effects = {c.setting: c.effects.get(metric.name) for c in comparison.contrasts}
    for summary in comparison.summaries:
        value, rtf = summary.values[metric.name], summary.values["rtf"]
        if value is not None and rtf:
            change, *ends = effect.change if (effect := effects.get(summary.setting)) else (0,)
            reach = [value, *(value + end - change for end in ends if end is not None)]
            yield {"setting": summary.setting, "rtf": rtf, "value": value, "reach": reach}


def _measured_by(study: Study) -> Iterator[tuple[str, str]]:
    for metric in study.metrics:
        if metric.kind == "judge" and not metric.ratio_of:
            yield metric.title, "; ".join(versions(metric, study.rows))


def _listing(study: Study) -> Row:
    """Every order, as the page's script reads it."""
    metrics = [m for m in study.metrics if not m.ratio_of and m.name != "first_commit_s"]
    heard = {
        f"{m.title.removesuffix(' WER')} heard": f"{m.name}.note"
        for m in metrics
        if m.kind == "judge" and m.name.endswith("wer")
    } | {"The search heard": "hypothesis"}
    takes = [
        {name: row[name] for name in SHOWN}
        | {
            "direction": row["take_direction"],
            "values": [row[metric.name] for metric in metrics],
            "heard": [row[column] for column in heard.values()],
        }
        for row in study.rows
    ]
    return {
        "filters": list(FILTERS.items()),
        "metrics": list(map(vars, metrics)),
        "hearers": list(heard),
        "takes": takes,
    }
