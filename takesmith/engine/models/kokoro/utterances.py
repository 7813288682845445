"""Putting a passage's phrases together into utterances that the model can take."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import accumulate, compress
from typing import NamedTuple

from takesmith.engine.models.kokoro.phonemes import from_espeak
from takesmith.engine.models.kokoro.voices import MAX_SYMBOLS
from takesmith.engine.text.phonemes import Phrase

# How good a place to cut each mark is, compared with a plain space.
_BREAKS = dict.fromkeys(".!?…;:—", 2) | {",": 1}


class Symbols(NamedTuple):
    """What the model says in one breath."""

    text: str
    pause_s: float  # the least silence after it
    stressed: frozenset[int] = frozenset()  # which of its words, counted from 0


def utterances(
    phrases: Sequence[Phrase], espeak_voice: str, vocabulary: Container[str]
) -> Iterator[Symbols]:
    """An utterance ends at every pause, since many voices talk straight through punctuation."""
    words: list[str] = []
    stresses: list[bool] = []
    for count, phrase in enumerate(phrases, 1):
        known = "".join(filter(vocabulary.__contains__, from_espeak(phrase.ipa, espeak_voice)))
        # A word that is too long for the model is said in pieces.
        words += re.findall(rf"\S{{1,{MAX_SYMBOLS}}}", known + phrase.mark * bool(known))
        stresses += [phrase.stressed] * (len(words) - len(stresses))
        if words and (phrase.pause_s or count == len(phrases)):
            for text in _within_limit(words):
                size = text.count(" ") + 1
                own, stresses = frozenset(compress(range(size), stresses)), stresses[size:]
                yield Symbols(text, 0 if stresses else phrase.pause_s, own)
            words = []


def _within_limit(words: list[str]) -> list[str]:
    """Cut at the strongest break that leaves no scrap, and among those nearest the middle."""
    *ends, total = accumulate(len(word) + 1 for word in words)
    if total - 1 <= MAX_SYMBOLS:
        return [" ".join(words)]

    def merit(index: int) -> tuple[bool, int, float]:
        imbalance = abs(ends[index] / total - 0.5)
        return imbalance < 0.4, _BREAKS.get(words[index][-1], 0), -imbalance

    cut = max(range(len(ends)), key=merit) + 1
    return _within_limit(words[:cut]) + _within_limit(words[cut:])
