"""Reference clips, kept in the database so that every worker has them.

A clip belongs to the owner who stored it. Here no owner means the CLI's own clips.
"""

from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from takesmith.db.database import Database
from takesmith.db.jobs import NotFoundError
from takesmith.db.tables import clips
from takesmith.engine.order import CLIP_PREFIX


def store_clips(
    db: Database, loaded: Iterable[tuple[str, str, bytes]], owner: int | None = None
) -> None:
    """Store those that are not there already. Each is a voice, a name and an audio file."""
    for voice, name, data in loaded:
        row = {"sha256": voice.removeprefix(CLIP_PREFIX), "owner": owner, "name": name}
        insert = db.insert(clips).values(created_at=db.now, data=data, **row)
        with db.write() as connection:
            if not connection.scalar(sa.select(clips.c.id).where(is_clip(voice, owner))):
                connection.execute(insert.on_conflict_do_nothing())


def read_clip(db: Database, voice: str | None, owner: int | None = None) -> bytes | None:
    """The audio file that a voice stands for; None for a voice that is not a clip."""
    if not voice or not voice.startswith(CLIP_PREFIX):
        return None
    with db.read() as connection:
        data = connection.scalar(sa.select(clips.c.data).where(is_clip(voice, owner)))
    if data is None:
        raise NotFoundError(f"There is no {voice}")
    return data


def list_clips(db: Database, owner: int | None = None) -> Sequence[sa.RowMapping]:
    query = sa.select(
        (CLIP_PREFIX + clips.c.sha256).label("voice"),
        clips.c.name,
        sa.func.length(clips.c.data).label("bytes"),
        clips.c.created_at,
    ).where(clips.c.owner == owner)
    with db.read() as connection:
        return connection.execute(query.order_by(clips.c.id)).mappings().all()


def delete_clip(db: Database, voice: str, owner: int | None = None) -> None:
    """Takes made with the clip stay. Orders that still need it will fail."""
    with db.write() as connection:
        if not connection.execute(clips.delete().where(is_clip(voice, owner))).rowcount:
            raise NotFoundError(f"There is no {voice}")


def is_clip(voice: str, owner: int | None) -> sa.ColumnElement[bool]:
    return (clips.c.sha256 == voice.removeprefix(CLIP_PREFIX)) & (clips.c.owner == owner)
