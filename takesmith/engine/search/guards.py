"""Ways in which a bad candidate can earn a good reward, and how each is caught.

A guard lowers a candidate's standing and never removes it, so a step always has a survivor.
"""

from collections.abc import Sequence
from statistics import median

import numpy as np

from takesmith.engine.audio.levels import FRAME_S, SILENCE_DB, levels
from takesmith.engine.scoring.sound.edges import is_noise
from takesmith.engine.search.listener import Listener
from takesmith.engine.search.prefix import Prefix, Transcript

SPOILED = "spoiled"
PENALTY = 0.01  # a barred candidate gives way to almost any other

LONGEST_SILENCE_S = 0.76  # nearly all of a usual chunk
LONGEST_WORD_S = 1.8  # from its start to the next word's, with any pause
RELEASE_S = 0.4  # recognisers end a word before its sound dies away
IMPLAUSIBLE_NATS = 1.5  # per token, below the siblings' median


def bar_implausible(prefixes: Sequence[Prefix]) -> None:
    likelihoods = {p: value for p in prefixes if (value := p.source.log_likelihood) is not None}
    for prefix, likelihood in likelihoods.items():
        if likelihood < median(likelihoods.values()) - IMPLAUSIBLE_NATS:
            prefix.barred = "implausible"


def inspect(prefix: Prefix, listener: Listener) -> None:
    """Check a candidate that has been heard, if there is a recogniser to hear it."""
    if prefix.barred or prefix.carried_over:
        return
    if prefix.heard:
        prefix.barred = _lack_of_progress(prefix, prefix.heard, listener)
    if prefix.source.finished:
        prefix.flaws = listener.flaws(prefix.audio(), prefix.heard)
        # What lies before the fork spoils all its rivals too.
        if any(flaw.end_s * listener.rate >= prefix.fork for flaw in prefix.flaws):
            prefix.barred = prefix.barred or SPOILED


def _lack_of_progress(prefix: Prefix, heard: Transcript, listener: Listener) -> str | None:
    if heard.alignment.length < len(listener.target.words) or not heard.words:
        return "stalled" if _stalled(prefix, heard, listener) else None
    if _trailing(prefix, heard, listener.rate):
        return "trailing"
    if not prefix.source.finished and _silent(prefix, listener.rate):
        return "stalled"  # it has said its line, and cannot find the end
    return None


def _stalled(prefix: Prefix, heard: Transcript, listener: Listener) -> bool:
    """The unspoken rest is free, so saying nothing new keeps a perfect prefix WER."""
    edge_s = prefix.length / listener.rate
    if edge_s <= listener.lead_in_s:
        return False
    if edge_s - (heard.words[-1].start_s if heard.words else listener.lead_in_s) > LONGEST_WORD_S:
        return True
    return _silent(prefix, listener.rate)


def _silent(prefix: Prefix, rate: int) -> bool:
    """A chunk can be shorter than such a silence, so the one before it may count too."""
    start = min(prefix.fork, prefix.length - round((LONGEST_SILENCE_S + FRAME_S) * rate))
    fresh = levels(prefix.audio(max(0, start)), rate)
    sounding = np.flatnonzero(np.concatenate([[True], fresh > SILENCE_DB, [True]]))
    return (np.diff(sounding).max() - 1) * FRAME_S >= LONGEST_SILENCE_S


def _trailing(prefix: Prefix, heard: Transcript, rate: int) -> bool:
    """Noise holds no words, so it adds no error."""
    after = levels(prefix.audio(round((heard.words[-1].end_s + RELEASE_S) * rate)), rate)
    return is_noise(after, SILENCE_DB)
