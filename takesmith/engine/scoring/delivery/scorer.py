"""Measuring a prefix's delivery, and placing each measure on a fixed scale."""

import math
from collections.abc import Sequence

import numpy as np

from takesmith.engine.audio import SCORING_RATE, Samples, to_numpy
from takesmith.engine.audio.levels import FRAME_S, SILENCE_DB, levels
from takesmith.engine.order import Order
from takesmith.engine.runtime import Runtime
from takesmith.engine.scoring.delivery.direction import interpret
from takesmith.engine.scoring.delivery.pitch import semitones
from takesmith.engine.scoring.protocol import Excerpt, Style
from takesmith.engine.settings import Settings

# The ends of each scale take in nearly all speech, so that no voice sits where a term is clipped.
SCALES = {
    "pace": (math.log2(6), math.log2(30)),  # speech sounds per second of sound, as a logarithm
    "pitch": (-6.0, 22.0),  # semitones above 100 Hz
    "range": (0.0, 20.0),  # semitones from the 15th to the 85th percentile
    "energy": (-42.0, -10.0),  # dB below full scale
}
FEWEST_FRAMES = 5


class DeliveryScorer:
    context_s = 2 * FRAME_S  # the parent's last frames were measured without what follows them

    def applies(self, order: Order) -> bool:
        return bool(interpret(order.line.direction))

    def score(self, batch: Sequence[Excerpt]) -> list[Style]:
        return [_style(excerpt) for excerpt in batch]


def _style(excerpt: Excerpt) -> Style:
    audio = to_numpy(excerpt.audio)
    contour = np.stack([levels(audio, SCORING_RATE), semitones(audio)])
    if excerpt.carried is not None:
        earlier = excerpt.carried[:, : round(excerpt.start_s / FRAME_S)]
        contour = np.concatenate([earlier, contour], axis=1)
    measured = measure(contour[0], contour[1], excerpt.phones)
    terms = {
        axis: term(axis, measured.get(axis), amount)
        for axis, amount in interpret(excerpt.order.line.direction).items()
        if axis != "pace" or excerpt.phones is not None
    }
    return Style(terms, contour)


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


def term(axis: str, value: float | None, amount: float) -> float:
    """0.5 in the middle of the scale, and more toward the end that was asked for."""
    if value is None:
        return 0.0  # silence must not pass for quiet, nor a rasp for a monotone
    low, high = SCALES[axis]
    return 0.5 + amount * (min(1.0, max(0.0, (value - low) / (high - low))) - 0.5)


def load(settings: Settings, runtime: Runtime) -> DeliveryScorer:
    return DeliveryScorer()
