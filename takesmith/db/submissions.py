"""Adding a job, or finding the earlier one that a submission repeats."""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from takesmith.db.database import Database
from takesmith.db.orders import Planned
from takesmith.db.tables import jobs, lines, orders, takes


def insert_job(db: Database, connection: sa.Connection, row: Mapping[str, Any]) -> int | None:
    """None if the idempotency key is taken."""
    insert = db.insert(jobs).values(**row, created_at=db.now)
    return connection.scalar(insert.on_conflict_do_nothing().returning(jobs.c.id))


def job_with_key(connection: sa.Connection, owner: int | None, key: str | None) -> tuple[int, str]:
    """The id and the fingerprint of the job that has this idempotency key."""
    query = sa.select(jobs.c.id, jobs.c.fingerprint).filter_by(owner=owner, idempotency_key=key)
    job_id, fingerprint = connection.execute(query).one()
    return job_id, fingerprint


def resumable_job(
    connection: sa.Connection,
    script_id: int,
    fingerprint: str,
    keys: Mapping[str, str],
    plan: Sequence[Planned],
) -> int | None:
    """The script's latest job, if it has these lines, orders and decisions, and all its audio."""
    of_script = sa.select(jobs.c.id, jobs.c.fingerprint).filter_by(script_id=script_id)
    latest = connection.execute(of_script.order_by(jobs.c.id.desc()).limit(1)).first()
    if not latest or latest.fingerprint != fingerprint:
        return None
    of_job = orders.c.job_id == latest.id
    freed = sa.select(orders.c.id).join(takes).where(orders.c.freed | takes.c.take_key.is_(None))
    if connection.scalar(freed.where(of_job).limit(1)):
        return None
    stored = connection.execute(sa.select(lines.c.name, lines.c.key).filter_by(job_id=latest.id))
    decided = sa.select(orders.c.decision_id, orders.c.ships).where(of_job)
    held = {(row.decision_id, row.ships) for row in connection.execute(decided.distinct())}
    wanted = {(planned.decision_id, planned.ships) for planned in plan if planned.decision_id}
    return latest.id if dict(stored.all()) == keys and wanted <= held else None
