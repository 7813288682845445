"""Reading a job as a listener goes through it: line by line, each with its takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Annotated

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field

from takesmith.db.choices import chosen_lines
from takesmith.db.database import Database
from takesmith.db.results import COLUMNS, SHIPS, TO_CHECK, Row
from takesmith.db.tables import choices, jobs, lines, orders, settings, takes

SHOWN = (
    "line speaker chapter text direction take_direction language model settings order state error "
    "approved take ships reused has_audio audio_s room_s flags hypothesis word_errors wer style "
    "reward device sample_rate word_times mismatches flaws sentences"
)
DOUBTED = (
    "line text language take audio_s flags hypothesis sample_rate word_times mismatches flaws "
    "sentences"
)


# Text to look up, such as an id or a speaker. PostgreSQL would raise on a NUL.
Label = Annotated[str, Field(min_length=1, max_length=1000, pattern=r"^[^\x00]+$")]


class LineFilter(BaseModel):
    """A line passes if it meets every condition that is given."""

    model_config = ConfigDict(extra="forbid")

    flagged: bool | None = Field(None, description="It ships a flagged take, and is not approved.")
    approved: bool | None = None
    speaker: Label | None = None
    chapter: Label | None = None
    search: str = Field("", max_length=200, description="Part of its text or id, in any case.")


@dataclass(frozen=True)
class Overview:
    flagged: int  # lines that ship a flagged take, and are not approved
    approved: int
    speakers: list[str]  # in order of appearance
    chapters: list[str]


@dataclass(frozen=True)
class Version:
    job: int
    created_at: float


def versions(db: Database, job_id: int) -> list[Version]:
    """The jobs that the job's current version has replaced, oldest first, and then that one."""
    current_id = sa.func.coalesce(jobs.c.newer_id, jobs.c.id)
    with db.read() as connection:
        current = connection.scalar(sa.select(current_id).where(jobs.c.id == job_id))
        query = sa.select(jobs.c.id, jobs.c.created_at).where(current_id == current)
        return [Version(*row) for row in connection.execute(query.order_by(jobs.c.id))]


def flagged_ids(job_id: int) -> sa.Select:
    query = sa.select(orders.c.line_id).select_from(orders.join(lines).join(takes))
    return query.where(orders.c.job_id == job_id, TO_CHECK)


def approved_ids(job_id: int) -> sa.Select:
    query = (
        chosen_lines(job_id, lines.c.id).join(orders).join(takes, takes.c.id == orders.c.take_id)
    )
    return query.where(choices.c.approved_sha256 == takes.c.pcm_sha256, SHIPS)


def overview(db: Database, job_id: int) -> Overview:
    with db.read() as connection:
        flagged, approved = (
            len(set(connection.scalars(ids(job_id)))) for ids in (flagged_ids, approved_ids)
        )
        labels = sa.select(lines.c.speaker, lines.c.chapter).filter_by(job_id=job_id)
        labels = labels.group_by(lines.c.speaker, lines.c.chapter)
        pairs = connection.execute(labels.order_by(sa.func.min(lines.c.id))).all()
    speakers, chapters = ([*filter(None, dict.fromkeys(row[i] for row in pairs))] for i in (0, 1))
    return Overview(flagged, approved, speakers, chapters)


def has_cues(db: Database, job_id: int) -> bool:
    timed = sa.exists().where(lines.c.job_id == job_id, lines.c.cue_end_s.is_not(None))
    with db.read() as connection:
        return bool(connection.scalar(sa.select(timed)))


def find_lines(db: Database, job_id: int, wanted: LineFilter) -> list[str]:
    """The ids of the lines that pass, in script order."""
    query = sa.select(lines.c.name).filter_by(job_id=job_id).order_by(lines.c.id)
    for is_wanted, ids in ((wanted.flagged, flagged_ids), (wanted.approved, approved_ids)):
        if is_wanted is not None:
            is_among = lines.c.id.in_(ids(job_id).correlate(None))
            query = query.where(is_among if is_wanted else ~is_among)
    for column, value in ((lines.c.speaker, wanted.speaker), (lines.c.chapter, wanted.chapter)):
        if value is not None:
            query = query.where(column == value)
    with db.read() as connection:
        if not wanted.search:
            return list(connection.scalars(query).all())
        # SQLite ignores case in ASCII alone, so the search is done here.
        sought, rows = _folded(wanted.search), connection.execute(query.add_columns(lines.c.text))
        return [name for name, text in rows if sought in _folded(f"{name}\n{text}")]


def _folded(text: str) -> str:
    return text.casefold().replace("’", "'")


def line_rows(db: Database, job_id: int, names: Sequence[str]) -> list[list[Row]]:
    """For each of these lines, in script order, a row for each of its orders."""
    columns = [COLUMNS[name].label(name) for name in SHOWN.split()]
    named = sa.select(lines.c.id).where(lines.c.job_id == job_id, lines.c.name.in_(names))
    query = (
        sa.select(*columns, lines.c.pronunciations, orders.c.freed, orders.c.flagged)
        .select_from(orders.join(lines).join(settings).outerjoin(takes))
        .where(orders.c.line_id.in_(named.correlate(None)))
        .order_by(orders.c.line_id, orders.c.id)
    )
    with db.read() as connection:
        rows = [dict(row) for row in connection.execute(query).mappings()]
    return [list(group) for _, group in groupby(rows, lambda row: row["line"])]


def doubted_rows(connection: sa.Connection, job_id: int, *which: sa.ColumnElement) -> list[Row]:
    """What it takes to find the doubtful places of these orders, in script order."""
    columns = [COLUMNS[name].label(name) for name in DOUBTED.split()]
    query = (
        sa.select(*columns, lines.c.pronunciations)
        .select_from(orders.join(lines).join(settings).join(takes))
        .where(orders.c.job_id == job_id, *which)
    )
    return [dict(row) for row in connection.execute(query.order_by(orders.c.line_id)).mappings()]


def line_keys(db: Database, job_id: int) -> dict[str, str]:
    """The id of each of the job's lines by its key, in script order."""
    query = sa.select(lines.c.key, lines.c.name).filter_by(job_id=job_id).order_by(lines.c.id)
    with db.read() as connection:
        return dict(connection.execute(query).all())


def line_texts(db: Database, job_id: int) -> Sequence[str]:
    with db.read() as connection:
        return connection.scalars(sa.select(lines.c.text).filter_by(job_id=job_id)).all()
