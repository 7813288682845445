"""How much to doubt a take where its words were heard otherwise than they are written.

A mismatch may be the recogniser's slip and not the voice's. We know the text, so we can ask how
well it fits the same sound, and how far the two lie apart for the ear. Both are counted in nats.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from takesmith.engine.scoring.protocol import Hearing, Word
from takesmith.engine.scoring.words import Fault, Target
from takesmith.engine.take import Mismatch

THRESHOLD = 0.5  # a mismatch with at least this doubt is a place to listen to

EVEN, SPREAD = 2.0, 4.0  # the nats at which doubt is a half, and those that raise it to 0.73
MOST_APART = 3.0  # sounds that are this far apart are plainly different words
NEAR = 1.0  # a word that it nearly wrote is taken to be one consonant away
CONFIDENT = 5.0  # stands in for the margin of a recogniser that keeps no hearing, if it is sure
MOST_WORDS = 5  # a longer run of wrong words is no slip of the recogniser's
_MARKS = '.,;:!?"“”„«»¿¡'


class Suspect(NamedTuple):
    fault: Fault
    heard: str
    doubt: float

    @property
    def size(self) -> int:
        return max(len(self.fault.target), len(self.fault.heard))

    def mismatch(self, target: Target, words: Sequence[Word], duration_s: float) -> Mismatch:
        """A missing word lies in the gap between its neighbours."""
        wanted, at = self.fault.target, self.fault.heard
        if at:
            times = words[at.start].start_s, words[at.stop - 1].end_s
        else:
            times = between(at, words, duration_s)
        start_s, end_s = sorted(round(min(max(0.0, t), duration_s), 3) for t in times)
        word = " ".join(target.words[wanted.start : wanted.stop])
        return Mismatch(word, self.heard, start_s, end_s, self.doubt)


def between(at: range, words: Sequence[Word], duration_s: float) -> tuple[float, float]:
    """From the end of the word before these to the start of the one after."""
    start_s = words[at.start - 1].end_s if at.start else 0.0
    return start_s, words[at.stop].start_s if at.stop < len(words) else duration_s


def weigh(target: Target, words: Sequence[Word]) -> list[Suspect]:
    """Each mismatch of a finished passage, in order, less the rare words that sound as asked."""
    faults = _faults(target, [word.text for word in words])
    suspects = [_weighed(fault, target, words) for fault in faults]
    suspects += _smoothed_over(target, words, faults)
    return sorted(suspects, key=lambda suspect: suspect.fault.heard.start)


def _faults(target: Target, heard: Sequence[str]) -> Sequence[Fault]:
    # Most passages have no fault, and need no dictionary.
    return (
        target.check(heard, final=True).faults
        and target.check(heard, final=True, by_sound=True).faults
    )


def _weighed(fault: Fault, target: Target, words: Sequence[Word]) -> Suspect:
    heard = words[fault.heard.start : fault.heard.stop]
    texts = [word.text for word in heard]
    written = " ".join(texts).strip(_MARKS)
    if max(len(fault.target), len(heard)) > MOST_WORDS:
        return Suspect(fault, written, 1.0)
    if (found := _origin(words, fault.heard)) is None:
        margin = CONFIDENT * min((word.confidence for word in heard), default=1.0)
    elif target.spelled_by_ear(fault.target, texts):
        margin = 0.0  # it would only compare two spellings, such as "verandar" and "verandah"
    else:
        hearing, at = found
        margin = hearing.margin(at, " ".join(target.words[fault.target.start : fault.target.stop]))
    apart = min(target.sounds_apart(fault.target, texts), MOST_APART)
    return Suspect(fault, written, _doubt(margin + apart))


def _origin(words: Sequence[Word], at: range) -> tuple[Hearing, range] | None:
    """The one hearing that these words, or those around this gap, came from, and where in it."""
    around = at or range(max(0, at.start - 1), min(len(words), at.start + 1))
    origins = {
        (origin[0], origin[1] - index) if (origin := words[index].origin) else None
        for index in around
    }
    if len(origins) != 1 or (only := origins.pop()) is None:
        return None
    hearing, offset = only
    return hearing, range(at.start + offset, at.stop + offset)


def _smoothed_over(
    target: Target, words: Sequence[Word], faults: Sequence[Fault]
) -> Iterator[Suspect]:
    """Slips that the recogniser put right, as it writes "the" for "the the"."""
    texts = [word.text for word in words]
    for index, word in enumerate(words):
        if not word.origin or _beside(index, faults):
            continue
        hearing, at = word.origin
        for rival in hearing.rivals(at):
            # The margin forgives each token a little, which is no help to a rival that has none.
            apart = NEAR if rival else MOST_APART
            doubt = _doubt(apart - hearing.margin(range(at, at + 1), rival))
            if doubt < THRESHOLD or target.is_invented([rival]):
                continue
            found = _faults(target, [*texts[:index], rival, *texts[index + 1 :]])
            if fault := _beside(index, found):  # a homophone makes none
                own = Fault(fault.target, range(index, index + 1))
                yield Suspect(own, rival.rpartition(" ")[2], doubt)
                break


def _beside(index: int, faults: Sequence[Fault]) -> Fault | None:
    return next((f for f in faults if f.heard.start - 1 <= index <= f.heard.stop), None)


def _doubt(nats: float) -> float:
    return round((1 + math.tanh((nats - EVEN) / SPREAD / 2)) / 2, 3)
