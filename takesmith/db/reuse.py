"""Giving orders the takes that their owner already has."""

import sqlalchemy as sa

from takesmith.db.tables import State, orders, takes


def reusable_take(take_key: sa.ColumnElement | str, owner: int | None) -> sa.Select:
    """The oldest match, so that the answer stays the same. The lock keeps its audio in place."""
    return (
        sa.select(takes.c.id)
        .where(takes.c.take_key == take_key, takes.c.owner == owner)
        .order_by(takes.c.id)
        .limit(1)
        .with_for_update(read=True, of=takes)
    )


def reuse_takes(connection: sa.Connection, job_id: int, owner: int | None) -> None:
    """An order that carries out a decision is left to a worker, which records the outcome."""
    take = reusable_take(orders.c.take_key, owner)
    connection.execute(
        orders.update()
        .where(orders.c.job_id == job_id, orders.c.state == State.WAITING, take.exists())
        .where(orders.c.decision_id.is_(None))
        .values(state=State.DONE, take_id=take.scalar_subquery(), reused=True)
    )
