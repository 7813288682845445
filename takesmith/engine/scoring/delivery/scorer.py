"""Measuring a prefix's delivery, and comparing each measure with the voice's own."""

import math
from collections.abc import Sequence

import numpy as np

from takesmith.engine.audio import SCORING_RATE, Samples, to_numpy
from takesmith.engine.audio.levels import FRAME_S, SILENCE_DB, levels
from takesmith.engine.order import Order
from takesmith.engine.runtime import Runtime
from takesmith.engine.scoring.delivery.pitch import semitones
from takesmith.engine.scoring.protocol import Excerpt, Style
from takesmith.engine.settings import Settings

# These stand in for a voice whose own delivery has not been measured.
TYPICAL = {
    "pace": math.log2(13.5),  # speech sounds per second of sound, as a logarithm
    "pitch": 8.0,  # semitones above 100 Hz
    "range": 7.0,  # semitones from the 15th to the 85th percentile
    "energy": -26.0,  # dB below full scale
}
# How far from the voice's own a measure must lie for its term to reach 0 or 1. That is a little
# further than a direction can ask for, so that the candidates of a search are not all clipped.
SPANS = {"pace": 1.2, "pitch": 14.0, "range": 10.0, "energy": 20.0}
FEWEST_FRAMES = 5


class DeliveryScorer:
    context_s = 2 * FRAME_S  # the parent's last frames were measured without what follows them

    def applies(self, order: Order) -> bool:
        return bool(order.direction.leanings)

    def score(self, batch: Sequence[Excerpt]) -> list[Style]:
        return [_style(excerpt) for excerpt in batch]


def _style(excerpt: Excerpt) -> Style:
    found = contour(to_numpy(excerpt.audio)) if excerpt.contour is None else excerpt.contour
    if excerpt.carried is not None:
        earlier = excerpt.carried[:, : round(excerpt.start_s / FRAME_S)]
        found = np.concatenate([earlier, found], axis=1)
    measured, usual = measure(found[0], found[1], excerpt.phones), excerpt.usual or TYPICAL
    terms = {
        # Silence must not pass for quiet, nor a rasp for a monotone.
        axis: term(axis, sign * (measured[axis] - usual[axis])) if axis in measured else 0.0
        for axis, sign in excerpt.order.direction.leanings.items()
        if axis != "pace" or excerpt.phones is not None
    }
    return Style(terms, found)


def contour(audio: Samples) -> Samples:
    """Each frame's level, and each frame's pitch."""
    return np.stack([levels(audio, SCORING_RATE), semitones(audio)])


def measure(level: Samples, pitch: Samples, phones: float | None) -> dict[str, float]:
    sounding = level > SILENCE_DB
    pitched = np.sort(pitch[sounding & ~np.isnan(pitch)])
    measured = {}
    if sounding.sum() >= FEWEST_FRAMES:
        measured["energy"] = 10 * math.log10(np.mean(10 ** (level[sounding] / 10)))
        if phones:
            measured["pace"] = math.log2(phones / (FRAME_S * sounding.sum()))
    if len(pitched) >= FEWEST_FRAMES:
        trim = round(0.15 * len(pitched))
        core = pitched[trim : len(pitched) - trim]
        measured |= {"pitch": float(core.mean()), "range": float(core[-1] - core[0])}
    return measured


def term(axis: str, gained: float) -> float:
    """0.5 for the voice's own delivery, and more by what was gained the way that was asked."""
    return min(1.0, max(0.0, 0.5 + gained / SPANS[axis] / 2))


def load(settings: Settings, runtime: Runtime) -> DeliveryScorer:
    return DeliveryScorer()
