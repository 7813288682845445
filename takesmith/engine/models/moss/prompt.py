"""What the model is told: the conditional prompt, and the neutral one that guidance leaves."""

import json
import math
from dataclasses import dataclass, replace

from takesmith.engine.models.moss.script import SECONDS_PER_WORD, Part, spoken

FRAMES_PER_S = 12.5
MIN_FRAMES, MAX_FRAMES = 12, 750
NEUTRAL = "plain neutral delivery at a normal conversational volume"

LANGUAGES = {
    "ar": "Arabic", "cs": "Czech", "da": "Danish", "de": "German", "el": "Greek", "en": "English",
    "es": "Spanish", "fa": "Persian (Farsi)", "fi": "Finnish", "fr": "French", "he": "Hebrew",
    "hi": "Hindi", "hu": "Hungarian", "it": "Italian", "ja": "Japanese", "ko": "Korean",
    "mk": "Macedonian", "ms": "Malay", "nl": "Dutch", "pl": "Polish", "pt": "Portuguese",
    "ro": "Romanian", "ru": "Russian", "sv": "Swedish", "sw": "Swahili", "th": "Thai",
    "tl": "Tagalog", "tr": "Turkish", "vi": "Vietnamese", "yue": "Cantonese", "zh": "Chinese",
}  # fmt: skip


@dataclass(frozen=True)
class Prompt:
    text: str
    language: str
    instruction: str | None = None
    frames: int | None = None  # the duration hint


def caption(text: str, direction: str, language: str, seconds: float | None) -> list[Prompt]:
    neutral = f"Voice and performance: {NEUTRAL}."
    transcript = json.dumps(text, ensure_ascii=False)
    hint = frames_of(seconds or _natural_s(text))
    return [
        Prompt(text, language, f"CAPTION: {how}\nTRANSCRIPT: {transcript}", hint)
        for how in (direction or neutral, neutral)
    ]


def structured(script: list[Part], direction: str, language: str) -> list[Prompt]:
    """The neutral script loses its directions, and keeps its bursts and timing."""
    undirected = [part for part in script if part.kind != "direction"]
    text, hint = spoken(script), frames_of(sum(part.seconds for part in script))
    return [
        Prompt(text, language, f"GENERAL: {how}\nSCRIPT:\n{' '.join(map(str, parts))}", hint)
        for how, parts in ((direction or NEUTRAL, script), (NEUTRAL, undirected))
    ]


def fit(script: list[Part], seconds: float) -> list[Part]:
    """Stretch the speech so that the script's numbers add up to the duration hint."""
    speech_s = sum(part.seconds for part in script if part.kind == "speech")
    other_s = sum(part.seconds for part in script) - speech_s
    return [
        replace(part, seconds=max(0.1, round(part.seconds * (seconds - other_s) / speech_s, 1)))
        if part.kind == "speech"
        else part
        for part in script
    ]


def frames_of(seconds: float) -> int:
    return min(MAX_FRAMES, max(MIN_FRAMES, math.ceil(round(FRAMES_PER_S * seconds, 6))))


def _natural_s(text: str) -> float:
    return max(2.0, SECONDS_PER_WORD * len(text.split()))
