"""What goes into the HTML report."""

from collections.abc import Iterator
from itertools import count, product
from pathlib import Path
from statistics import fmean
from string import ascii_uppercase

from takesmith import phrases
from takesmith.bench.compare import TIME, Comparison, usable
from takesmith.bench.conclusion import conclusion
from takesmith.bench.findings import Findings
from takesmith.bench.metrics import Metric
from takesmith.bench.pairing import on_same_lines
from takesmith.bench.ranking import Ranking
from takesmith.bench.report.details import Details
from takesmith.bench.report.document import write_page
from takesmith.bench.report.listing import listing, speech_reader
from takesmith.bench.study import Study, name_some, versions
from takesmith.db.database import Database
from takesmith.db.results import Row


def write_report(db: Database, findings: Findings, path: Path, audio_mb: int) -> list[str]:
    """Returns notes on what was left out."""
    study = findings.study
    speech_of = speech_reader(db, study.takes)
    details = Details(db, speech_of, audio_mb * 1e6)
    by_phase = study.counted()
    write_page(
        path,
        findings=findings,
        facts=_facts(study),
        phases=[_phase(c, by_phase[c.phase], study.metrics) for c in findings.comparisons],
        measured_by=dict(_measured_by(study)),
        listing=listing(study, speech_of),
        details=details.of({row["take"]: row for row in study.takes}.values()),
    )
    reasons = {
        "the audio was dropped": details.dropped,
        f"past --audio-mb {audio_mb}": details.left_out,
    }
    return [f"No player for {phrases.count(n, 'take')}: {why}" for why, n in reasons.items() if n]


def _facts(study: Study) -> dict[str, str]:
    def distinct(column: str) -> list[str]:
        return list(dict.fromkeys(str(row[column]) for row in study.takes if row[column]))

    return {
        "Takes": f"{len(distinct('take')):,}",
        "Cases": f"{len(distinct('case')):,}",
        "Seeds": f"{len({row['seed'] for row in study.rows}):,}",
        "Model": name_some(distinct("model"), 3),
        "Voice": name_some(distinct("voice"), 3),
        "Hardware": name_some(distinct("hardware"), 3),
    }


def _phase(comparison: Comparison, settings: dict[str, list[Row]], metrics: list[Metric]) -> Row:
    summaries = comparison.summaries
    methods = list(dict.fromkeys(some[0]["method"] for some in settings.values()))
    plotted = [ranking for ranking in comparison.deciding if ranking.metric.kind != "cost"]
    return {
        "comparison": comparison,
        "conclusion": conclusion(comparison),
        "metrics": [m for m in metrics if any(s.values[m.name] is not None for s in summaries)],
        "plots": {
            ranking.metric: points
            for ranking in plotted
            if len(points := [*_points(ranking, comparison.rankings.get("rtf"))]) > 1
        },
        "changes": [
            ranking
            for ranking in comparison.rankings.values()
            if ranking.metric.kind != "cost" and any(s.change for s in ranking.standings.values())
        ],
        "marks": {
            name: {"letter": letter, "colour": methods.index(some[0]["method"])}
            for (name, some), letter in zip(settings.items(), _letters(), strict=False)
        },
        "times": _times(comparison),
        "load_s": sum(row["load_s"] or 0 for some in settings.values() for row in some),
    }


def _letters() -> Iterator[str]:
    """A to Z, then AA and on. Numbers would be mistaken for ranks."""
    for length in count(1):
        yield from map("".join, product(ascii_uppercase, repeat=length))


def _points(quality: Ranking, cost: Ranking | None) -> Iterator[Row]:
    """A setting's `reach` is its value and, around that, the interval of its paired change."""
    for name, standing in quality.standings.items():
        if cost and name in cost.standings and (rtf := cost.standings[name].value.value):
            value, (change, *ends) = standing.value.value, standing.change or (0.0,)
            reach = [value, *(value + end - change for end in ends if end is not None)]
            yield {"setting": name, "rtf": rtf, "value": value, "reach": reach}


def _times(comparison: Comparison) -> dict[str, dict[str, float]]:
    timed = {name: usable(rows, TIME) for name, rows in comparison.compared.items()}
    means = {
        name: {part: fmean(row[part] for row in rows) for part in ("generate_s", "score_s")}
        for name, rows in (on_same_lines(timed) if len(timed) > 1 else timed).items()
        if rows
    }
    return {name: parts | {"total_s": sum(parts.values())} for name, parts in means.items()}


def _measured_by(study: Study) -> Iterator[tuple[str, str]]:
    for metric in study.metrics:
        if metric.kind == "judge" and not metric.ratio_of:
            yield metric.title, "; ".join(versions(metric, study.rows))
