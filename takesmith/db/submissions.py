"""Adding a job, or finding the earlier one that a submission repeats."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from takesmith.db.cleanup import IS_CHOSEN
from takesmith.db.database import Database
from takesmith.db.reuse import is_coloured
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


def resume_job(
    db: Database,
    connection: sa.Connection,
    job: Mapping[str, Any],
    rows: list[dict[str, Any]],
    sound: str | None,
) -> int | None:
    """Submit the script's latest job again, if it has these lines and orders and all its audio."""
    of_script = sa.select(jobs).filter_by(script_id=job["script_id"])
    latest = connection.execute(of_script.order_by(jobs.c.id.desc()).limit(1)).first()
    if not latest or latest.fingerprint != job["fingerprint"]:
        return None
    is_unfit = orders.c.own & is_coloured(sound) & ~IS_CHOSEN
    lacking = orders.c.freed | takes.c.take_key.is_(None) | is_unfit
    unusable = sa.select(orders.c.id).join(takes).where(orders.c.job_id == latest.id, lacking)
    slots = sa.select(lines.c.key, lines.c.setup_id).filter_by(job_id=latest.id)
    wanted = [(row["key"], row["setup_id"]) for row in rows]
    if (
        connection.scalar(unusable.limit(1))
        or connection.execute(slots.order_by(lines.c.id)).all() != wanted
    ):
        return None
    connection.execute(jobs.update().filter_by(id=latest.id).values(created_at=db.now))
    return latest.id
