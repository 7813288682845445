"""Turning lines and settings into a job of orders."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import sqlalchemy as sa

from takesmith.actions.choices import with_retakes
from takesmith.db import tables
from takesmith.db.clips import read_clip
from takesmith.db.database import Database
from takesmith.db.jobs import check_priority, get_job, retry, set_priority
from takesmith.db.orders import Planned, Request, digest, insert_orders
from takesmith.db.reuse import reuse_takes
from takesmith.db.tables import jobs, orders
from takesmith.engine import catalog
from takesmith.engine.line import Line
from takesmith.engine.order import Order
from takesmith.errors import InputError


class ConflictError(InputError):
    """The idempotency key was used before, for other lines or settings."""


@dataclass(frozen=True)
class Submission:
    requests: Sequence[Request]  # rendered in this order
    name: str = ""  # a job inherits the retakes of earlier jobs of the same name
    owner: int | None = None
    idempotency_key: str | None = None
    priority: int = 0  # higher goes first
    live: bool = False
    reuse: bool = True
    keep_unservable: bool = False  # record such orders instead of refusing the job
    resume: bool = False  # return the latest job of this name if it has the same orders


@dataclass(frozen=True)
class Submitted:
    job_id: int
    warnings: Sequence[str] = ()  # to show to the user, such as the choices that lapsed


def submit(
    db: Database, submission: Submission, also: Callable[[sa.Connection, int], None] | None = None
) -> Submitted:
    """Enqueue everything or, on an error, nothing.

    `also` is called with a new job's id, inside the transaction that makes it.
    """
    job_id = place(db, submission, also)
    if submission.resume:
        retry(db, job_id)
        if submission.priority not in (0, get_job(db, job_id).priority):
            set_priority(db, job_id, submission.priority)
    return Submitted(job_id)


def place(
    db: Database, submission: Submission, also: Callable[[sa.Connection, int], None] | None = None
) -> int:
    """Enqueue everything or, on an error, nothing. Returns the job's id.

    `also` is called with a new job's id, inside the transaction that makes it.
    """
    check_priority(submission.priority)
    clips = cache(partial(read_clip, db, owner=submission.owner))
    plan = list(make_plan(submission.requests, clips, submission.keep_unservable))
    lines = line_rows(submission.requests)
    fingerprint = digest([lines, [(p.order.line.id, p.phase, p.take_key) for p in plan]])
    if submission.reuse and submission.name:
        plan = with_retakes(db, plan, submission.name, submission.owner)
    with db.write() as connection:
        job_id = same_job(connection, submission, fingerprint) if submission.resume else None
        if job_id and has_retakes(connection, job_id, plan):
            return job_id
        job_id = insert_job(db, connection, submission, fingerprint)
        if job_id is None:
            return replayed_job(connection, submission, fingerprint)
        if also:
            also(connection, job_id)
        connection.execute(tables.lines.insert().values(job_id=job_id), lines)
        insert_orders(connection, job_id, plan, submission.priority)
        if submission.reuse:
            reuse_takes(connection, job_id, submission.owner)
    return job_id


def make_plan(
    requests: Sequence[Request],
    clips: Callable[[str | None], bytes | None],
    keep_unservable: bool = False,
) -> Iterator[Planned]:
    """Resolve each request. `clips` gives the audio file that a voice stands for, if any."""
    if not requests:
        raise InputError("There are no lines to render")
    for request in requests:
        line, settings = request.line, request.settings
        labels = (request.phase, request.setting)
        try:
            order = catalog.resolve(line, settings, clips(line.voice or settings.voice))
            yield Planned(order, catalog.take_key(order), *labels)
        except InputError as error:
            if not keep_unservable:
                raise InputError(f"Line {line.id}: {error}") from error
            yield Planned(Order(line, settings), None, *labels, error=str(error))


def line_rows(requests: Sequence[Request]) -> list[dict[str, Any]]:
    by_id: dict[str, Line] = {}
    for request in requests:
        if by_id.setdefault(request.line.id, request.line) != request.line:
            raise InputError(f"Two different lines have the id {request.line.id}")
    return [line_row(line) for line in by_id.values()]


def line_row(line: Line) -> dict[str, Any]:
    row = line.model_dump()
    if any("\0" in value for value in row.values() if isinstance(value, str)):
        raise InputError(f"Line {line.id!r} holds a NUL character")  # PostgreSQL cannot store it
    del row["voice"], row["language"]  # once resolved, they are stored with the settings
    return {"name": row.pop("id"), **row}


def same_job(connection: sa.Connection, submission: Submission, fingerprint: str) -> int | None:
    """The latest job of this name, if it has the same orders and still has its audio."""
    latest = connection.execute(
        sa.select(jobs.c.id, jobs.c.fingerprint)
        .where(jobs.c.name == submission.name, jobs.c.owner == submission.owner)
        .order_by(jobs.c.id.desc())
        .limit(1)
    ).first()
    if not latest or latest.fingerprint != fingerprint:
        return None
    dropped = sa.select(orders.c.id).join(tables.takes).where(tables.takes.c.take_key.is_(None))
    return None if connection.scalar(dropped.where(orders.c.job_id == latest.id)) else latest.id


def has_retakes(connection: sa.Connection, job_id: int, plan: Sequence[Planned]) -> bool:
    """False if an older job of the script was retaken after this one was placed."""
    retakes = sa.select(orders.c.take_key).where(orders.c.job_id == job_id, orders.c.retake_of > "")
    return {p.take_key for p in plan if p.retake_of} <= set(connection.scalars(retakes))


def insert_job(
    db: Database, connection: sa.Connection, submission: Submission, fingerprint: str
) -> int | None:
    """None if the idempotency key is taken."""
    given = ("name", "owner", "idempotency_key", "priority", "live", "reuse")
    row = {name: getattr(submission, name) for name in given}
    insert = db.insert(jobs).values(**row, fingerprint=fingerprint, created_at=db.now)
    return connection.scalar(insert.on_conflict_do_nothing().returning(jobs.c.id))


def replayed_job(connection: sa.Connection, submission: Submission, fingerprint: str) -> int:
    earlier = connection.execute(
        sa.select(jobs.c.id, jobs.c.fingerprint).where(
            jobs.c.owner == submission.owner, jobs.c.idempotency_key == submission.idempotency_key
        )
    ).one()
    if earlier.fingerprint != fingerprint:
        raise ConflictError(f"This idempotency key was used for job {earlier.id}, which differs")
    return earlier.id
