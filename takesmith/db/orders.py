"""Writing orders to their tables, and reading them back as the engine's types."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import sqlalchemy as sa

from takesmith.choices.asked import Asked
from takesmith.db import tables
from takesmith.db.clips import read_clip
from takesmith.db.database import Database
from takesmith.db.jobs import NotFoundError, has_id
from takesmith.db.results import SHIPS
from takesmith.db.tables import State, jobs, lines, orders
from takesmith.db.takes import read_earlier
from takesmith.engine.line import Line
from takesmith.engine.order import Order
from takesmith.engine.settings import Settings
from takesmith.errors import InputError
from takesmith.phrases import some

BATCH = 1000  # a statement can bind only so many values
WITH_SETTINGS = {"voice", "language", "model", "options"}  # where these go, once they are resolved
LINE_FIELDS = [name for name in Line.model_fields if name not in ("id", *WITH_SETTINGS)]
UNTRIED = {"attempt": 0, "failures": 0, "flagged": False, "freed": False}  # of a new order
STORED_ORDERS = sa.select(
    orders,
    *jobs.c["script_id", "owner", "live", "reuse"],
    *lines.c["name", *LINE_FIELDS],
    lines.c.key.label("line_key"),
    lines.c.setup_id,
    SHIPS.label("ships"),
    *tables.settings.c["phase", "setting", "voice", "language", "body", "asked"],
).select_from(
    orders.join(lines).join(tables.settings).join(jobs, jobs.c.id == orders.c.job_id),
)


@dataclass(frozen=True)
class Request:
    """One order to place. Requests whose lines share an id must share the line."""

    line: Line
    settings: Settings
    phase: str | None = None
    setting: str | None = None  # a suite's name for the settings


@dataclass(frozen=True)
class Planned:
    """An order that is ready to be stored, or the reason why it cannot be served."""

    line: Line
    settings: Settings
    asked: Asked
    take_key: str | None
    model_set: str = ""
    phase: str | None = None
    setting: str | None = None
    error: str | None = None
    take_id: int | None = None  # a take that exists already, which leaves nothing to render
    own: bool = True  # see the table, as for the next
    retake: int | None = None


@dataclass(frozen=True)
class StoredOrder:
    """An order as it stood when it was read, with its line and what it needs from its job."""

    id: int
    job_id: int
    line_id: int
    line: Line
    script_id: int
    line_key: str
    setup_id: int | None
    asked: Asked
    body: dict[str, Any]  # the resolved settings
    voice: str | None
    phase: str | None
    setting: str | None
    model: str
    model_set: str
    rank: int
    attempt: int
    failures: int
    take_key: str
    take_id: int | None
    error: str | None
    own: bool
    retake: int | None
    ships: bool
    owner: int | None
    live: bool
    reuse: bool

    @property
    def name(self) -> str:
        """The line's id in its script."""
        return self.line.id


def read_orders(connection: sa.Connection, query: sa.Select) -> Iterator[StoredOrder]:
    """Run a query that is built on STORED_ORDERS."""
    plain = [field.name for field in fields(StoredOrder) if field.name not in ("line", "asked")]
    asked: dict[int, Asked] = {}  # orders share the object, as they share the row
    for row in connection.execute(query).mappings():
        line = Line(
            id=row["name"], **{key: row[key] for key in (*LINE_FIELDS, "voice", "language")}
        )
        yield StoredOrder(
            line=line,
            asked=asked.setdefault(row["settings_id"], Asked(**row["asked"])),
            **{name: row[name] for name in plain},
        )


def to_order(db: Database, stored: StoredOrder) -> Order:
    """Raises NotFoundError if its clip has been deleted."""
    settings, owner = Settings(**stored.body), stored.owner
    takes = {plan.take for plan in settings.sentences if plan.take}
    earlier = {id_: take for id_ in takes if (take := read_earlier(db, id_, owner))}
    new = (
        plan
        for plan in settings.sentences
        if not (plan.take in earlier and earlier[plan.take].find(plan.wording, plan.checksum))
    )
    voices = {voice for plan in new if isinstance(voice := (plan.how or {}).get("voice"), str)}
    clips = {voice: read_clip(db, voice, owner) for voice in voices}
    clip = read_clip(db, stored.voice, owner)
    return Order(stored.line, settings, clip, earlier=earlier, clips=clips)


def job_orders(db: Database, job_id: int) -> Generator[StoredOrder, None, None]:
    """The job's orders, streamed in script order."""
    query = STORED_ORDERS.where(orders.c.job_id == job_id).order_by(orders.c.line_id, orders.c.id)
    with db.read() as connection:
        yield from read_orders(connection, query.execution_options(yield_per=1000))


def line_orders(
    connection: sa.Connection, job_id: int, names: Sequence[str]
) -> dict[str, list[StoredOrder]]:
    """The orders of each of these lines, oldest first."""
    found = defaultdict(list)
    for start in range(0, len(names), BATCH):
        named = lines.c.job_id == job_id, lines.c.name.in_(names[start : start + BATCH])
        for order in read_orders(connection, STORED_ORDERS.where(*named).order_by(orders.c.id)):
            found[order.name].append(order)
    if missing := [name for name in names if name not in found]:
        known = sa.select(lines.c.name).filter_by(job_id=job_id).order_by(lines.c.id)
        raise missing_lines_error(job_id, missing, connection.scalars(known))
    return dict(found)


def missing_lines_error(job_id: int, missing: Sequence[str], known: Iterable[str]) -> NotFoundError:
    """A paragraph with quotations has become several lines, whose ids begin with its own."""
    wanted = set(missing)
    parts = [name for name in known if name.rpartition("-")[0] in wanted]
    hint = f". Did you mean {' or '.join(some(parts))}?" if parts else ""
    return NotFoundError(f"Job {job_id} has no line {', '.join(missing)}{hint}")


def shipping_order(connection: sa.Connection, job_id: int, name: str) -> StoredOrder:
    return next(order for order in line_orders(connection, job_id, [name])[name] if order.ships)


def take_orders(connection: sa.Connection, job_id: int, take_id: int) -> Iterator[StoredOrder]:
    where = orders.c.job_id == job_id, has_id(orders.c.take_id, take_id)
    return read_orders(connection, STORED_ORDERS.where(*where))


def line_row(line: Line) -> dict[str, Any]:
    row = vars(line)
    if any("\0" in value for value in row.values() if isinstance(value, str)):
        raise InputError(f"Line {line.id!r} holds a NUL character")  # PostgreSQL cannot store it
    return {"name": line.id} | {name: row[name] for name in LINE_FIELDS}


def insert_orders(
    connection: sa.Connection,
    job_id: int,
    plan: Sequence[Planned],
    line_ids: Mapping[str, int],
    priority: int,
) -> None:
    """Add orders for lines that the job already has."""
    if not plan:
        return
    settings_ids: dict[tuple, int] = {}
    copied = ("take_key", "model_set", "error", "take_id", "own", "retake")
    rows = []
    for planned in plan:
        line, settings = planned.line, planned.settings
        labels = (planned.phase, planned.setting, line.voice, line.language, id(planned.asked))
        if (key := (*labels, settings.model_dump_json())) not in settings_ids:
            settings_ids[key] = insert_settings(connection, job_id, planned)
        state = State.DONE if planned.take_id else State.WAITING
        rows.append(
            {name: getattr(planned, name) for name in copied}
            | {
                "line_id": line_ids[line.id],
                "settings_id": settings_ids[key],
                "model": settings.model,
                "state": State.UNSERVABLE if planned.error else state,
                "reused": bool(planned.take_id),
            }
        )
    connection.execute(orders.insert().values(job_id=job_id, rank=-priority, **UNTRIED), rows)


def add_orders(connection: sa.Connection, added: Iterable[tuple[StoredOrder, Planned]]) -> None:
    """Add each planned order to the line and the job of the stored one."""
    by_job = defaultdict(list)
    for beside, planned in added:
        by_job[beside.job_id].append((beside, planned))
    for job_id, pairs in by_job.items():
        priority = connection.execute(sa.select(jobs.c.priority).filter_by(id=job_id)).scalar_one()
        line_ids = {beside.name: beside.line_id for beside, _ in pairs}
        insert_orders(connection, job_id, [planned for _, planned in pairs], line_ids, priority)


def insert_settings(connection: sa.Connection, job_id: int, planned: Planned) -> int:
    line, settings = planned.line, planned.settings
    listed = ("model", "n", "chunk_ms", "seed")
    row = {name: getattr(settings, name) for name in listed} | {
        "method": settings.method or "",  # an order that cannot be served is not resolved
        "beam": settings.survivors,
        "job_id": job_id,
        "phase": planned.phase,
        "setting": planned.setting,
        "voice": line.voice or settings.voice,
        "language": line.language,
        "body": settings.model_dump(mode="json"),
        "asked": vars(planned.asked),
    }
    insert = tables.settings.insert().returning(tables.settings.c.id)
    return connection.execute(insert, row).scalar_one()


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()
