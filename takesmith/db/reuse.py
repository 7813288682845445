"""Giving orders the takes that their owner already has."""

import sqlalchemy as sa

from takesmith.db.tables import State, lines, orders, takes

# A take that was read back from an exported file has no key of its own, so it serves only its own
# line. The rest of its key stands for the options that coloured the file, if any did.
READ_BACK = "read back:"
READ_BACK_DEVICE = "export"


def reusable_take(take_key: sa.ColumnElement | str, owner: int | None) -> sa.Select:
    """The oldest match, so that the answer stays the same. The lock keeps its audio in place."""
    return (
        sa.select(takes.c.id)
        .where(takes.c.take_key == take_key, takes.c.owner == owner)
        .order_by(takes.c.id)
        .limit(1)
        .with_for_update(read=True, of=takes)
    )


def is_coloured(sound: str | None) -> sa.ColumnElement[bool]:
    """Whether a take was read back from a file of another sound than the one that is wanted."""
    if sound is None:
        return sa.false()
    key = takes.c.take_key
    return key.startswith(READ_BACK) & key.not_in([READ_BACK, READ_BACK + sound])


def _serves(order: sa.FromClause, sound: str | None) -> sa.ColumnElement[bool]:
    """Whether the order's take still has its audio, and is what the order asks for."""
    is_read_back = takes.c.take_key.startswith(READ_BACK) & ~is_coloured(sound)
    return (takes.c.take_key + "" == order.c.take_key) | is_read_back


def take_of(order: sa.FromClause) -> sa.Select:
    """The order's take, if a copy of the order can have it too."""
    query = sa.select(takes.c.id).where(takes.c.id == order.c.take_id, _serves(order, None))
    return query.with_for_update(read=True, of=takes)


def earlier_take(sound: str | None) -> sa.Select:
    """The take that an equal order of the same line had in the script's latest version."""
    line, old_line, old = lines.alias(), lines.alias(), orders.alias()
    is_same_line = (old_line.c.key == line.c.key) & (old_line.c.setup_id == line.c.setup_id)
    return (
        sa.select(takes.c.id)
        .select_from(line.join(old_line, is_same_line).join(old, old.c.line_id == old_line.c.id))
        .join(takes, takes.c.id == old.c.take_id)
        .where(line.c.id == orders.c.line_id, old.c.take_key == orders.c.take_key)
        .where(_serves(old, sound))
        .order_by(old_line.c.id.desc(), old.c.id)
        .limit(1)
        .with_for_update(read=True, of=takes)
    )


def reuse_takes(connection: sa.Connection, job_id: int, take: sa.Select) -> None:
    """Finish each of the job's waiting orders for which this query finds a take."""
    connection.execute(
        orders.update()
        .where(orders.c.job_id == job_id, orders.c.state == State.WAITING, take.exists())
        .values(state=State.DONE, take_id=take.scalar_subquery(), reused=True)
    )


def drop_repeated_takes(connection: sa.Connection, which: sa.ColumnElement[bool]) -> None:
    """Where two orders of a line have come to the same take, keep its own or else the first."""
    other = orders.alias()
    is_repeated = sa.exists().where(
        other.c.line_id == orders.c.line_id,
        other.c.take_id == orders.c.take_id,
        other.c.own | (other.c.id < orders.c.id),
    )
    connection.execute(orders.delete().where(which, ~orders.c.own, is_repeated))
