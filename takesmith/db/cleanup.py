"""Freeing what a job holds, without harming the jobs that share its takes.

The work is done in small transactions, so that it needs little free space, keeps no worker
waiting for long, and can be interrupted and run again.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import sqlalchemy as sa

from takesmith.db.database import Database
from takesmith.db.jobs import cancel
from takesmith.db.scripts import has_decisions, lock_script, restore_older_version
from takesmith.db.space import delete_in_place, shrink
from takesmith.db.tables import (
    State,
    audio,
    baselines,
    candidates,
    choices,
    files,
    jobs,
    orders,
    scripts,
    steps,
    takes,
)
from takesmith.errors import InputError

BATCH_ORDERS = 256
BATCH_SAMPLES = 10_000_000  # about 12 MB of FLAC
SHRINK_WAIT_S = 3
IS_CHOSEN = sa.exists().where(choices.c.take_id == orders.c.take_id)


@dataclass(frozen=True)
class Holding:
    """What deleting a job would free."""

    takes: int
    size_bytes: int
    chosen: int  # takes that the user chose and no other job holds


def audio_held(db: Database, *job_ids: int, keep_scores: bool = False) -> Holding:
    other = orders.alias()
    shared = sa.exists().where(
        other.c.take_id == audio.c.take_id, other.c.job_id.not_in(job_ids), ~other.c.freed
    )
    used = sa.select(orders.c.take_id).where(orders.c.job_id.in_(job_ids), orders.c.take_id > 0)
    size = sa.func.coalesce(sa.func.sum(sa.func.length(audio.c.flac)), 0)
    own = sa.select(sa.func.count(), size).where(~shared)
    with db.read() as connection:
        count, size_bytes = connection.execute(own.where(audio.c.take_id.in_(used))).one()
        chosen, chosen_bytes = connection.execute(
            own.where(audio.c.take_id.in_(used.where(IS_CHOSEN)))
        ).one()
    if keep_scores:
        return Holding(count - chosen, size_bytes - chosen_bytes, chosen)
    return Holding(count, size_bytes, chosen)


def drop_audio(db: Database, job_id: int) -> None:
    """Give up the audio and traces of the job's takes, except the chosen ones. Scores stay."""
    release(db, job_id, ~orders.c.freed & ~IS_CHOSEN, {"freed": True})
    shrink(db, SHRINK_WAIT_S)


def delete_job(db: Database, job_id: int, wait_s: float = SHRINK_WAIT_S) -> None:
    """Delete the job and its own takes, unless it is a benchmark's baseline."""
    with db.read() as connection:
        if connection.scalar(sa.select(baselines.c.suite).filter_by(run_id=job_id)):
            raise InputError(f"Job {job_id} is a benchmark's baseline; unpin it first")
    emptied = {"state": State.CANCELLED, "take_id": None, "flagged": False}
    release(db, job_id, ~IS_CHOSEN, emptied)  # first, since cancelling a large job needs space
    cancel(db, job_id)
    # The chosen takes go last, so that no other ships in their place if this is interrupted.
    # One that another job has stays its line's choice, and so is listed here until the job is gone.
    other = orders.alias()
    is_shared = sa.exists().where(other.c.take_id == orders.c.take_id, other.c.job_id != job_id)
    release(db, job_id, ~(IS_CHOSEN & is_shared), emptied)
    with db.write() as connection:
        lock_script(connection, job_id)
        restore_older_version(connection, job_id)
        delete = jobs.delete().where(jobs.c.id == job_id).returning(jobs.c.script_id)
        drop_unused_script(connection, connection.scalar(delete))
    shrink(db, wait_s)


def delete_expired(db: Database, most: int = 100) -> None:
    """Delete some of the jobs that were made to be heard once, and have had their day.

    Uploaded files that no script keeps go too.
    """
    with db.write() as connection:
        connection.execute(files.delete().where(files.c.expires_at < db.now))
        expired = sa.select(jobs.c.id).where(jobs.c.expires_at < db.now).limit(most)
        job_ids = connection.scalars(expired).all()
    for job_id in job_ids:
        delete_job(db, job_id, wait_s=0)


def drop_unused_script(connection: sa.Connection, script_id: int | None) -> None:
    """A script outlives its jobs while it has choices that a later job could take up."""
    has_jobs = sa.exists().where(jobs.c.script_id == script_id)
    has_choices = has_decisions(script_id) & scripts.c.key.is_not(None)
    connection.execute(scripts.delete().where(scripts.c.id == script_id, ~has_jobs, ~has_choices))


def release(db: Database, job_id: int, which: sa.ColumnElement[bool], change: dict) -> None:
    """Make this change to the job's finished orders, and free what nothing holds any more."""
    # Newest first, since those lie at the end of a SQLite file, where cutting them off is cheap.
    newest = (
        sa.select(orders.c.id, orders.c.take_id, takes.c.samples)
        .join(takes)
        .where(orders.c.job_id == job_id, orders.c.state == State.DONE, which)
        .order_by(orders.c.id.desc())
    )
    remaining, size = newest, 1  # on a full disk, each batch makes room for a larger one
    while True:
        with db.write() as connection:
            delete_in_place(db, connection)
            lock_script(connection, job_id)
            batch = within_budget(connection.execute(remaining.limit(size)).all())
            if not batch:
                return
            these = takes.c.id.in_([row.take_id for row in batch])
            lock = sa.select(takes.c.id).where(these).order_by(takes.c.id).with_for_update()
            connection.execute(lock).close()  # no other job may start or stop using them now
            connection.execute(
                orders.update().where(orders.c.id.in_([r.id for r in batch])), change
            )
            free_takes(connection, these)
        remaining, size = newest.where(orders.c.id < batch[-1].id), min(2 * size, BATCH_ORDERS)
        shrink(db)


def within_budget(rows: Sequence[sa.Row]) -> Sequence[sa.Row]:
    totals = accumulate(row.samples for row in rows)
    return rows[: 1 + sum(total < BATCH_SAMPLES for total in totals)]


def free_takes(connection: sa.Connection, these: sa.ColumnElement[bool]) -> None:
    """Delete those that no order has, and the audio and traces of those that none holds on to."""
    used = sa.exists().where(orders.c.take_id == takes.c.id)
    connection.execute(takes.delete().where(these, ~used))
    is_held = used.where(~orders.c.freed) | sa.exists().where(choices.c.take_id == takes.c.id)
    unheld = takes.update().where(these, ~is_held).values(take_key=None)
    ids = connection.scalars(unheld.returning(takes.c.id)).all()
    for table in (audio, steps, candidates):
        connection.execute(table.delete().where(table.c.take_id.in_(ids)))
