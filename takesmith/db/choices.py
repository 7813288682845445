"""Recording decisions about lines, and keeping every job of their script in step with them.

The decisions are the truth. `orders.ships` repeats their result, so that reading it is quick.
Every change here needs the script's lock.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import fields, replace
from itertools import groupby
from operator import attrgetter
from typing import Any

import sqlalchemy as sa

from takesmith.choices.asked import Asked
from takesmith.choices.decisions import Decision, Kind, Merits, applicable, outcome
from takesmith.db.database import Database
from takesmith.db.jobs import UNFINISHED
from takesmith.db.orders import STORED_ORDERS, Planned, StoredOrder, insert_orders, read_orders
from takesmith.db.results import AUDIO_S, OVERRUN, mark_flagged
from takesmith.db.tables import State, decisions, jobs, lines, orders, takes
from takesmith.engine.settings import Settings

HAS_AUDIO = takes.c.take_key.is_not(None)


def read_decisions(
    connection: sa.Connection, script_id: int, line_key: str | None = None
) -> dict[str, list[Decision]]:
    """The decisions about each of the script's lines, or about one, oldest first."""
    query = sa.select(*(decisions.c[field.name] for field in fields(Decision)))
    query = query.filter_by(script_id=script_id).order_by(decisions.c.id)
    by_line = defaultdict(list)
    for row in connection.execute(query.filter_by(line_key=line_key) if line_key else query):
        values: dict[str, Any] = {
            **row._asdict(),
            "kind": Kind(row.kind),
            "asked": Asked(**row.asked),
        }
        by_line[row.line_key].append(Decision(**values))
    return dict(by_line)


def playable_takes(connection: sa.Connection, script_id: int) -> dict[int, str]:
    """The keys of the decided takes that still have audio. The lock keeps it in place."""
    decided = sa.select(decisions.c.take_id).filter_by(script_id=script_id)
    query = sa.select(takes.c.id, takes.c.take_key).where(takes.c.id.in_(decided), HAS_AUDIO)
    return dict(connection.execute(query.with_for_update(read=True, of=takes)).all())


def unfinished_decisions(connection: sa.Connection, script_id: int) -> set[int]:
    """The ids of the decisions for which an order is waiting or running."""
    query = sa.select(decisions.c.id).join(orders, orders.c.decision_id == decisions.c.id)
    where = decisions.c.script_id == script_id, orders.c.state.in_(UNFINISHED)
    return set(connection.scalars(query.where(*where)))


def has_audio(connection: sa.Connection, take_id: int | None) -> bool:
    return bool(connection.scalar(sa.select(takes.c.id).where(takes.c.id == take_id, HAS_AUDIO)))


def replaced_choices(db: Database, job_id: int) -> list[str]:
    """The ids of the lines whose chosen take was deleted, and came out differently when remade."""
    query = (
        sa.select(lines.c.name)
        .select_from(orders.join(lines).join(decisions))
        .where(orders.c.job_id == job_id, orders.c.ships, decisions.c.kind == Kind.REPLACED)
    )
    with db.read() as connection:
        return list(connection.scalars(query.order_by(lines.c.id)))


def record(
    db: Database,
    connection: sa.Connection,
    kind: Kind,
    order: StoredOrder,
    answers: int | None = None,
) -> int:
    """Add a decision about the order's line, settings and take, and return its id."""
    row: dict[str, Any] = {
        name: getattr(order, name) for name in ("script_id", "line_key", "body", "take_id")
    }
    insert = decisions.insert().values(
        **row,
        kind=kind,
        line_name=order.name,
        asked=vars(order.asked),
        answers=answers,
        pcm_sha256=sa.select(takes.c.pcm_sha256).filter_by(id=order.take_id).scalar_subquery(),
        created_at=db.now,
    )
    return connection.execute(insert.returning(decisions.c.id)).scalar_one()


def copy_decisions(connection: sa.Connection, script_id: int, old_key: str, new_key: str) -> None:
    """Repeat for another line the decisions that name a take."""
    query = sa.select(decisions).filter_by(script_id=script_id, line_key=old_key)
    for row in connection.execute(query.order_by(decisions.c.id)).mappings().all():
        if row["kind"] != Kind.RETAKE:
            copied = {name: value for name, value in row.items() if name != "id"}
            connection.execute(decisions.insert(), copied | {"line_key": new_key})


def ship(connection: sa.Connection, chosen: StoredOrder, decision_id: int) -> None:
    """Make the order's take ship in every job that has the same line with the same settings."""
    query = STORED_ORDERS.where(
        lines.c.key == chosen.line_key, jobs.c.script_id == chosen.script_id
    )
    found = list(read_orders(connection, query.order_by(orders.c.line_id, orders.c.id)))
    for _, group in groupby(found, attrgetter("line_id")):
        rivals = list(group)
        if any(rival.asked.agrees_with(chosen.asked) for rival in rivals):
            ship_among(connection, rivals, chosen, decision_id)


def ship_among(
    connection: sa.Connection, rivals: list[StoredOrder], chosen: StoredOrder, decision_id: int
) -> None:
    """`rivals` are the orders of one job's line. The take is added to them if they lack it."""
    first = rivals[0]
    of_line = orders.update().where(orders.c.line_id == first.line_id)
    connection.execute(of_line.where(orders.c.ships).values(ships=False))
    if same := next((rival for rival in rivals if rival.take_id == chosen.take_id), None):
        shipping = {"ships": True, "freed": False, "decision_id": decision_id}
        connection.execute(of_line.where(orders.c.id == same.id).values(shipping))
        return
    planned = Planned(
        chosen.line.model_copy(update={"id": first.name}),
        Settings(**chosen.body),
        first.asked,
        chosen.take_key,
        take_id=chosen.take_id,
        decision_id=decision_id,
    )
    insert_orders(connection, first.job_id, [planned], {first.name: first.line_id}, -first.rank)
    mark_flagged(connection, orders.c.line_id == first.line_id)


def settle(db: Database, connection: sa.Connection, claim: StoredOrder, take_id: int) -> None:
    """Record what becomes of the take that a retake, or the remaking of a choice, has given."""
    share_take(connection, claim.decision_id, take_id)
    history = read_decisions(connection, claim.script_id, claim.line_key)[claim.line_key]
    cause = next(decision for decision in history if decision.id == claim.decision_id)
    sha256 = connection.execute(sa.select(takes.c.pcm_sha256).filter_by(id=take_id)).scalar_one()
    [new] = merits(connection, orders.c.id == claim.id)
    shipping = merits(connection, orders.c.line_id == claim.line_id, orders.c.ships, HAS_AUDIO)
    kind = outcome(cause, applicable(history, claim.asked), sha256, new, next(iter(shipping), None))
    if kind:
        finished = replace(claim, take_id=take_id)
        decision_id = record(db, connection, kind, finished, answers=cause.id)
        if kind != Kind.REJECTED:
            ship(connection, finished, decision_id)


def share_take(connection: sa.Connection, decision_id: int | None, take_id: int) -> None:
    """Other jobs of the script may hold an order for the same decision. They need not render it."""
    same = orders.c.decision_id == decision_id
    idle = orders.c.state.in_([State.WAITING, State.FAILED, State.CANCELLED])
    done = {"state": State.DONE, "take_id": take_id, "reused": True, "error": None}
    connection.execute(orders.update().where(same, idle).values(done))
    mark_flagged(connection, same)


def merits(connection: sa.Connection, *where: sa.ColumnElement[bool]) -> Iterable[Merits]:
    query = sa.select(takes.c.word_errors, AUDIO_S, OVERRUN).where(*where)
    return [
        Merits(*row)
        for row in connection.execute(query.select_from(orders.join(lines).join(takes)))
    ]
