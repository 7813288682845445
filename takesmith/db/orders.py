"""Writing orders to their tables, and reading them back as the engine's types."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any

import sqlalchemy as sa

from takesmith.db import tables
from takesmith.db.clips import read_clip
from takesmith.db.database import Database
from takesmith.db.tables import State, jobs, lines, orders
from takesmith.engine import catalog
from takesmith.engine.line import Line
from takesmith.engine.order import Order
from takesmith.engine.settings import Settings

LINE_FIELDS = ("text", "direction", "speaker", "case", "pronunciations", "cue_start_s", "cue_end_s")
STORED_ORDERS = sa.select(
    orders,
    *jobs.c["owner", "live", "reuse"],
    *lines.c["name", *LINE_FIELDS],
    *tables.settings.c["phase", "setting", "voice", "language", "body"],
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

    order: Order
    take_key: str | None
    phase: str | None = None
    setting: str | None = None
    error: str | None = None
    retake_of: str | None = None
    ships: bool = True


@dataclass(frozen=True)
class StoredOrder:
    """An order as it stood when it was read, with its line and what it needs from its job."""

    id: int
    job_id: int
    line_id: int
    line: Line
    body: dict[str, Any]  # the resolved settings
    voice: str | None
    phase: str | None
    setting: str | None
    model: str
    loadout: str
    rank: int
    attempt: int
    failures: int
    take_key: str
    take_id: int | None
    retake_of: str | None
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
    own = [field.name for field in fields(StoredOrder) if field.name != "line"]
    for row in connection.execute(query).mappings():
        line = Line(
            id=row["name"], **{key: row[key] for key in (*LINE_FIELDS, "voice", "language")}
        )
        yield StoredOrder(line=line, **{name: row[name] for name in own})


def to_order(db: Database, stored: StoredOrder) -> Order:
    """Raises NotFoundError if its clip has been deleted."""
    return Order(stored.line, Settings(**stored.body), read_clip(db, stored.voice, stored.owner))


def job_orders(db: Database, job_id: int) -> Iterator[StoredOrder]:
    """The job's orders, streamed in script order."""
    query = STORED_ORDERS.where(orders.c.job_id == job_id).order_by(orders.c.line_id, orders.c.id)
    with db.read() as connection:
        yield from read_orders(connection, query.execution_options(yield_per=1000))


def insert_orders(
    connection: sa.Connection, job_id: int, plan: Sequence[Planned], priority: int
) -> None:
    """Add orders for lines that the job already has."""
    names = sa.select(lines.c.name, lines.c.id).where(lines.c.job_id == job_id)
    line_ids = dict(connection.execute(names).all())
    shared: dict[tuple, dict[str, Any]] = {}
    rows = []
    for planned in plan:
        line, settings = planned.order.line, planned.order.settings
        key = (
            planned.phase,
            planned.setting,
            line.voice,
            line.language,
            settings.model_dump_json(),
        )
        if key not in shared:
            shared[key] = insert_settings(connection, job_id, planned)
        own = {name: getattr(planned, name) for name in ("take_key", "error", "retake_of", "ships")}
        state = State.UNSERVABLE if planned.error else State.WAITING
        rows.append({"line_id": line_ids[line.id], "state": state, **own, **shared[key]})
    fresh = {"job_id": job_id, "rank": -priority, "attempt": 0, "failures": 0, "reused": False}
    connection.execute(orders.insert().values(fresh), rows)


def insert_settings(connection: sa.Connection, job_id: int, planned: Planned) -> dict[str, Any]:
    """Store the settings, and return the columns that orders take from them."""
    line, settings = planned.order.line, planned.order.settings
    listed = ("model", "n", "beam", "chunk_ms", "seed")
    row = {name: getattr(settings, name) for name in listed} | {
        "method": settings.method or "",  # an order that cannot be served is not resolved
        "job_id": job_id,
        "phase": planned.phase,
        "setting": planned.setting,
        "voice": line.voice or settings.voice,
        "language": line.language,
        "body": settings.model_dump(mode="json"),
    }
    settings_id = connection.scalar(tables.settings.insert().returning(tables.settings.c.id), row)
    return {
        "settings_id": settings_id,
        "model": settings.model,
        "loadout": "" if planned.error else loadout(settings),
    }


def loadout(settings: Settings) -> str:
    """A short name for the set of models that these settings need loaded."""
    identity = catalog.MODELS[settings.model].identity(settings)
    return digest([settings.model, settings.model_dir, identity, catalog.versions(settings)])[:16]


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()
