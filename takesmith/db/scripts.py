"""Scripts, which tie together the jobs that share choices."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from takesmith.choices.lines import Entry, Outline
from takesmith.db.database import Database
from takesmith.db.orders import digest
from takesmith.db.tables import jobs, lines, scripts


@dataclass(frozen=True)
class StoredScript:
    id: int
    outline: Outline  # of the version that was submitted last
    lapses: Sequence[str]  # the lapsed choices that the user has been told of


def open_script(
    db: Database, connection: sa.Connection, name: str, owner: int | None
) -> StoredScript:
    """Find or add the script, and lock it. With no name, it is a new one that no job will share."""
    key = script_key(name, owner) if name else None
    insert = db.insert(scripts).values(key=key, outline=Outline(), lapses=[])
    upsert = insert.on_conflict_do_update(index_elements=["key"], set_={"key": key})
    return _stored(connection.execute(upsert.returning(scripts)).one())


def script_key(name: str, owner: int | None) -> str:
    return digest([owner, name])


def read_script(connection: sa.Connection, job_id: int) -> StoredScript:
    """The job's script, which this locks."""
    lock_script(connection, job_id)
    query = sa.select(scripts).join(jobs).where(jobs.c.id == job_id)
    return _stored(connection.execute(query).one())


def _stored(row: sa.Row) -> StoredScript:
    present, removed, *rest = row.outline
    outline = Outline([Entry(*e) for e in present], [Entry(*e) for e in removed], *rest)
    return StoredScript(row.id, outline, row.lapses)


def save_script(connection: sa.Connection, script: StoredScript) -> None:
    change = scripts.update().where(scripts.c.id == script.id, scripts.c.key.is_not(None))
    connection.execute(change.values(outline=script.outline, lapses=script.lapses))


def lock_script(connection: sa.Connection, job_id: int) -> None:
    """Wait for other changes to the choices of the job's script. Take this lock before others."""
    script_id = sa.select(jobs.c.script_id).where(jobs.c.id == job_id).scalar_subquery()
    connection.scalar(sa.select(scripts.c.id).where(scripts.c.id == script_id).with_for_update())


def find_text(connection: sa.Connection, script_id: int, line_key: str) -> str | None:
    """A line's text, if some job of the script still has it."""
    query = sa.select(lines.c.text).join(jobs).where(jobs.c.script_id == script_id)
    return connection.scalar(query.where(lines.c.key == line_key).limit(1))
