"""Reading and setting the pitch of a voice that has no input for it.

Pitch turns out to be nearly a linear function of a Piper voice's latents. Moving them along that
axis makes the voice itself speak higher or lower, with no processing of its sound. Each frame is
moved on its own, so forks and redraws stay exact. Level and voicing can be read off in the same
way, which lets a search compare the style of candidates without decoding them.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from takesmith.engine.audio import Samples, resample
from takesmith.engine.audio.levels import FRAME_S
from takesmith.engine.scoring.delivery.scorer import contour

SMOOTHING_FRAMES = 9  # the sound follows the latents of about a tenth of a second
RIDGE = 0.3  # with this much, a step of one along the pitch axis is heard as about one semitone
OUTLIER_ST = 8  # further than this from the median is creak, or a wrong octave
FLOOR_DB = -65  # differences between silences are not worth fitting
FEWEST_FRAMES = 200


@dataclass(frozen=True, eq=False)
class Axes:
    # A column each for level, pitch and voicing. A row for each channel, then one of constants.
    weights: Samples

    @classmethod
    def fit(cls, spoken: Iterable[tuple[Samples, Samples]], rate: int) -> "Axes":
        """From the latents of some sentences, and their audio."""
        frames = [
            (_smoothed(latents), _measured(audio, rate, len(latents))) for latents, audio in spoken
        ]
        latents, measured = (np.concatenate(part) for part in zip(*frames, strict=True))
        level, pitch = measured.T
        voiced = ~np.isnan(pitch)
        usual = np.abs(pitch - np.median(pitch[voiced] if voiced.any() else 0)) < OUTLIER_ST
        columns = (
            _regress(latents, np.maximum(level, FLOOR_DB)),
            _regress(latents[usual], pitch[usual]),
            _regress(latents, voiced.astype(float)),
        )
        return cls(np.stack(columns, axis=1).astype(np.float32))

    def pitch(self, latents: Samples) -> Samples:
        """In semitones, from an origin of no meaning. No frame's value depends on the others."""
        return (latents * self.weights[:-1, 1]).sum(axis=1)

    def raised(self, latents: Samples, semitones: np.ndarray) -> Samples:
        """A voice with no pitch to speak of, such as a whispering one, stays as it is."""
        axis = self.weights[:-1, 1]
        if not axis.any():
            return latents
        return latents + np.outer(semitones, axis / np.square(axis).sum()).astype(np.float32)

    def read(self, latents: Samples) -> Samples:
        """Each frame's level, pitch and voicing."""
        return _smoothed(np.einsum("fc,ca->fa", latents, self.weights[:-1])) + self.weights[-1]

    def contour(self, latents: Samples) -> Samples:
        """The level and pitch that each frame will have, as the delivery scorer measures them."""
        level, pitch, voicing = self.read(latents).T
        return np.stack([level, np.where(voicing > 0.5, pitch, np.nan)])


def _smoothed(frames: Samples) -> np.ndarray:
    """A moving average, which holds the first and last frames beyond the ends."""
    reach = SMOOTHING_FRAMES // 2
    padded = np.pad(frames, ((reach + 1, reach), (0, 0)), "edge")
    sums = np.cumsum(padded, axis=0, dtype=np.float64)
    return (sums[SMOOTHING_FRAMES:] - sums[:-SMOOTHING_FRAMES]) / SMOOTHING_FRAMES


def _measured(audio: Samples, rate: int, frames: int) -> Samples:
    """The level and pitch at the middle of each of the voice's frames."""
    found = contour(resample(audio, rate)).T
    middles_s = (np.arange(frames) + 0.5) * len(audio) / frames / rate
    return found[np.minimum((middles_s / FRAME_S).astype(int), len(found) - 1)]


def _regress(inputs: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The weights of a ridge regression, and then its constant."""
    if len(wanted) < FEWEST_FRAMES:
        return np.zeros(inputs.shape[1] + 1)
    centred = inputs - inputs.mean(axis=0)
    scatter = centred.T @ centred
    ridge = RIDGE * scatter.diagonal().mean() * np.eye(len(scatter))
    weights = np.linalg.solve(scatter + ridge, centred.T @ wanted)
    return np.append(weights, wanted.mean() - inputs.mean(axis=0) @ weights)
