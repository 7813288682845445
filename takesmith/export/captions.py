"""A line's words as a reader sees them, in sentences, with the time at which each is said."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import regex

from takesmith.engine.scoring.marks import TimedWord, Times, timed_words
from takesmith.engine.text import Pause, Speech
from takesmith.engine.text.prose import Prose

# A word takes along the marks that follow it, such as a dash or a comma that was left stranded.
_WORD = regex.compile(r"\W*?\w[^\s。！？]*+[。！？」』]*+(?:\s++[^\w\s]++(?=\s|$))*+\s*+")
_SENTENCE_END = regex.compile(r"[.!?…。！？।؟]\W*$")
_STRANDED = regex.compile(r"(?:,\s*+|\s++)(?=[,.!?]\s*$)(?<!\. )")


class CaptionWord(NamedTuple):
    text: str  # with the space that follows it
    start_s: float


def timed_sentences(
    speech: Speech, hypothesis: str | None, times: Times | None, length_s: float
) -> list[list[CaptionWord]]:
    """Without a recogniser's times, each word gets a share of the take by its length."""
    prose = Prose(speech.source, speech.language)
    words = list(_WORD.finditer(prose.text))
    places = [prose.origin(word.start()) for word in words]
    heard = timed_words(speech, hypothesis, times)
    ends = [word.end for word in heard]
    stops = [
        p.start for p in speech.parts if isinstance(p, Pause) and p.kind in ("sentence", "silence")
    ]
    sentences: list[list[CaptionWord]] = []
    for index, (word, place) in enumerate(zip(words, places, strict=True)):
        if heard:
            start_s = _time_at(heard[min(bisect_right(ends, place), len(heard) - 1)], place)
        else:
            start_s = length_s * word.start() / len(prose.text)
        if not index or (
            _SENTENCE_END.search(words[index - 1][0])
            and _any_within(stops, places[index - 1], place)
        ):
            sentences.append([])
        sentences[-1].append(CaptionWord(_STRANDED.sub("", word[0]), start_s))
    return sentences


def _time_at(word: TimedWord, place: int) -> float:
    """One timed stretch may be several written words, as in "5 May"."""
    share = min(1, max(0, place - word.start) / (word.end - word.start))
    return word.start_s + share * (word.end_s - word.start_s)


def _any_within(positions: Sequence[int], first: int, last: int) -> bool:
    return bisect_left(positions, first) < bisect_right(positions, last)
