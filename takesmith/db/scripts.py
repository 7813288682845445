"""Scripts, which own choices and decisions, and whose versions are jobs."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from takesmith.choices.asked import Asked
from takesmith.choices.corrections import Correction, Decisions
from takesmith.choices.lines import Outline, OutlineLine
from takesmith.db.database import Database
from takesmith.db.orders import digest
from takesmith.db.pronunciations import read_pronunciations, save_pronunciations
from takesmith.db.tables import (
    choices,
    corrections,
    jobs,
    lines,
    pronunciations,
    scripts,
    settings,
    setups,
)
from takesmith.engine.text.alphabets import primary_language


class StoredScript(NamedTuple):
    id: int
    outline: Outline  # of the version that was submitted last
    has_old_keys: bool


def open_script(
    db: Database, connection: sa.Connection, name: str, owner: int | None
) -> StoredScript:
    """Find or add the script, and lock it. With no name, it is a new one that no job will share."""
    key = digest([owner, name]) if name else None
    path = name if owner is None and Path(name).is_absolute() else None
    insert = db.insert(scripts).values(key=key, path=path, outline=Outline())
    upsert = insert.on_conflict_do_update(index_elements=["key"], set_={"path": path})
    return _stored(connection.execute(upsert.returning(scripts)).one())


def find_script(connection: sa.Connection, name: str, owner: int | None) -> int | None:
    return connection.scalar(sa.select(scripts.c.id).filter_by(key=digest([owner, name])))


def script_of(job_id: int) -> sa.ScalarSelect:
    return sa.select(jobs.c.script_id).where(jobs.c.id == job_id).scalar_subquery()


def read_script(connection: sa.Connection, job_id: int) -> StoredScript:
    return _stored(connection.execute(scripts.select().filter_by(id=script_of(job_id))).one())


def read_outline(connection: sa.Connection, script_id: int) -> Outline:
    return _stored(connection.execute(scripts.select().filter_by(id=script_id)).one()).outline


def _stored(row: sa.Row) -> StoredScript:
    outline = Outline(*([OutlineLine(*line) for line in part] for part in row.outline))
    return StoredScript(row.id, outline, bool(row.has_old_keys))


def save_outline(connection: sa.Connection, script_id: int, outline: Outline) -> None:
    change = scripts.update().filter_by(id=script_id)
    connection.execute(change.values(outline=outline, has_old_keys=None))


def lock_script(connection: sa.Connection, job_id: int) -> None:
    """Wait for other changes to the choices of the job's script. Take this lock before others."""
    connection.scalar(sa.select(scripts.c.id).filter_by(id=script_of(job_id)).with_for_update())


def find_setup(connection: sa.Connection, script_id: int, asked: Asked) -> int:
    """The script's setup that agrees with what is asked, added if it is new."""
    query = sa.select(setups).filter_by(script_id=script_id).order_by(setups.c.id)
    agreeing = [row for row in connection.execute(query) if Asked(**row.asked).agrees_with(asked)]
    if agreeing:
        return min(agreeing, key=lambda row: row.asked["given"] != asked.given).id
    insert = setups.insert().values(script_id=script_id, asked=vars(asked))
    return connection.execute(insert.returning(setups.c.id)).scalar_one()


def has_decisions(script_id: int | sa.Column | None) -> sa.ColumnElement[bool]:
    """Whether the script has any choice, pronunciation or correction."""
    return sa.or_(
        sa.exists().where(setups.c.script_id == script_id, choices.c.setup_id == setups.c.id),
        sa.exists().where(pronunciations.c.script_id == script_id),
        sa.exists().where(corrections.c.script_id == script_id),
    )


def read_decisions(connection: sa.Connection, script_id: int | sa.ScalarSelect | None) -> Decisions:
    query = sa.select(*corrections.c[tuple(Correction.model_fields)])
    found = connection.execute(query.filter_by(script_id=script_id)).mappings()
    corrected = {each.key: each for each in (Correction(**row) for row in found)}
    return Decisions(read_pronunciations(connection, script_id), corrected)


def save_decisions(connection: sa.Connection, script_id: int, decided: Decisions) -> None:
    save_pronunciations(connection, script_id, decided.pronunciations)
    for key, correction in decided.corrections.items():
        row = {"script_id": script_id, "key": key}
        connection.execute(corrections.delete().filter_by(**row))
        connection.execute(corrections.insert().values(**row, lapsed=False), vars(correction))


def current_jobs(connection: sa.Connection, script_id: int) -> Sequence[sa.Row]:
    """Oldest first. There are several if the script is rendered by chapter or by language."""
    query = sa.select(jobs).filter_by(script_id=script_id, newer_id=None)
    return connection.execute(query.order_by(jobs.c.id)).all()


def job_keys(connection: sa.Connection, job_id: int) -> dict[str, str]:
    """The key of each of the job's lines, by its id in the script."""
    query = sa.select(lines.c.name, lines.c.key).filter_by(job_id=job_id)
    return dict(connection.execute(query).all())


def job_languages(connection: sa.Connection, job_id: int) -> frozenset[str]:
    query = sa.select(settings.c.language).filter_by(job_id=job_id)
    return frozenset(map(primary_language, connection.scalars(query)))


def outdate_jobs(
    connection: sa.Connection, script: StoredScript, job_id: int, outline: Outline
) -> None:
    """Mark the jobs that the latest one replaces. `script` still has the outline before it."""
    *earlier, new = current_jobs(connection, script.id)
    earlier = [job for job in earlier if job.fingerprint != new.fingerprint]
    if not earlier:
        return
    before, now = ({line.name: line.key for line in o.lines} for o in (script.outline, outline))
    names, languages = job_keys(connection, job_id).keys(), job_languages(connection, job_id)
    for job in earlier:
        keys = job_keys(connection, job.id)
        is_edited = not keys.items() <= now.items() or keys == before != now
        if (is_edited or keys.keys() <= names) and languages & job_languages(connection, job.id):
            replace_job(connection, script.id, job.id, job_id)


def replace_job(connection: sa.Connection, script_id: int, old_id: int, new_id: int) -> None:
    """Point the old job to the new one, and so too those that it had replaced."""
    older = jobs.c.script_id == script_id, (jobs.c.id == old_id) | (jobs.c.newer_id == old_id)
    connection.execute(jobs.update().where(*older).values(newer_id=new_id))


def restore_older_version(connection: sa.Connection, job_id: int) -> None:
    """Before a job is deleted, make the last of those that it replaced current again."""
    older = jobs.c.script_id == script_of(job_id), jobs.c.newer_id == job_id
    last = connection.scalar(sa.select(sa.func.max(jobs.c.id)).where(*older))
    newer = sa.case((jobs.c.id != last, last), else_=None) if last else None
    connection.execute(jobs.update().where(*older).values(newer_id=newer))
