"""A run from start to verdict."""

from collections.abc import Sequence

import sqlalchemy as sa

from takesmith.bench.judges import JUDGES
from takesmith.bench.regression import check_run
from takesmith.bench.study import Study, load_study, name_some
from takesmith.bench.suite import Suite
from takesmith.bench.verdict import Verdict
from takesmith.db import runs
from takesmith.db.clips import read_clip
from takesmith.db.database import Database
from takesmith.db.jobs import get_job, retry
from takesmith.db.schedules import claim_slot
from takesmith.db.submit import Submission, make_plan, submit
from takesmith.db.tables import State
from takesmith.errors import InputError

SCHEDULED_PRIORITY = -10  # people's own jobs go first


def start(db: Database, suite: Suite, schedule: sa.Row | None = None) -> int:
    """Enqueue a run. A schedule's slot is claimed in the same transaction."""

    def record(connection: sa.Connection, job_id: int) -> None:
        if schedule:
            claim_slot(connection, schedule)
        runs.insert_run(connection, job_id, suite.model_dump(), schedule.id if schedule else None)

    submission = Submission(
        list(suite.requests()),
        name=f"bench {suite.name}",
        priority=SCHEDULED_PRIORITY if schedule else 0,
        reuse=False,
        keep_unservable=True,
    )
    return submit(db, submission, record)


def check_servable(db: Database, suite: Suite) -> None:
    """A case that cannot be served is reported with the results, unless every one is such."""
    plan = make_plan(list(suite.requests()), lambda voice: read_clip(db, voice), True)
    first = next(plan)
    if first.error and all(planned.error for planned in plan):
        raise InputError(f"No case of {suite.name} can be served: {first.error}")


def resume(db: Database, suite: Suite) -> int | None:
    """The unfinished run of this very suite, if there is one, with its lost orders queued again."""
    by_hand = runs.runs.c.schedule_id.is_(None)
    for run in runs.list_runs(db, runs.UNFINISHED, by_hand, runs.runs.c.suite == suite.name):
        if run.definition == suite.model_dump():
            retry(db, run.id)
            return run.id
    return None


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
        if all(check.outcome == "skipped" or check.metric == "lines" for check in checks):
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
