"""Reference clips, kept in the database so that every worker has them.

A clip belongs to the owner who stored it. Here no owner means the CLI's own clips.
"""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import soundfile
import sqlalchemy as sa

from takesmith.db.database import Database
from takesmith.db.jobs import NotFoundError
from takesmith.db.tables import clips
from takesmith.engine.clips import decode_clip
from takesmith.engine.line import Line
from takesmith.engine.order import CLIP_PREFIX
from takesmith.engine.settings import Settings
from takesmith.errors import InputError

MAX_CLIP_BYTES = 50_000_000
CLIP_SUFFIXES = (".wav", ".flac", ".mp3", ".ogg")

Voiced = TypeVar("Voiced", Line, Settings)


class ClipFiles:
    """Turns voices that name audio files on this machine into clips. Never for the API's input."""

    def __init__(self) -> None:
        self.voices: dict[str, str] = {}  # by path
        self.data: dict[str, bytes] = {}  # by voice

    def load(self, voiced: Voiced) -> Voiced:
        """The line or settings, with such a voice replaced by its clip's."""
        path = voiced.voice
        if not path or not path.lower().endswith(CLIP_SUFFIXES):
            return voiced
        if path not in self.voices:
            data = read_file(Path(path).expanduser())
            self.voices[path] = clip_voice(data, path)
            self.data[self.voices[path]] = data
        return voiced.model_copy(update={"voice": self.voices[path]})

    def store(self, db: Database) -> None:
        for path, voice in self.voices.items():
            store_clip(db, self.data[voice], Path(path).name)


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_CLIP_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read the clip {path}: {error.strerror}") from error


def clip_voice(data: bytes, name: str = "The clip") -> str:
    """Check that the data is audible audio, and return the voice that stands for it."""
    if len(data) > MAX_CLIP_BYTES:
        raise InputError(f"{name} is larger than {MAX_CLIP_BYTES // 10**6} MB")
    try:
        decode_clip(data, 16_000)
    except soundfile.LibsndfileError as error:
        raise InputError(f"{name} is not WAV, FLAC, Ogg or MP3 audio") from error
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    return CLIP_PREFIX + hashlib.sha256(data).hexdigest()


def store_clip(db: Database, data: bytes, name: str = "clip", owner: int | None = None) -> str:
    """Store a clip unless it is there already, and return its voice."""
    voice = clip_voice(data, name)
    row = {"sha256": voice.removeprefix(CLIP_PREFIX), "owner": owner, "name": name, "data": data}
    with db.write() as connection:
        if not connection.scalar(sa.select(clips.c.id).where(is_clip(voice, owner))):
            connection.execute(
                db.insert(clips).values(created_at=db.now, **row).on_conflict_do_nothing()
            )
    return voice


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
