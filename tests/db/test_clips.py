import hashlib

import pytest

from takesmith.actions.clips import add_clip
from takesmith.db.clips import delete_clip, list_clips, read_clip, store_clips
from takesmith.db.jobs import NotFoundError
from takesmith.db.takes import encode_flac
from takesmith.engine.settings import Settings
from takesmith.errors import InputError
from takesmith.script.clips import ClipFiles
from tests.queueing import make_take

CLIP = encode_flac(make_take(samples=16_000))
VOICE = f"clip:{hashlib.sha256(CLIP).hexdigest()}"


def test_a_clip_belongs_to_its_owner(db):
    assert [add_clip(db, CLIP, owner=owner) for owner in (1, 1, None, None)] == [VOICE] * 4
    assert [len(list_clips(db, owner)) for owner in (1, None, 2)] == [1, 1, 0]
    with pytest.raises(NotFoundError):
        read_clip(db, VOICE, owner=2)
    delete_clip(db, VOICE, owner=1)
    assert read_clip(db, VOICE) == CLIP
    with pytest.raises(NotFoundError):
        delete_clip(db, VOICE, owner=1)


def test_a_voice_that_is_a_file_becomes_a_clip(db, tmp_path):
    (tmp_path / "Ann.FLAC").write_bytes(CLIP)
    files = ClipFiles()
    assert files.load(Settings(voice=str(tmp_path / "Ann.FLAC"))).voice == VOICE
    store_clips(db, files.loaded())
    assert read_clip(db, VOICE) == CLIP


def test_a_file_that_is_missing_or_too_short_or_not_audio_is_named(tmp_path):
    (tmp_path / "notes.wav").write_text("not audio")
    (tmp_path / "click.flac").write_bytes(encode_flac(make_take(samples=1600)))
    for name in ("notes.wav", "click.flac", "missing.wav"):
        with pytest.raises(InputError, match=name):
            ClipFiles().load(Settings(voice=str(tmp_path / name)))
