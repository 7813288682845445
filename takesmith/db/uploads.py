"""Files that were uploaded, and how each script's last upload was read and cast.

A file lasts for a day. A script keeps its own copy of those that its next version will need.
"""

import hashlib
from collections.abc import Collection
from typing import Any

import sqlalchemy as sa

from takesmith.db.database import Database
from takesmith.db.namesakes import find_namesakes
from takesmith.db.scripts import find_script, script_of
from takesmith.db.tables import files, jobs, uploads

KEPT_S = 24 * 3600


def store_file(db: Database, data: bytes, owner: int | None) -> str:
    """Returns the SHA-256 by which the owner can name it."""
    row = {"sha256": hashlib.sha256(data).hexdigest(), "owner": owner}
    with db.write() as connection:
        renewal = files.update().filter_by(**row, script_id=None)
        if not connection.execute(renewal.values(expires_at=db.now + KEPT_S)).rowcount:
            connection.execute(files.insert().values(**row, data=data, expires_at=db.now + KEPT_S))
    return str(row["sha256"])


def read_file(db: Database, sha256: str, owner: int | None) -> bytes | None:
    with db.read() as connection:
        query = sa.select(files.c.data).filter_by(sha256=sha256, owner=owner)
        return connection.scalar(query.limit(1))


def save_upload(
    db: Database,
    connection: sa.Connection,
    job_id: int,
    owner: int | None,
    body: dict[str, Any],
    kept: Collection[str],
) -> None:
    """Remember the upload for the job's script, with the files that have these digests."""
    script_id = connection.scalar(sa.select(script_of(job_id)))
    insert = db.insert(uploads).values(script_id=script_id, body=body)
    connection.execute(
        insert.on_conflict_do_update(index_elements=["script_id"], set_={"body": body})
    )
    own = files.c.script_id == script_id
    connection.execute(files.delete().where(own, files.c.sha256.not_in(kept)))
    columns = ["sha256", "owner", "data"]
    for sha256 in set(kept) - set(connection.scalars(sa.select(files.c.sha256).where(own))):
        copy = sa.select(*files.c[*columns], sa.literal(script_id))
        copy = copy.filter_by(sha256=sha256, owner=owner).limit(1)
        connection.execute(files.insert().from_select([*columns, "script_id"], copy))


def last_upload(db: Database, name: str, owner: int | None) -> dict[str, Any] | None:
    with db.read() as connection:
        own = find_namesakes(connection, name) if owner is None else []
        uploaded = (each.id for each in own if each.was_uploaded)
        script_id = next(uploaded, None) or find_script(connection, name, owner)
        return connection.scalar(sa.select(uploads.c.body).filter_by(script_id=script_id))


def uploaded_jobs(db: Database, job_ids: Collection[int]) -> set[int]:
    """Those of these jobs whose script has been uploaded."""
    query = sa.select(jobs.c.id).join(uploads, uploads.c.script_id == jobs.c.script_id)
    with db.read() as connection:
        return set(connection.scalars(query.where(jobs.c.id.in_(job_ids))))
