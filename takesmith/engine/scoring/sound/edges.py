"""Faults at a passage's two ends: an ending that is cut off, and sound that is no word."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from takesmith.engine.audio import SCORING_RATE
from takesmith.engine.audio.levels import FRAME_S
from takesmith.engine.order import Order
from takesmith.engine.scoring.protocol import Word
from takesmith.engine.scoring.sound.features import Sound, Span, decibels
from takesmith.engine.scoring.words import Target
from takesmith.engine.text import Cue, Speech, SpokenWord
from takesmith.engine.text.cues import burst_family, is_action
from takesmith.engine.text.punctuation import closing_mark
from takesmith.engine.text.speech import Part

STEP_S = 0.005
# A voice takes longer than FALL_S to die away from the first level to the second.
LOUD_DB, GONE_DB, FALL_S = -15.0, -40.0, 0.008

MARGIN_S = 0.2  # how far the loud part of a word may reach beyond a recogniser's times
LONGEST_NOISE_S = 0.25
NOISE_DB = -21.0  # breaths are quieter
_WORDLESS = "burst", "noise", "stammer"  # the kinds of part for which no word need be heard


def cut_off(sound: Sound, speech: Speech) -> Iterator[Span]:
    if speech.words and closing_mark(speech.words[-1].after) == "—":
        return  # the speaker is interrupted
    size = round(STEP_S * SCORING_RATE)
    steps = sound.samples[len(sound.samples) % size :].reshape(-1, size)
    level = decibels(steps.var(axis=1)) - sound.speech_db  # the variance leaves out rumble
    if len(sounding := np.flatnonzero(level > max(LOUD_DB, sound.floor_db + 10))):
        end = np.flatnonzero(level > GONE_DB)[-1]
        if (end - sounding[-1]) * STEP_S < FALL_S:
            yield end * STEP_S - 0.2, (end + 1) * STEP_S


def is_noise(wordless_db: NDArray[np.float32], floor_db: float) -> bool:
    """Whether these frames, which hold no word, have too much sound in them."""
    return bool((wordless_db > floor_db).sum() * FRAME_S > LONGEST_NOISE_S)


def noise(sound: Sound, order: Order, words: Sequence[Word] | None) -> list[Span]:
    if not words or _asks_for_bursts(order.line.direction or ""):
        return []
    speech, heard = order.speech, (words[0].start_s, words[-1].end_s)
    # Aligning the words is dear, and most takes give no cause for it.
    if len(words) <= len(speech.words) and not any(_outside(sound, speech, heard)):
        return []
    return list(_outside(sound, speech, _spoken(speech, words)))


def _outside(sound: Sound, speech: Speech, spoken: Span) -> Iterator[Span]:
    """The noise before and after this span, unless the text asks for a sound there."""
    floor_db = max(NOISE_DB, min(sound.floor_db + 6, LOUD_DB))
    times_s = np.arange(len(sound.level)) * FRAME_S
    for parts, is_outside in (
        (speech.parts, times_s < spoken[0] - MARGIN_S),
        (speech.parts[::-1], times_s >= spoken[1] + MARGIN_S),
    ):
        if is_noise(sound.level[is_outside], floor_db) and not _opens_with_sound(parts):
            noisy_s = times_s[is_outside & (sound.level > floor_db)]
            yield noisy_s[0], noisy_s[-1] + FRAME_S


def _spoken(speech: Speech, words: Sequence[Word]) -> Span:
    """When the text is said. Words that are heard beyond it are babble."""
    target, start_s, end_s = Target(speech), words[0].start_s, words[-1].end_s
    for fault in target.check([word.text for word in words], final=True).faults:
        # If a word at the edge was not heard, the sound there may be that word.
        is_missed = len(fault.heard) < len(fault.target)
        extra = max(0, len(fault.heard) - 2 * len(fault.target))
        if fault.target.start == 0:
            start_s = -np.inf if is_missed else words[min(extra, len(words) - 1)].start_s
        if fault.target.stop == len(target.words):
            end_s = np.inf if is_missed else words[max(0, len(words) - 1 - extra)].end_s
    return start_s, end_s


def _asks_for_bursts(direction: str) -> bool:
    """A line that is said "laughing" or "chuckling" may well end in a laugh or a chuckle."""
    return bool(burst_family(re.sub(r"\b(\w+)ing\b", r"\g<0> \1 \1e", direction)))


def _opens_with_sound(parts: Sequence[Part]) -> bool:
    """Whether the text has a groan, a "Hmm" or the like before its first word."""
    for part in takewhile(lambda p: not isinstance(p, SpokenWord) or p.kind in _WORDLESS, parts):
        if part.kind in _WORDLESS or (isinstance(part, Cue) and is_action(part.text)):
            return True
    return False
