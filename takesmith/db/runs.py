"""Benchmark runs and their baselines. A run is a job, and has the job's id."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from takesmith.db.database import Database
from takesmith.db.jobs import NotFoundError, get_job, has_id
from takesmith.db.orders import Planned, insert_orders
from takesmith.db.tables import baselines, jobs, lines, runs, settings

RUNS = sa.select(
    runs, jobs.c.created_at, sa.exists().where(baselines.c.run_id == runs.c.id).label("pinned")
).join_from(runs, jobs)
UNFINISHED = runs.c.finished_at.is_(None)


def insert_run(
    connection: sa.Connection, job_id: int, definition: dict[str, Any], schedule_id: int | None
) -> None:
    row = {"suite": definition["name"], "definition": definition, "schedule_id": schedule_id}
    connection.execute(runs.insert().values(id=job_id, lease_until=0, attempts=0, **row))


def list_runs(db: Database, *where: sa.ColumnElement, limit: int | None = None) -> Sequence[sa.Row]:
    """Newest first."""
    with db.read() as connection:
        return connection.execute(RUNS.where(*where).order_by(runs.c.id.desc()).limit(limit)).all()


def find_run(db: Database, run_id: int | None) -> sa.Row | None:
    """With no id, the latest."""
    where = [] if run_id is None else [has_id(runs.c.id, run_id)]
    return next(iter(list_runs(db, *where, limit=1)), None)


def get_run(db: Database, run_id: int | None) -> sa.Row:
    if run := find_run(db, run_id):
        return run
    missing = "There are no runs yet" if run_id is None else f"There is no run {run_id}"
    raise NotFoundError(f"{missing}. To start one: takesmith bench run smoke")


def finish_run(db: Database, run_id: int, verdict: dict[str, Any]) -> bool:
    """False if another process finished it first."""
    change = runs.update().where(runs.c.id == run_id, UNFINISHED)
    with db.write() as connection:
        return bool(connection.execute(change.values(finished_at=db.now, verdict=verdict)).rowcount)


def lease_run(db: Database, run_id: int, seconds: float) -> int | None:
    """The number of this attempt, or None if the run is finished or in other hands."""
    free = runs.update().where(runs.c.id == run_id, UNFINISHED, runs.c.lease_until < db.now)
    change = free.values(lease_until=db.now + seconds, attempts=runs.c.attempts + 1)
    with db.write() as connection:
        return connection.scalar(change.returning(runs.c.attempts))


def release_run(db: Database, run_id: int) -> None:
    with db.write() as connection:
        connection.execute(runs.update().filter_by(id=run_id).values(lease_until=0, attempts=0))


def seeds_used(db: Database, run_id: int | None, phase: str, setting: str) -> set[int]:
    query = sa.select(settings.c.seed).filter_by(job_id=run_id, phase=phase, setting=setting)
    with db.read() as connection:
        return set(connection.scalars(query))


def extend_run(db: Database, run_id: int, plan: Sequence[Planned]) -> None:
    """Add orders for lines that the run has."""
    priority = get_job(db, run_id).priority
    stored = sa.select(lines.c.name, lines.c.id).filter_by(job_id=run_id)
    with db.write() as connection:
        line_ids = dict(connection.execute(stored).all())
        insert_orders(connection, run_id, plan, line_ids, priority)


def baseline_of(db: Database, suite: str) -> int | None:
    with db.read() as connection:
        return connection.scalar(sa.select(baselines.c.run_id).filter_by(suite=suite))


def set_baseline(db: Database, suite: str, run_id: int) -> None:
    insert = db.insert(baselines).values(suite=suite, run_id=run_id)
    with db.write() as connection:
        connection.execute(
            insert.on_conflict_do_update(index_elements=["suite"], set_={"run_id": run_id})
        )


def unpin(db: Database, suite: str) -> int:
    """Returns the run that was the baseline."""
    with db.write() as connection:
        run_id = connection.scalar(
            baselines.delete().filter_by(suite=suite).returning(baselines.c.run_id)
        )
    if run_id is None:
        raise NotFoundError(f"The suite {suite} has no baseline")
    return run_id
