"""The verdict on a run, and making it a baseline."""

from collections.abc import Sequence

import sqlalchemy as sa

from takesmith.bench.judges import JUDGES
from takesmith.bench.regression import check_run
from takesmith.bench.study import Study, load_study, name_some
from takesmith.bench.verdict import Verdict
from takesmith.db import runs
from takesmith.db.database import Database
from takesmith.db.jobs import get_job
from takesmith.db.tables import State
from takesmith.errors import InputError


def assess(
    db: Database, run: sa.Row, baseline: int | None = None, problems: Sequence[str] = ()
) -> Verdict:
    """Check a run against this baseline or else its suite's. `problems` are those of judging."""
    study = load_study(db, {"job": [run.id]})
    problems = [*_missing_takes(db, run.id, study), *(problems or _missing_scores(run, study))]
    baseline = baseline or runs.baseline_of(db, run.suite)
    checks = []
    if baseline:
        earlier = load_study(db, {"job": [runs.get_run(db, baseline).id]})
        checks = check_run(study, earlier, run.definition["thresholds"])
        if all(
            check.outcome == "skipped" or check.metric in ("lines", "words") for check in checks
        ):
            problems.append(f"Run {baseline} does not share a setting and two cases with it")
    return Verdict(run=run.id, suite=run.suite, baseline=baseline, checks=checks, problems=problems)


def _missing_takes(db: Database, run_id: int, study: Study) -> list[str]:
    job = get_job(db, run_id)
    failed = [row["case"] for row in study.rows if row["state"] == State.FAILED]
    problems = (
        [f"{len(failed)} of {job.total} orders failed: {name_some(failed)}"] if failed else []
    )
    if left := job.unfinished + job.counts[State.CANCELLED]:
        problems.append(f"{left} of {job.total} orders were not rendered")
    if job.counts[State.UNSERVABLE] == job.total:
        problems.append(f"No case can be served: {study.rows[0]['error']}")
    return problems


def _missing_scores(run: sa.Row, study: Study) -> list[str]:
    return [
        f"The judge {name} has not scored every take. Run: takesmith bench judge {run.id}"
        for name in run.definition["judges"]
        if not all(row.get(f"{JUDGES[name].column}.version") for row in study.takes)
    ]


def pin(db: Database, run: sa.Row) -> None:
    """Make the run its suite's baseline."""
    study = load_study(db, {"job": [run.id]})
    if problems := _missing_takes(db, run.id, study):
        raise InputError(f"Run {run.id} cannot be a baseline. {problems[0]}")
    runs.set_baseline(db, run.suite, run.id)
