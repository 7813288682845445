"""Silences that are longer than the text asks for at their place."""

from collections.abc import Iterator, Sequence

import numpy as np

from takesmith.engine.audio.levels import FRAME_S
from takesmith.engine.order import Order
from takesmith.engine.scoring.marks import timed_words
from takesmith.engine.scoring.protocol import Word
from takesmith.engine.scoring.sound.features import Sound, Span, stretches
from takesmith.engine.text import Cue, Pause, Speech, SpokenWord
from takesmith.engine.text.punctuation import closing_mark

QUIET_DB = -30.0, -20.0  # in a quiet room, and in the noisiest
BLIP_S = 0.06  # a sound as short as this does not end a silence
# The longest pause that a reader makes unasked: within a phrase, and at punctuation or either end.
IN_PHRASE_S, AT_MARK_S = 1.4, 2.2
SLACK_S = 0.25  # how far a recogniser may misplace a word


def silences(sound: Sound, order: Order, words: Sequence[Word] | None) -> Iterator[Span]:
    slowness = 1 / min(1.0, order.delivery.pace)
    quiet = stretches(sound.level < np.clip(sound.floor_db + 6, *QUIET_DB), FRAME_S, BLIP_S)
    if not (long := [(start, end) for start, end in quiet if end - start > IN_PHRASE_S * slowness]):
        return
    unasked_s, asked_s = _allowances(order.speech)
    earliest_s, latest_s = _gap_times(order.speech, words or [])
    allowed_s = unasked_s * slowness + asked_s
    for start_s, end_s in long:
        is_near = (earliest_s < end_s + SLACK_S) & (latest_s > start_s - SLACK_S)
        if end_s - start_s > allowed_s[is_near].max(initial=IN_PHRASE_S * slowness):
            yield start_s, end_s


def _allowances(speech: Speech) -> tuple[np.ndarray, np.ndarray]:
    """For the gap before each word and after the last: a natural pause, and what the text adds."""
    unasked_s, asked_s = [AT_MARK_S], [0.0]
    for part in speech.parts:
        if isinstance(part, SpokenWord):
            unasked_s.append(AT_MARK_S if closing_mark(part.after) else IN_PHRASE_S)
            asked_s.append(0.0)
            continue
        unasked_s[-1] = AT_MARK_S
        if isinstance(part, Pause) and part.kind == "silence":
            asked_s[-1] += part.seconds
        elif isinstance(part, Cue) and part.kind in ("pause", "burst"):
            asked_s[-1] += part.seconds or 0
    unasked_s[-1] = AT_MARK_S
    return np.array(unasked_s), np.array(asked_s)


def _gap_times(speech: Speech, words: Sequence[Word]) -> tuple[np.ndarray, np.ndarray]:
    """When each of those gaps starts and ends. With no word times, each may be anywhere."""
    times = [(word.start_s, word.end_s) for word in words for _ in word.text.split()]
    timed = timed_words(speech, " ".join(word.text for word in words), times)
    if not timed:
        anywhere = np.full(len(speech.words) + 1, np.inf)
        return -anywhere, anywhere
    places = np.searchsorted([t.start for t in timed], [w.start for w in speech.words], "right")
    own = [timed[max(0, place - 1)] for place in places]
    return np.array([0, *(w.end_s for w in own)]), np.array([*(w.start_s for w in own), np.inf])
