"""The scripts of the command line's own user that share a file name, and joining two of them.

An upload is known by its file's name, and a script from the command line by its path. Once the two
are joined, the script and all its jobs go by the path.
"""

from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from takesmith.choices.asked import Asked
from takesmith.db.choices import list_chosen_takes
from takesmith.db.database import Database
from takesmith.db.orders import digest
from takesmith.db.scripts import find_setup, has_decisions, open_script
from takesmith.db.tables import files, jobs, lines, scripts, setups, uploads


class Namesake(NamedTuple):
    id: int
    path: str | None  # None if it has only been uploaded
    was_uploaded: bool
    is_decided: bool
    job: int | None  # its latest


def find_namesakes(connection: sa.Connection, file_name: str) -> list[Namesake]:
    """The one with the latest job comes first."""
    was_uploaded = sa.exists().where(uploads.c.script_id == scripts.c.id)
    latest = sa.select(sa.func.max(jobs.c.id)).where(jobs.c.script_id == scripts.c.id)
    facts = was_uploaded, has_decisions(scripts.c.id), latest.scalar_subquery()
    is_upload = (scripts.c.key == digest([None, file_name])) & was_uploaded
    query = sa.select(scripts.c.id, scripts.c.path, *facts)
    query = query.where(is_upload | scripts.c.path.endswith(file_name, autoescape=True))
    found = (Namesake(*row) for row in connection.execute(query))
    named = (each for each in found if Path(each.path or file_name).name == file_name)
    return sorted(named, key=lambda each: -(each.job or 0))


def name_as_upload(db: Database, path: str) -> str | None:
    """The name that the script's uploads went by, unless another script's went by it too."""
    with db.read() as connection:
        found = find_namesakes(connection, Path(path).name)
    uploaded = {each.path for each in found if each.was_uploaded}
    return Path(path).name if uploaded == {path} else None


def join_upload(db: Database, path: str) -> None:
    """Make one script of the file and the upload of its name, unless both have decisions."""
    with db.write() as connection:
        upload, file = (open_script(db, connection, n, None).id for n in (Path(path).name, path))
        kept, gone = (file, upload) if _is_decided(connection, file) else (upload, file)
        was_uploaded = connection.scalar(sa.select(uploads.c.script_id).filter_by(script_id=upload))
        if not was_uploaded or _is_decided(connection, gone):  # another command came first
            connection.rollback()
            return
        for table in (uploads, files):
            connection.execute(table.delete().filter_by(script_id=file))
            connection.execute(table.update().filter_by(script_id=upload).values(script_id=kept))
        _move_jobs(connection, gone, kept)
        connection.execute(scripts.delete().filter_by(id=gone))
        known_as = {"key": digest([None, path]), "path": path}
        connection.execute(scripts.update().filter_by(id=kept).values(known_as))
        connection.execute(jobs.update().filter_by(script_id=kept).values(name=path))


def _is_decided(connection: sa.Connection, script_id: int) -> bool:
    return bool(connection.scalar(sa.select(has_decisions(script_id))))


def _move_jobs(connection: sa.Connection, old_id: int, new_id: int) -> None:
    moved = lines.c.job_id.in_(sa.select(jobs.c.id).filter_by(script_id=old_id))
    for setup in connection.execute(setups.select().filter_by(script_id=old_id)).all():
        change = lines.update().where(moved, lines.c.setup_id == setup.id)
        setup_id = find_setup(connection, new_id, Asked(**setup.asked))
        connection.execute(change.values(setup_id=setup_id))
    list_chosen_takes(connection, moved)  # or a line that has a choice would ship nothing
    connection.execute(jobs.update().filter_by(script_id=old_id).values(script_id=new_id))
