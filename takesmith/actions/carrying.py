"""Listing a job's corrections, for a person to carry into the script's file."""

from collections.abc import Iterator
from typing import Any

from takesmith.db.corrections import job_standing
from takesmith.db.database import Database

COLUMNS = ("line", "chapter", "start_s", "field", "replaces", "value", "text", "follows")
FOLLOWED_CHARS = 60


def corrections(db: Database, job_id: int) -> Iterator[dict[str, Any]]:
    """Those in force, in script order.

    A book's file has no ids, so each row has the line's text there, and how the one before it ends.
    """
    with db.read() as connection:
        standing, lines = job_standing(connection, job_id)
    for before, line in zip([None, *lines], lines, strict=False):
        for correction in standing.in_force.get(line.id, []):
            yield correction.model_dump(include={"field", "replaces", "value"}) | {
                "line": line.id,
                "chapter": line.chapter,
                "start_s": line.cue_start_s,
                "text": line.text,
                "follows": before and _ending(before.text),
            }


def _ending(text: str) -> str:
    """Its last words, which can be searched for."""
    end = text[-FOLLOWED_CHARS:]
    return end if end == text else end.split(" ", 1)[-1]
