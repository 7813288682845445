"""Piper's default voice, saying each passage at several paces and pitches. No audio is made.

The voice's latent noise is left out. Codes have no room for it, and a decoder that cannot know
it learns the average of all that it might have been, which is a blur.
"""

from dataclasses import dataclass

import numpy as np

from takesmith.engine.audio import Samples
from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.models.mini.network import FRAMES
from takesmith.engine.models.piper.model import load
from takesmith.engine.models.piper.phonemes import Sentence
from takesmith.engine.runtime import Runtime
from takesmith.engine.settings import Settings
from takesmith.engine.text import Speech

# Standard deviations: from one reading to the next, and as a reading goes on.
LOG_PACE, LOG_PACE_DRIFT = 0.1, 0.06
PITCH_ST, PITCH_DRIFT_ST = 1.4, 0.8
LOG_RANGE = 0.25
DRIFT_IDS = 24  # about 0.8 s


@dataclass(frozen=True)
class Encoded:
    """A passage as the voice's text encoder reads it, with a row or column for each id."""

    ids: np.ndarray
    mean: np.ndarray  # of its latents
    lengths: np.ndarray  # in frames, a row for each reading


@dataclass(frozen=True)
class Reading:
    """A row for each frame. The frames fill a whole number of codes."""

    latents: Samples
    positions: np.ndarray  # of the id that is being said


class Speaker:
    def __init__(self, runtime: Runtime) -> None:
        piper = load(Settings(), runtime)
        self.voice = piper.voice
        self.axes = piper.axes_for(resolve(Line(id="any", text="Any."), Settings()))

    def encode(self, speech: Speech, readings: int, rng: np.random.Generator) -> Encoded:
        parts = [self._sentence(each, readings, rng) for each in self.voice.sentences(speech)]
        ids, mean, lengths = (np.concatenate(part) for part in zip(*parts, strict=True))
        return Encoded(ids, mean.astype(np.float16), lengths.T)

    def _sentence(
        self, sentence: Sentence, readings: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, ...]:
        config, ids = self.voice.config, np.array(sentence.ids)
        hidden, mean, _ = self.voice.run(
            "encoder", 0, input=ids[None], input_lengths=np.array([len(ids)])
        )
        scales = config.noise_scale, config.length_scale, config.noise_w_scale
        (lengths,) = self.voice.run(
            "durations",
            0,
            hidden=np.repeat(hidden, readings, axis=0),
            mask=np.ones((readings, 1, len(ids)), np.float32),
            noise=rng.standard_normal((readings, 2, len(ids)), np.float32),
            scales=np.array(scales, np.float32),
        )
        for position, seconds in sentence.pauses.items():
            lengths[:, 0, position] = seconds * config.sample_rate / config.hop_length
        return ids, mean[0].T, lengths[:, 0].T

    def read(self, passage: Encoded, reading: int, rng: np.random.Generator) -> Reading:
        count = len(passage.ids)
        pace = np.exp(_wander(count, LOG_PACE, LOG_PACE_DRIFT, rng))
        durations = np.ceil(passage.lengths[reading] / pace).astype(int)
        durations[-1] += -durations.sum() % FRAMES
        positions = np.repeat(np.arange(count), durations)
        mean = passage.mean.astype(np.float32)
        pitch, vowels = self.axes.pitch(mean), self.voice.is_vowel(passage.ids)
        excursion = pitch - np.median(pitch[vowels] if vowels.any() else pitch)
        widening = np.expm1(LOG_RANGE * np.clip(rng.standard_normal(), -2, 2))
        shift = _wander(count, PITCH_ST, PITCH_DRIFT_ST, rng) + widening * excursion
        return Reading(self.axes.raised(mean, shift)[positions], positions)

    def features(self, reading: Reading) -> Samples:
        """What Piper's decoder would be given, and so what the codec must give back."""
        mask = np.ones((1, 1, 1, len(reading.latents)), np.float32)
        (features,) = self.voice.run("flow", 0, latents=reading.latents.T[None, :, None], mask=mask)
        return features[0, :, 0].T

    def outline(self, passage: Encoded, reading: Reading) -> Samples:
        """The columns of `Frames.outline`, in their own units."""
        shares = self.voice.is_sound(passage.ids) / np.bincount(reading.positions)
        return np.column_stack([self.axes.read(reading.latents), shares[reading.positions]])


def _wander(count: int, overall: float, drift: float, rng: np.random.Generator) -> np.ndarray:
    """A value for each id: one offset for them all, and a slow random curve around it."""
    knots = np.arange(-rng.integers(DRIFT_IDS), count + DRIFT_IDS, DRIFT_IDS)
    offset, *curve = np.clip(rng.standard_normal(len(knots) + 1), -2, 2)
    return overall * offset + drift * np.interp(np.arange(count), knots, curve)
