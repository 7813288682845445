"""Putting timed words together from overlapping windows of audio."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product

from takesmith.engine.audio import SCORING_RATE
from takesmith.engine.scoring.protocol import RecogniserInput, Word

TIMING_SLACK_S = 0.25  # how far two hearings of one word may disagree about when it starts
DRIFT_S = 0.7  # Parakeet places a window's last words as much as this too early
CUT_WORD_S = 0.3  # a word this near a window's start may have been cut in half
OVERLAP_S = 4.0


def shifted(words: Sequence[Word], seconds: float) -> list[Word]:
    return [replace(w, start_s=w.start_s + seconds, end_s=w.end_s + seconds) for w in words]


def lost(earlier: Sequence[Word], later: Sequence[Word], start_s: float) -> bool:
    """Whether a window from `start_s` gave no words, though an earlier hearing found some there.

    Parakeet does that to about a third of the short windows that are cut from mid-sentence.
    """
    return not later and any(word.start_s >= start_s for word in earlier)


def splice(
    earlier: Sequence[Word], later: Sequence[Word], start_s: float, end_s: float
) -> list[Word]:
    """Join two hearings that overlap from `start_s` to `end_s`.

    Times jitter by more than a short word lasts, so the join is made at a word that both heard.
    Failing a sure one, it is made where they also agree on the word before.
    """
    middle, anchors = (start_s + end_s) / 2, []
    first = next((i for i, w in enumerate(earlier) if w.start_s >= start_s - DRIFT_S), len(earlier))
    for (i, old), (j, new) in product(enumerate(earlier[first:], first), enumerate(later)):
        apart_s = abs(old.start_s - new.start_s)
        if apart_s > DRIFT_S or _bare(old) != _bare(new):
            continue
        is_sure = apart_s <= TIMING_SLACK_S and old.start_s >= start_s + CUT_WORD_S
        is_pair = i and j and _bare(earlier[i - 1]) == _bare(later[j - 1])
        if is_sure or (is_pair and new.start_s >= start_s):
            anchors.append((not is_sure, abs(old.start_s - middle) + 4 * apart_s, i, j))
    if anchors:
        *_, i, j = min(anchors)
        return [*earlier[:i], *later[j:]]
    kept = [word for word in earlier if word.start_s < middle]
    seam = max(middle, kept[-1].end_s) if kept else start_s
    return kept + [word for word in later if (word.start_s + word.end_s) / 2 >= seam]


def ends_in_repeat(words: Sequence[Word]) -> bool:
    return len(words) > 1 and _bare(words[-1]) == _bare(words[-2])


def _bare(word: Word) -> str:
    return re.sub(r"\W", "", word.text.casefold())


def in_windows(
    transcribe: Callable[[Sequence[RecogniserInput]], list[list[Word]]],
    batch: Sequence[RecogniserInput],
    longest_s: float,
) -> list[list[Word]]:
    """Transcribe speech of any length with a recogniser that takes only so much at once."""
    size, overlap = round(longest_s * SCORING_RATE), round(OVERLAP_S * SCORING_RATE)
    starts = [range(0, max(1, len(speech.audio) - overlap), size - overlap) for speech in batch]
    windows = [
        replace(speech, audio=speech.audio[at : at + size], timed=speech.timed or len(own) > 1)
        for speech, own in zip(batch, starts, strict=True)
        for at in own
    ]
    heard = iter(transcribe(windows))
    transcripts = []
    for own in starts:
        words = next(heard)
        for at in own[1:]:
            start_s = at / SCORING_RATE
            words = splice(words, shifted(next(heard), start_s), start_s, start_s + OVERLAP_S)
        transcripts.append(words)
    return transcripts
