"""Kokoro's voices: their names, their files and their blends."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from takesmith.engine.models.unknown_voice import unknown_voice_error
from takesmith.errors import InputError


class VoiceLanguage(NamedTuple):
    code: str
    espeak_voice: str


# By the first letter of a voice's name. The second letter is f or m, for female or male.
LANGUAGES = {
    "a": VoiceLanguage("en-US", "en-us"),
    "b": VoiceLanguage("en-GB", "en-gb-x-rp"),
    "e": VoiceLanguage("es", "es"),
    "f": VoiceLanguage("fr-FR", "fr"),
    "h": VoiceLanguage("hi", "hi"),
    "i": VoiceLanguage("it", "it"),
    "p": VoiceLanguage("pt-BR", "pt-br"),
}
# These voices were trained on phonemes that espeak does not give.
UNSPOKEN = {"j": "Japanese", "z": "Chinese"}

_NAMES = {
    "af": "heart alloy aoede bella jessica kore nicole nova river sarah sky",
    "am": "adam echo eric fenrir liam michael onyx puck santa",
    "bf": "alice emma isabella lily",
    "bm": "daniel fable george lewis",
    "ef": "dora",
    "em": "alex santa",
    "ff": "siwis",
    "hf": "alpha beta",
    "hm": "omega psi",
    "if": "sara",
    "im": "nicola",
    "jf": "alpha gongitsune nezumi tebukuro",
    "jm": "kumo",
    "pf": "dora",
    "pm": "alex santa",
    "zf": "xiaobei xiaoni xiaoxiao xiaoyi",
    "zm": "yunjian yunxi yunxia yunyang",
}
NAMES = [f"{kind}_{name}" for kind, names in _NAMES.items() for name in names.split()]

MAX_SYMBOLS, STYLE_SIZE = 510, 256  # a voice is a table with a style for each length of utterance
FILE_BYTES = 4 * MAX_SYMBOLS * STYLE_SIZE
MAX_PARTS = 16

_NAME = re.compile(r"[a-z][fm]_\w+")
_PART = re.compile(rf"({_NAME.pattern}|.+?\.bin)(?:\((\d{{1,6}}(?:\.\d+)?)\))?(?: *\+ *(?=.)|\Z)")


class BlendPart(NamedTuple):
    """One voice of a blend."""

    source: str  # a name, or the path of a file
    weight: float

    @property
    def is_file(self) -> bool:
        return self.source.endswith(".bin")

    @property
    def language_letter(self) -> str | None:
        """None for a file that is not named as Kokoro's own voices are."""
        name = Path(self.source).stem
        known = _NAME.fullmatch(name) and name[0] in (*LANGUAGES, *UNSPOKEN)
        return name[0] if known else None


def parse(voice: str) -> list[BlendPart]:
    """Read a voice such as `af_heart`, `mine.bin` or `af_heart(2)+mine.bin`."""
    parts = list(_parts(voice))
    if not 0 < len(parts) <= MAX_PARTS or not all(part.weight for part in parts):
        raise InputError(f"a blend has 1 to {MAX_PARTS} voices, each with a weight above 0")
    return parts


def _parts(voice: str) -> Iterator[BlendPart]:
    position = 0
    while position < len(voice):
        if not (match := _PART.match(voice, position)):
            raise unknown_voice(voice)
        yield BlendPart(match[1], float(match[2] or 1))
        position = match.end()


def unknown_voice(voice: str) -> InputError:
    return unknown_voice_error(voice, "kokoro", ".bin", "A blend is written af_heart(2)+af_bella.")


def with_absolute_paths(voice: str) -> str:
    parts = parse(voice)
    if not any(part.is_file for part in parts):
        return voice
    return "+".join(
        str(Path(part.source).expanduser().resolve() if part.is_file else part.source)
        + (f"({part.weight:f})" if part.weight != 1 else "")
        for part in parts
    )
