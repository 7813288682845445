"""Tracing exported audio back to its script."""

from collections.abc import Collection

import sqlalchemy as sa

from takesmith.db.database import Database
from takesmith.db.tables import jobs, orders, takes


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
