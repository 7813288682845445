"""Listing a job's corrections, for a person to carry into the script's file."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from takesmith.db.corrections import read_origin
from takesmith.db.database import Database
from takesmith.db.tables import lines

COLUMNS = ("line", "chapter", "start_s", "field", "replaces", "value", "text", "follows")
FOLLOWED_CHARS = 60


def corrections(db: Database, job_id: int) -> Iterator[dict[str, Any]]:
    """Those that the job was made with, in script order.

    A book's file has no ids, so each row has the line's text there, and how the one before it ends.
    """
    query = sa.select(lines.c.name, lines.c.text).filter_by(job_id=job_id).order_by(lines.c.id)
    with db.read() as connection:
        origin = read_origin(connection, job_id)
        rows = connection.execute(query).all() if origin.applied else []
    before = None
    for name, text in rows:
        request = origin.uncorrected.get(name)
        text = origin.templates.get(name, request.line.text if request else text)
        if request:
            line = request.line
            for field, value in origin.applied[name].items():
                yield {
                    "line": name,
                    "chapter": line.chapter,
                    "start_s": line.cue_start_s,
                    "field": field,
                    "replaces": text if field == "text" else origin.written(line, field),
                    "value": value,
                    "text": text,
                    "follows": before and _ending(before),
                }
        before = text


def _ending(text: str) -> str:
    """Its last words, which can be searched for."""
    end = text[-FOLLOWED_CHARS:]
    return end if end == text else end.split(" ", 1)[-1]
