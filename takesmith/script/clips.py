"""Reference clips that a script or its settings name as audio files."""

import hashlib
import re
from pathlib import Path
from typing import TypeVar

import soundfile

from takesmith.engine.audio.clips import decode_clip
from takesmith.engine.line import Line
from takesmith.engine.order import CLIP_PREFIX
from takesmith.engine.settings import Settings
from takesmith.errors import InputError
from takesmith.script.cast import Role

MAX_CLIP_BYTES = 50_000_000
CLIP_SUFFIXES = (".wav", ".flac", ".mp3", ".ogg")
_WEIGHTED = r"[\w-]{1,100}(?:\([\d.]{1,20}\))?"
# A clip, a name, or a blend of names such as af_heart(2)+af_bella.
_VOICE_NAME = re.compile(rf"(?:{CLIP_PREFIX})?{_WEIGHTED}(?: ?\+ ?{_WEIGHTED}){{0,15}}")

Voiced = TypeVar("Voiced", Line, Settings, Role)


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

    def loaded(self) -> list[tuple[str, str, bytes]]:
        """The voice, the file name and the content of each clip."""
        return [(voice, Path(path).name, self.data[voice]) for path, voice in self.voices.items()]


def is_voice_name(voice: str | None) -> bool:
    """Whether it is sure not to be a path. No voice at all is none either."""
    return not voice or bool(_VOICE_NAME.fullmatch(voice))


def without_clip(line: Line) -> Line:
    is_clip = (line.voice or "").lower().endswith(CLIP_SUFFIXES)
    return line.model_copy(update={"voice": None, "voice_text": None}) if is_clip else line


def unused_clips_warning(model: str) -> str:
    return f"{model} cannot clone a voice, so it says the lines in its own."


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
