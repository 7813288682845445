"""A worker's hold on orders: claiming, renewing, finishing and losing them.

Every change names the attempt that it belongs to, so a worker that lost its lease changes nothing.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import sqlalchemy as sa

from takesmith.db import tables
from takesmith.db.choices import judge_retake
from takesmith.db.database import Database
from takesmith.db.jobs import drop_dead_commits
from takesmith.db.orders import STORED_ORDERS, StoredOrder, read_orders
from takesmith.db.results import mark_flagged
from takesmith.db.reuse import drop_repeated_takes, reusable_take
from takesmith.db.scripts import lock_script
from takesmith.db.space import require_room
from takesmith.db.tables import State, delays, orders, refusals
from takesmith.db.takes import encode_flac, insert_take
from takesmith.engine.take import Take

MAX_FAILURES = 4

Claim: TypeAlias = StoredOrder  # as it stood when it was claimed
Condition: TypeAlias = sa.ColumnElement[bool]

IS_WAITING = orders.c.state == State.WAITING
IS_RUNNING = orders.c.state == State.RUNNING
WAITING = sa.select(orders.c.rank, orders.c.id, orders.c.take_key).where(IS_WAITING)


@dataclass(frozen=True)
class Claimant:
    name: str
    models: Sequence[str]
    lease_s: float
    job_id: int | None = None  # serve this job alone, whatever its models

    def queues(self, db: Database, models: Iterable[str]) -> list[sa.Select]:
        """Waiting orders in turn. Asked model by model, each is a walk of an index with no sort."""
        if self.job_id is None:
            refused = sa.select(refusals.c.model_set).filter_by(worker=self.name)
            queues = [model_queue(m).where(orders.c.model_set.not_in(refused)) for m in models]
        else:
            queues = [WAITING.filter_by(job_id=self.job_id).order_by(orders.c.id)]
        held_up = orders.alias()
        delayed = (
            sa.select(held_up.c.settings_id)
            .join_from(delays, held_up)
            .where(delays.c.worker == self.name, delays.c.until > db.now)
        )
        return [queue.where(orders.c.settings_id.not_in(delayed)) for queue in queues]


def model_queue(model: str) -> sa.Select:
    return WAITING.filter_by(model=model).order_by(orders.c.rank, orders.c.id)


def waiting_models(db: Database, models: Iterable[str]) -> list[str]:
    """Those of the models that some order waits for."""
    with db.read() as connection:
        return [m for m in models if connection.execute(model_queue(m).limit(1)).first()]


def claim_next(db: Database, claimant: Claimant) -> Claim | None:
    """The most urgent order, and among those the oldest."""
    with db.write() as connection:
        queues = claimant.queues(db, claimant.models)
        heads = [head for queue in queues for head in lock(connection, queue, 1)]
        return lease(db, connection, claimant, [min(heads)])[0] if heads else None


def claim_more(
    db: Database, claimant: Claimant, first: Claim, count: int, in_hand: Collection[str] = ()
) -> Sequence[Claim]:
    """Orders to render beside `first`, unless a more urgent one waits.

    One that has failed goes alone, to harm no other. `in_hand` are the keys of the takes under way.
    """
    if first.failures or count < 1:
        return []
    [queue] = claimant.queues(db, [first.model])
    alike = queue.filter_by(model_set=first.model_set, rank=first.rank, failures=0)
    # Another method may not gain by a batch, and its time and first commit would suffer in one.
    alike = alike.where(
        sa.exists().where(
            tables.settings.c.id == orders.c.settings_id,
            tables.settings.c.method == first.body["method"],
        )
    )
    with db.write() as connection:
        queues = claimant.queues(db, claimant.models)
        heads = (connection.execute(each.limit(1)).first() for each in queues)
        if any(head and head.rank < first.rank for head in heads):
            return []
        if not first.reuse:
            return lease(db, connection, claimant, lock(connection, alike, count))
        # Equal lines share one take, so only the first of them is rendered.
        keys = list(in_hand or [first.take_key])
        others = lock(connection, alike.where(orders.c.take_key.not_in(keys)), count)
        distinct = {order.take_key: order for order in reversed(others)}
        return lease(db, connection, claimant, list(distinct.values()))


def lock(connection: sa.Connection, queue: sa.Select, count: int) -> Sequence[sa.Row]:
    return connection.execute(queue.limit(count).with_for_update(skip_locked=True)).all()


def lease(
    db: Database, connection: sa.Connection, claimant: Claimant, heads: Sequence[sa.Row]
) -> Sequence[Claim]:
    chosen = orders.c.id.in_([head.id for head in heads])
    held = {"state": State.RUNNING, "worker": claimant.name, "attempt": orders.c.attempt + 1}
    until = db.now + claimant.lease_s
    connection.execute(orders.update().where(chosen).values(lease_until=until, **held))
    return list(read_orders(connection, STORED_ORDERS.where(chosen).order_by(orders.c.id)))


def is_held(*claims: Claim) -> Condition:
    attempts = ((orders.c.id == c.id) & (orders.c.attempt == c.attempt) for c in claims)
    return IS_RUNNING & sa.or_(sa.false(), *attempts)


def is_held_by(worker: str) -> Condition:
    return IS_RUNNING & (orders.c.worker == worker)


def renew(db: Database, claims: Sequence[Claim], lease_s: float) -> set[int]:
    """Extend the leases, and return the ids of the orders that are still held."""
    change = orders.update().where(is_held(*claims)).values(lease_until=db.now + lease_s)
    with db.write() as connection:
        return set(connection.scalars(change.returning(orders.c.id)))


def finish(db: Database, claim: Claim, take: Take, take_key: str) -> bool:
    """Store the take and end the order, or do neither if the lease was lost."""
    flac = encode_flac(take)
    require_room(db, len(flac))
    with db.write() as connection:
        if claim.retake is not None:  # its take may change the line's choice
            lock_script(connection, claim.job_id)
        if not still_held(connection, claim):
            return False
        take_id = insert_take(db, connection, take, flac, take_key, claim.owner)
        complete(db, connection, claim, take_id, reused=False)
    return True


def finish_by_reuse(db: Database, claim: Claim) -> bool:
    """End the order with an equal take, if one was stored after the order was placed."""
    equal = reusable_take(claim.take_key, claim.owner)
    with db.read() as connection:  # the usual case needs no lock on the script
        if not (claim.reuse and connection.scalar(equal)):
            return False
    with db.write() as connection:
        lock_script(connection, claim.job_id)
        take_id = connection.scalar(equal)
        if take_id and still_held(connection, claim):
            complete(db, connection, claim, take_id, reused=True)
            drop_repeated_takes(connection, orders.c.line_id == claim.line_id)
    return take_id is not None


def still_held(connection: sa.Connection, claim: Claim) -> bool:
    return bool(connection.scalar(sa.select(orders.c.id).where(is_held(claim)).with_for_update()))


def complete(
    db: Database, connection: sa.Connection, claim: Claim, take_id: int, reused: bool
) -> None:
    values = {"state": State.DONE, "take_id": take_id, "reused": reused, "error": None}
    end_attempts(connection, orders.c.id == claim.id, values)
    mark_flagged(connection, orders.c.id == claim.id)
    if claim.retake is not None:
        judge_retake(db, connection, claim, take_id)


def hand_back(db: Database, held: Condition) -> None:
    """Return orders to the queue through no fault of theirs."""
    with db.write() as connection:
        end_attempts(connection, held, {"state": State.WAITING})


def record_failure(db: Database, held: Condition, reason: str) -> int:
    """Return orders to the queue, or fail those that have had all their tries. Counts both."""
    spent = orders.c.failures + 1 >= MAX_FAILURES
    values = {
        "state": sa.case((spent, State.FAILED.value), else_=State.WAITING.value),
        "failures": orders.c.failures + 1,
        "error": reason,
    }
    with db.write() as connection:
        return end_attempts(connection, held, values)


def fail(db: Database, held: Condition, reason: str) -> None:
    """Fail orders that would fail the same way again."""
    with db.write() as connection:
        end_attempts(connection, held, {"state": State.FAILED, "error": reason})


def sweep(db: Database) -> int:
    """Take back the orders whose leases ran out, and count them."""
    expired = sa.select(orders.c.id).where(IS_RUNNING, orders.c.lease_until < db.now)
    with db.read() as connection:
        if not connection.scalar(expired):  # the usual case needs no write lock
            return 0
    unlocked = expired.with_for_update(skip_locked=True).correlate(None)
    return record_failure(db, orders.c.id.in_(unlocked), "Its worker died or stopped answering")


def end_attempts(connection: sa.Connection, which: Condition, values: dict[str, object]) -> int:
    count = connection.execute(orders.update().where(which).values(values)).rowcount
    drop_dead_commits(connection)
    return count
