"""The readings of an utterance, as directed and varied, and how well one suits a direction."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from takesmith.engine.audio import levels
from takesmith.engine.directions import STRESS, Delivery
from takesmith.engine.models.kokoro.network import Network
from takesmith.engine.models.kokoro.plan import (
    FRAME_S,
    STEPS_PER_FRAME,
    Encoding,
    Prosody,
    stretched,
)
from takesmith.engine.models.timing import lasting
from takesmith.engine.scoring.delivery.scorer import SPANS, measure

# Standard deviations. Lengths and range are natural logarithms, and pitch is in semitones.
TEMPO, WORD_LENGTH = 0.04, 0.10
KEY, RANGE, WORD_PITCH = 0.5, 0.12, 0.8


def reading(
    network: Network, encoding: Encoding, delivery: Delivery, rng: np.random.Generator | None
) -> Prosody:
    """The model's own reading or, with `rng`, one with another rhythm and melody, as directed."""
    lengths = 1 / STRESS.pace**encoding.stressed
    if rng:
        tempo, accents = rng.normal(0, TEMPO), _accents(encoding.words[-1] + 1, rng)
        lengths *= np.exp(tempo + WORD_LENGTH * accents)[encoding.words]
    at = partial(stretched, encoding.durations * lengths)
    durations = at(1) if delivery.pace == 1 else lasting(at(1).sum() / delivery.pace, at)
    plan = network.plan(encoding, durations)
    if rng:
        plan = _with_another_melody(plan, rng)
    return plan.widened(delivery.range).shifted(delivery.pitch_st + STRESS.pitch_st * plan.stress)


def _with_another_melody(plan: Prosody, rng: np.random.Generator) -> Prosody:
    word_steps = np.bincount(plan.encoding.words, plan.durations) * STEPS_PER_FRAME
    middles = np.cumsum(word_steps) - word_steps / 2
    melody = np.interp(np.arange(len(plan.pitch)), middles, _accents(len(middles), rng))
    widened = plan.widened(np.exp(rng.normal(0, RANGE)))
    return widened.shifted(rng.normal(0, KEY) + WORD_PITCH * melody)


def _accents(count: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """A value of either sign for each word. None is near 0, so that every variation is heard."""
    return rng.choice([-1, 1], count) * rng.uniform(0.5, 1.5, count)


def suitability(plans: Sequence[Prosody], asked: Mapping[str, float]) -> float:
    """It rises with the reward that these plans can expect. Their level cannot be foreseen."""
    sounding = np.concatenate([plan.sounding for plan in plans])
    pitch = np.concatenate([plan.semitones[::STEPS_PER_FRAME] for plan in plans])
    phones = sum(plan.encoding.phones for plan in plans) * levels.FRAME_S / FRAME_S
    measured = measure(np.where(sounding, 0, -np.inf), pitch, phones)
    if not asked.keys() <= measured.keys():
        return -np.inf
    return sum(weight * measured[axis] / SPANS[axis] for axis, weight in asked.items())
