"""Freeing what a job holds, without harming the jobs that reuse its takes."""

from collections.abc import Iterator, Sequence

import sqlalchemy as sa

from takesmith.db.database import Database
from takesmith.db.jobs import UNFINISHED, move
from takesmith.db.tables import State, audio, candidates, jobs, orders, steps, takes
from takesmith.errors import InputError

BATCH = 1000  # a statement can bind only so many ids


def own_takes(job_id: int) -> sa.Select:
    """The ids of the takes that no other job uses."""
    other = orders.alias()
    shared = sa.exists().where(other.c.take_id == takes.c.id, other.c.job_id != job_id)
    return sa.select(takes.c.id).where(is_used_by(job_id), ~shared)


def audio_held(db: Database, job_id: int) -> tuple[int, int]:
    """How many takes, and how many bytes of audio, deleting the job would free."""
    size = sa.func.coalesce(sa.func.sum(sa.func.length(audio.c.flac)), 0)
    query = sa.select(sa.func.count(), size).where(audio.c.take_id.in_(own_takes(job_id)))
    with db.read() as connection:
        count, size_bytes = connection.execute(query).one()
    return count, size_bytes


def drop_audio(db: Database, job_id: int) -> None:
    """Drop the audio and traces of the job's own takes. Their scores stay."""
    with db.write() as connection:
        lock_takes(connection, job_id)
        own = connection.scalars(own_takes(job_id).where(takes.c.take_key.is_not(None))).all()
        for batch in batches(own):
            connection.execute(takes.update().where(takes.c.id.in_(batch)).values(take_key=None))
            for table in (audio, steps, candidates):
                connection.execute(table.delete().where(table.c.take_id.in_(batch)))


def delete_job(db: Database, job_id: int) -> None:
    """Delete the job and its own takes, unless it is a benchmark's baseline."""
    try:
        with db.write() as connection:
            move(connection, job_id, UNFINISHED, state=State.CANCELLED)  # no take may arrive now
            lock_takes(connection, job_id)
            own = connection.scalars(own_takes(job_id)).all()
            connection.execute(jobs.delete().where(jobs.c.id == job_id))
            for batch in batches(own):
                connection.execute(takes.delete().where(takes.c.id.in_(batch)))
    except sa.exc.IntegrityError as error:
        raise InputError(f"Job {job_id} is a benchmark's baseline; unpin it first") from error


def lock_takes(connection: sa.Connection, job_id: int) -> None:
    """Let no other job start or stop using these takes until the transaction ends."""
    query = sa.select(takes.c.id).where(is_used_by(job_id)).order_by(takes.c.id)
    connection.execute(query.with_for_update(of=takes)).close()


def is_used_by(job_id: int) -> sa.ColumnElement[bool]:
    return takes.c.id.in_(sa.select(orders.c.take_id).where(orders.c.job_id == job_id))


def batches(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    return (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))
