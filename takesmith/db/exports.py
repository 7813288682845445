"""What export needs beyond the results table."""

from collections.abc import Collection
from typing import Any

import sqlalchemy as sa

from takesmith.db.database import Database
from takesmith.db.tables import jobs, lines, orders, takes


def scripts_with_takes(db: Database, checksums: Collection[str]) -> list[str]:
    """The names of the jobs that have takes with all these `pcm_sha256` values, newest first."""
    query = (
        sa.select(jobs.c.name)
        .select_from(jobs.join(orders).join(takes))
        .where(takes.c.pcm_sha256.in_(checksums), jobs.c.name != "", jobs.c.owner.is_(None))
        .group_by(jobs.c.name)
        .having(sa.func.count(takes.c.pcm_sha256.distinct()) == len(checksums))
        .order_by(sa.func.max(jobs.c.id).desc())
    )
    with db.read() as connection:
        return list(connection.scalars(query))


def what_was_heard(db: Database, order_id: int) -> tuple[Any, ...]:
    """The hypothesis and word times of the order's take, and its line's pronunciations."""
    query = sa.select(*takes.c["hypothesis", "word_times"], lines.c.pronunciations)
    with db.read() as connection:
        source = query.select_from(orders.join(lines).join(takes))
        return tuple(connection.execute(source.where(orders.c.id == order_id)).one())


def job_chapters(db: Database, job_id: int) -> tuple[list[str], bool]:
    """The titles of the job's chapters, in order, and whether its lines came from a book."""
    query = (
        sa.select(lines.c.chapter, sa.func.count(lines.c.break_before))
        .where(lines.c.job_id == job_id, lines.c.chapter.is_not(None))
        .group_by(lines.c.chapter)
        .order_by(sa.func.min(lines.c.id))
    )
    with db.read() as connection:
        breaks = dict(connection.execute(query).all())
    return list(breaks), any(breaks.values())
