"""How a suite's runs have gone over time."""

from collections.abc import Iterator
from datetime import UTC, datetime
from statistics import geometric_mean

import sqlalchemy as sa

from takesmith.bench.compare import summarise, usable
from takesmith.bench.metrics import METRICS
from takesmith.bench.regression import SPEED
from takesmith.bench.study import load_study, versions
from takesmith.db import runs
from takesmith.db.database import Database
from takesmith.db.orders import digest
from takesmith.db.results import Row

LEADING = ("suite", "phase", "setting", "run", "started", "verdict", "baseline", "takes", "failed")


def history(db: Database, suite: str | None, limit: int) -> tuple[list[str], list[Row]]:
    """Columns, and a row for each setting in each of the latest runs, ordered to show trends."""
    where = [runs.runs.c.suite == suite] if suite else []
    found = [row for run in runs.list_runs(db, *where, limit=limit) for row in _rows(db, run)]
    found.sort(key=lambda row: [row[name] for name in LEADING[:4]])
    measured = [name for name in METRICS if any(row.get(name) is not None for row in found)]
    return [*LEADING, *measured, "calibrated_time", "scored_by"], found


def _rows(db: Database, run: sa.Row) -> Iterator[Row]:
    study = load_study(db, {"job": [run.id]})
    shown = [m for m in study.metrics if m.kind == "judge" or m.name in ("wer", "reward", "rtf")]
    about = {
        "suite": run.suite,
        "run": run.id,
        "started": f"{datetime.fromtimestamp(run.created_at, UTC):%Y-%m-%dT%H:%MZ}",
        "verdict": run.verdict["outcome"] if run.verdict else "unfinished",
        "baseline": bool(run.pinned),
        "scored_by": digest([versions(metric, study.rows) for metric in study.metrics])[:6],
    }
    for phase, settings in (study.phases() or {"": {"": []}}).items():
        for setting, some in settings.items():
            summary = summarise(setting, some, shown)
            times = [
                above / below
                for above, below in filter(None, map(SPEED.parts, usable(some, SPEED)))
            ]
            time = {"calibrated_time": geometric_mean(times) if times else None}
            yield (
                about
                | {"phase": phase, "setting": setting}
                | summary.counts
                | summary.values
                | time
            )
