"""Ways in which a bad candidate can earn a good reward, and how each is caught.

A guard lowers a candidate's standing and never removes it, so a step always has a survivor.
"""

from collections.abc import Sequence
from statistics import median

import numpy as np

from takesmith.engine.audio.levels import FRAME_S, SILENCE_DB, levels
from takesmith.engine.methods import Keep
from takesmith.engine.search.listener import Listener
from takesmith.engine.search.prefix import Prefix, Transcript

# A near-copy gives way only to a rival that is nearly as good. The others give way to almost any.
PENALTIES = {None: 1.0, "copy": 0.9, "stalled": 0.01, "trailing": 0.01, "implausible": 0.01}

LONGEST_SILENCE_S = 0.76  # a whole short chunk
LONGEST_WORD_S = 1.8  # from its start to the next word's, with any pause
RELEASE_S = 0.4  # recognisers end a word before its sound dies away
LONGEST_NOISE_S = 0.25
IMPLAUSIBLE_NATS = 1.5  # per token, below the siblings' median
COPY_DB = 1.0


def penalty(prefix: Prefix) -> float:
    return PENALTIES[prefix.barred]


def bar_implausible(prefixes: Sequence[Prefix]) -> None:
    likelihoods = {p: value for p in prefixes if (value := p.source.log_likelihood) is not None}
    for prefix, likelihood in likelihoods.items():
        if likelihood < median(likelihoods.values()) - IMPLAUSIBLE_NATS:
            prefix.barred = "implausible"


def inspect(prefix: Prefix, rivals: Sequence[Prefix], listener: Listener) -> None:
    """Check a candidate that has been heard, beside the rivals that were heard before it."""
    if prefix.barred or prefix.carried_over or prefix.heard is None:
        return
    if prefix.heard.alignment.length < len(listener.target.words) or not prefix.heard.words:
        prefix.barred = "stalled" if _stalled(prefix, prefix.heard, listener) else None
    elif _trailing(prefix, prefix.heard, listener.rate):
        prefix.barred = "trailing"
    if not prefix.barred and listener.order.settings.search.keep is Keep.DISTINCT:
        prefix.barred = "copy" if _crowds_out(prefix, rivals, listener.rate) else None


def _stalled(prefix: Prefix, heard: Transcript, listener: Listener) -> bool:
    """The unspoken rest is free, so saying nothing new keeps a perfect prefix WER."""
    edge_s = prefix.length / listener.rate
    if edge_s <= listener.lead_in_s:
        return False
    if edge_s - (heard.words[-1].start_s if heard.words else listener.lead_in_s) > LONGEST_WORD_S:
        return True
    fresh = levels(prefix.audio(prefix.fork), listener.rate)
    sounding = np.flatnonzero(np.concatenate([[True], fresh > SILENCE_DB, [True]]))
    return (np.diff(sounding).max() - 1) * FRAME_S >= LONGEST_SILENCE_S


def _trailing(prefix: Prefix, heard: Transcript, rate: int) -> bool:
    """Noise holds no words, so it adds no error."""
    after = levels(prefix.audio(round((heard.words[-1].end_s + RELEASE_S) * rate)), rate)
    return (after > SILENCE_DB).sum() * FRAME_S > LONGEST_NOISE_S


def _crowds_out(prefix: Prefix, rivals: Sequence[Prefix], rate: int) -> bool:
    def envelope(candidate: Prefix) -> np.ndarray:
        return np.maximum(levels(candidate.audio(candidate.fork), rate), SILENCE_DB)

    own = envelope(prefix)
    siblings = (r for r in rivals if r.parent is prefix.parent and r.reward >= prefix.reward)
    return len(own) > 0 and any(
        len(other) == len(own) and np.abs(other - own).mean() < COPY_DB
        for other in map(envelope, siblings)
    )
