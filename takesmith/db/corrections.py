"""What a job needs to have its lines corrected, and which corrections those lines have."""

from collections.abc import Collection
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel

from takesmith.choices.corrections import Correction, locate
from takesmith.db.database import Database
from takesmith.db.orders import Request
from takesmith.db.scripts import read_decisions, script_of
from takesmith.db.tables import corrections, lines, origins
from takesmith.engine.settings import Settings
from takesmith.script.casting.parts import Parts


class Origin(BaseModel):
    """What a job was submitted with, and its lines no longer show."""

    cast: Parts = {}
    settings: Settings = Settings()  # those of a line that has none from its script or its cast
    uncorrected: dict[str, Request] = {}  # each corrected line as its script has it, by its id


def save_origin(db: Database, connection: sa.Connection, job_id: int, origin: Origin) -> None:
    values = {"body": origin.model_dump(mode="json", exclude_defaults=True)}
    insert = db.insert(origins).values(job_id=job_id, **values)
    connection.execute(insert.on_conflict_do_update(index_elements=["job_id"], set_=values))


def read_origin(connection: sa.Connection, job_id: int) -> Origin:
    body = connection.scalar(sa.select(origins.c.body).filter_by(job_id=job_id))
    return Origin.model_validate(body or {})


def job_corrections(connection: sa.Connection, job_id: int) -> dict[str, list[Correction]]:
    """The corrections of each of the job's lines, by its id. Some may be newer than the job."""
    if not (decided := read_decisions(connection, script_of(job_id)).corrections):
        return {}
    query = sa.select(*lines.c["name", "text", "chapter"]).filter_by(job_id=job_id)
    rows = connection.execute(query.order_by(lines.c.id)).all()
    original = read_origin(connection, job_id).uncorrected
    worded: list[Any] = [original[r.name].line if r.name in original else r for r in rows]
    return {rows[index].name: found for index, found in locate(decided.values(), worded).items()}


def mark_lapsed(connection: sa.Connection, script_id: int, keys: Collection[str]) -> list[str]:
    """Note which corrections have lost their lines. Returns the ids of the lines that are news."""
    news = []
    for row in connection.execute(corrections.select().filter_by(script_id=script_id)).all():
        if row.lapsed != (row.key in keys):
            change = corrections.update().filter_by(script_id=script_id, key=row.key)
            connection.execute(change.values(lapsed=not row.lapsed))
            news += [] if row.lapsed else [row.line_name]
    return news
