"""What the model is told: the conditional prompt, and the neutral one that guidance leaves."""

import json
import math
from dataclasses import dataclass

from takesmith.engine.models.moss.script import ScriptPart, spoken, total_s

FRAMES_PER_S = 12.5
MIN_FRAMES, MAX_FRAMES = 12, 750
HINT_S_PER_WORD, SHORTEST_HINT_S = 0.36, 2.0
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
    hint = _hint(seconds or HINT_S_PER_WORD * len(text.split()))
    return [
        Prompt(text, language, f"CAPTION: {how}\nTRANSCRIPT: {transcript}", hint)
        for how in (direction or neutral, neutral)
    ]


def structured(
    script: list[ScriptPart], direction: str, language: str, seconds: float | None
) -> list[Prompt]:
    """The neutral script loses its directions, and keeps its bursts and timing."""
    undirected = [part for part in script if part.kind != "direction"]
    text, script_s = spoken(script), round(total_s(script) * FRAMES_PER_S) / FRAMES_PER_S
    hint = _hint(seconds or max(HINT_S_PER_WORD * len(text.split()), script_s))
    return [
        Prompt(text, language, f"GENERAL: {how}\nSCRIPT:\n{' '.join(map(str, parts))}", hint)
        for how, parts in ((direction or NEUTRAL, script), (NEUTRAL, undirected))
    ]


def frames_of(seconds: float) -> int:
    return min(MAX_FRAMES, max(MIN_FRAMES, math.ceil(round(FRAMES_PER_S * seconds, 6))))


def _hint(seconds: float) -> int:
    return frames_of(max(SHORTEST_HINT_S, seconds))
