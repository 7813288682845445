"""Tying what was heard in a take to the line's text: when each word is said, and which are wrong.

Positions count the characters of the line's text, and times count from the start of the take.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from rapidfuzz.distance import Levenshtein

from takesmith.engine.scoring.words import Target
from takesmith.engine.text import Speech

Times = Sequence[Sequence[float]]  # a start and an end for each word that was heard


@dataclass(frozen=True)
class TimedWord:
    start: int
    end: int
    start_s: float
    end_s: float


@dataclass(frozen=True)
class WrongWords:
    """A run of wrong words. It covers no text if words were added, and `heard` may be empty."""

    start: int
    end: int
    heard: str
    start_s: float | None  # None for a take that was stored without word times
    end_s: float | None


def timed_words(speech: Speech, hypothesis: str | None, times: Times | None) -> list[TimedWord]:
    """Every word of the text, in order; or none, if the take has no word times."""
    if not (hypothesis and times):
        return []
    target = Target(speech)
    spans: list[tuple[float, float]] = []
    for written, heard in _stretches(target.words, hypothesis.split()):
        start_s, end_s = _span(heard, times)
        step_s = (end_s - start_s) / max(len(written), 1)
        spans += [(start_s + i * step_s, start_s + (i + 1) * step_s) for i in range(len(written))]
    words = []
    # A written form such as "5 May" is one place in the text, and several words.
    for place, group in groupby(zip(target.places, spans, strict=True), lambda pair: pair[0]):
        own = [span for _, span in group]
        words.append(TimedWord(place.start, place.stop, round(own[0][0], 3), round(own[-1][1], 3)))
    return words


def wrong_words(speech: Speech, hypothesis: str | None, times: Times | None) -> list[WrongWords]:
    target, heard = Target(speech), (hypothesis or "").split()
    found = []
    for fault in target.check(heard, final=True).faults:
        places = target.places[fault.target.start : fault.target.stop]
        after = target.places[fault.target.start - 1].stop if fault.target.start else 0
        start, end = (places[0].start, places[-1].stop) if places else (after, after)
        said = " ".join(heard[fault.heard.start : fault.heard.stop]).strip(".,!?")
        start_s, end_s = _span(fault.heard, times) if times else (None, None)
        found.append(WrongWords(start, end, said, start_s, end_s))
    return found


def _stretches(written: Sequence[str], heard: Sequence[str]) -> Iterator[tuple[range, range]]:
    """Each word that was heard as written, and the stretches between, such as a number's words."""
    letters = (
        ["".join(filter(str.isalnum, word.casefold())) for word in side]
        for side in (written, heard)
    )
    at_written = at_heard = 0
    for first, first_heard, size in Levenshtein.editops(*letters).as_matching_blocks():
        yield range(at_written, first), range(at_heard, first_heard)
        for i in range(size):
            yield range(first + i, first + i + 1), range(first_heard + i, first_heard + i + 1)
        at_written, at_heard = first + size, first_heard + size


def _span(heard: range, times: Times) -> tuple[float, float]:
    """When these words were heard or, if there are none, the gap between their neighbours."""
    if heard:
        return times[heard.start][0], times[heard.stop - 1][1]
    start_s = times[heard.start - 1][1] if heard.start else 0.0
    return start_s, max(start_s, times[heard.start][0] if heard.start < len(times) else 0.0)
