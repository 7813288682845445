"""Other readings of an utterance than the model's own, and how well one suits a direction."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from takesmith.engine.audio import levels
from takesmith.engine.models.kokoro.network import Network
from takesmith.engine.models.kokoro.plan import FRAME_S, STEPS_PER_FRAME, Encoding, Plan, stretched
from takesmith.engine.scoring.delivery.scorer import measure, term

# Standard deviations. Lengths and range are natural logarithms, and pitch is in semitones.
TEMPO, WORD_LENGTH = 0.04, 0.10
KEY, RANGE, WORD_PITCH = 0.5, 0.12, 0.8


def varied(network: Network, encoding: Encoding, length: float, rng: np.random.Generator) -> Plan:
    """A reading with another rhythm and melody, and about `length` times as long."""
    word = np.cumsum([symbol == " " for symbol in encoding.symbols])
    lengths = np.exp(rng.normal(0, TEMPO) + WORD_LENGTH * _accents(word[-1] + 1, rng))
    plan = network.plan(encoding, stretched(encoding.durations, length * lengths[word]))
    if not plan.voiced.any():
        return plan
    word_steps = np.bincount(word, plan.durations) * STEPS_PER_FRAME
    middles = np.cumsum(word_steps) - word_steps / 2
    melody = np.interp(np.arange(len(plan.pitch)), middles, _accents(len(middles), rng))
    # The contour sweeps toward 0 Hz where voicing ends, and that is no part of the melody.
    excursion = np.clip(np.nan_to_num(plan.semitones - np.nanmedian(plan.semitones)), -6, 6)
    widening = np.expm1(rng.normal(0, RANGE))
    return plan.shifted(rng.normal(0, KEY) + widening * excursion + WORD_PITCH * melody)


def _accents(count: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """A value of either sign for each word. None is near 0, so that every variation is heard."""
    return rng.choice([-1, 1], count) * rng.uniform(0.5, 1.5, count)


def suitability(plans: Sequence[Plan], asked: Mapping[str, float]) -> float:
    """The delivery reward that a take of these plans can expect. Its level cannot be foreseen."""
    sounding = np.concatenate([plan.sounding for plan in plans])
    pitch = np.concatenate([plan.semitones[::STEPS_PER_FRAME] for plan in plans])
    phones = sum(plan.encoding.phones for plan in plans) * levels.FRAME_S / FRAME_S
    measured = measure(np.where(sounding, 0, -np.inf), pitch, phones)
    return sum(term(axis, measured.get(axis), amount) for axis, amount in asked.items())
