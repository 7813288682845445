"""Adding a reference clip that came from no file on this machine."""

from takesmith.db.clips import store_clips
from takesmith.db.database import Database
from takesmith.script.clips import clip_voice


def add_clip(db: Database, data: bytes, name: str = "clip", owner: int | None = None) -> str:
    """Check and store the audio, and return the voice that stands for it."""
    voice = clip_voice(data, name)
    store_clips(db, [(voice, name, data)], owner)
    return voice
