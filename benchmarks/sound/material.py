"""Clean takes and their word times, in two parts that share no line and no Kokoro voice."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from joblib import Memory

from takesmith.engine.audio import SCORING_RATE, Samples, from_pcm, padded, read_mono, resample
from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.renderer import Renderer
from takesmith.engine.runtime import Runtime
from takesmith.engine.scoring.protocol import RecogniserInput, Word
from takesmith.engine.scoring.transcript import shifted
from takesmith.engine.search.listener import PADDING_S
from takesmith.engine.settings import Settings
from takesmith.environment import Environment

PARTS = "tuning", "held-out"
# How many takes each voice says.
PIPER = {
    "tuning": {"en_US-ljspeech-medium": 90, "en_US-john-medium": 90},
    "held-out": {"en_US-ljspeech-medium": 80, "en_US-john-medium": 80, "en_GB-cori-high": 50},
}
KOKORO = {
    "tuning": dict.fromkeys(["af_heart", "af_nicole", "am_adam", "bm_george", "bf_emma"], 14),
    "held-out": dict.fromkeys(["af_bella", "af_sky", "am_michael", "am_puck"], 8),
}
MEN = "en_US-john", "am_", "bm_"
MANNERS = None, "whispering", "shouting", "very fast", "very slow", "pause", "stress"
BRIEF = {
    "tuning": "Stop!|Yes.|Who's there?|Get back!|Thanks.|Wait... what?|Help me!|Not yet.|Six.",
    "held-out": "No!|Look out!|Why?|Attack!|Of course.|Well... perhaps.|Keep up.|Go.|Take this.",
}

_cached = Memory(Environment.read().home / "cache" / "benchmarks", verbose=0).cache


@dataclass(frozen=True)
class Clip:
    audio: Samples
    rate: int
    text: str
    words: list[Word]
    source: str  # a model, or a folder of recordings
    voice: str
    direction: str | None = None


@cache
def _renderer() -> Renderer:
    return Renderer(Runtime(Environment.read().home / "cache", threads=1))


@_cached
def heard(audio: Samples, rate: int) -> list[Word]:
    recogniser = _renderer().models.recogniser("parakeet", False)
    audio = padded(resample(audio, rate), round(PADDING_S * SCORING_RATE))
    words = shifted(recogniser.transcribe([RecogniserInput(audio, "en")])[0], -PADDING_S)
    return [replace(word, origin=None) for word in words]  # a hearing cannot be stored


@_cached
def _said(text: str, direction: str | None, model: str, voice: str) -> tuple[Samples, int]:
    settings = Settings(model=model, voice=voice, method="single", recogniser="none")
    take = _renderer().render(resolve(Line(id="-", text=text, direction=direction), settings))
    return from_pcm(take.pcm), take.sample_rate


def _texts(part: str, books: Path, rng: np.random.Generator) -> Iterator[str]:
    """Lines of dialogue, sentences of books, and now and then a word or two."""
    own = slice(PARTS.index(part), None, 2)
    rows = Path(__file__).parents[1].joinpath("search/lines.txt").read_text().splitlines()
    lines = [row for row in rows if not row.startswith("#")][own]
    prose = " ".join(" ".join(b.read_text().split()) for b in sorted(books.glob("*.txt"))[own])
    sentences = re.findall(r"(?<=[a-z]{4}\. )[A-Z][A-Za-z ,;']{40,130}[a-z]{3}[.?!]", prose)
    while True:
        for pool in (lines, sentences, lines, sentences, BRIEF[part].split("|")):
            yield pool[rng.integers(len(pool))]


def _in_manner(text: str, manner: str | None) -> tuple[str, str | None]:
    words = text.split()
    if manner == "pause":
        words.insert(max(1, len(words) // 2), f"[pause {1 + len(text) % 3}s]")
    elif manner == "stress":
        words[len(words) // 2] = re.sub(r"[\w']+", r"*\g<0>*", words[len(words) // 2])
    else:
        return text, manner
    return " ".join(words), None


def rendered(part: str, books: Path, kokoro_voices: Path) -> Iterator[Clip]:
    texts = _texts(part, books, np.random.default_rng(PARTS.index(part)))
    for model, voices in (("piper", PIPER[part]), ("kokoro", KOKORO[part])):
        for name, count in voices.items():
            voice = name if model == "piper" else str(kokoro_voices / f"{name}.bin")
            for index in range(count):
                text, direction = _in_manner(next(texts), MANNERS[index % len(MANNERS)])
                audio, rate = _said(text, direction, model, voice)
                yield Clip(audio, rate, text, heard(audio, rate), model, name, direction)


def recorded(part: str, folder: Path) -> Iterator[Clip]:
    """Half of a folder's files, each with what is heard in it as its text."""
    for path in sorted(folder.iterdir()):
        if PARTS[hashlib.sha256(path.name.encode()).digest()[0] % 2] == part:
            audio, rate = read_mono(path, 60)
            words = heard(audio, rate)
            text = " ".join(word.text for word in words)
            yield Clip(audio, rate, text, words, folder.name, path.stem)
