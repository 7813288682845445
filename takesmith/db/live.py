"""The audio that a live job's orders have committed so far."""

from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa

from takesmith.db.database import Database
from takesmith.db.jobs import NotFoundError, has_id
from takesmith.db.space import require_room
from takesmith.db.tables import State, commits, orders
from takesmith.db.takes import read_audio
from takesmith.engine.take import Pcm
from takesmith.errors import TakesmithError


class AttemptEndedError(TakesmithError):
    """The attempt that a listener was following will give no take."""


@dataclass(frozen=True)
class Position:
    """How much audio a listener has been given. Start from `Position()`."""

    attempt: int | None = None  # fixed by the first audio
    samples: int = 0
    sample_rate: int = 0
    finished: bool = False


def record_commit(
    db: Database, order_id: int, attempt: int, start: int, pcm: Pcm, sample_rate: int
) -> None:
    """Store committed audio, unless the attempt is over. Repeating a call changes nothing."""
    require_room(db, pcm.nbytes)
    held = sa.select(orders.c.id).filter_by(id=order_id, attempt=attempt, state=State.RUNNING)
    row = {"start": start, "sample_rate": sample_rate, "pcm": pcm.astype("<i2").tobytes()}
    with db.write() as connection:
        if len(pcm) and connection.scalar(held.with_for_update()):
            insert = db.insert(commits).values(order_id=order_id, attempt=attempt, **row)
            connection.execute(insert.on_conflict_do_nothing())


def listen(db: Database, order_id: int, position: Position) -> tuple[Pcm, Position]:
    """The audio that follows the position, which may be none yet, and the new one."""
    unheard = (commits.c.order_id == orders.c.id) & (commits.c.start >= position.samples)
    query = (
        sa.select(
            *orders.c["state", "attempt", "take_id", "error"], *commits.c["pcm", "sample_rate"]
        )
        .outerjoin(commits, unheard & (commits.c.attempt == orders.c.attempt))
        .where(has_id(orders.c.id, order_id))
        .order_by(commits.c.start)
    )
    with db.read() as connection:
        rows = connection.execute(query).all()
    if not rows:
        raise NotFoundError(f"There is no order {order_id}")
    order = rows[0]
    require_alive(order, position)
    if order.state == State.DONE:
        pcm, rate = read_audio(db, order.take_id)
        return pcm[position.samples :], Position(order.attempt, len(pcm), rate, finished=True)
    pcm = np.frombuffer(b"".join(row.pcm or b"" for row in rows), "<i2")
    if not len(pcm):
        return pcm, position
    return pcm, Position(order.attempt, position.samples + len(pcm), order.sample_rate)


def require_alive(order: sa.Row, position: Position) -> None:
    if order.state not in (State.WAITING, State.RUNNING, State.DONE):
        raise AttemptEndedError(order.error or f"The line was {order.state}")
    if position.attempt is not None and (order.state, order.attempt) not in (
        (State.RUNNING, position.attempt),
        (State.DONE, position.attempt),
    ):
        raise AttemptEndedError("The attempt that was being streamed died")
