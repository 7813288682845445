"""Setting the pitch of a voice that has no input for it.

Pitch turns out to be nearly a linear function of a Piper voice's latents. Moving them along that
axis makes the voice itself speak higher or lower, with no processing of its sound. Each frame is
moved on its own, so forks and redraws stay exact.
"""

from collections.abc import Iterable

import numpy as np

from takesmith.engine.audio import Samples, resample
from takesmith.engine.audio.levels import FRAME_S
from takesmith.engine.scoring.delivery.pitch import semitones

SMOOTHING_FRAMES = 9  # pitch follows the latents of about a tenth of a second
RIDGE = 0.3  # with this much, a step of one along the axis is heard as about one semitone
OUTLIER_ST = 8  # further than this from the median is creak, or a wrong octave
FEWEST_FRAMES = 200


def fit_axis(spoken: Iterable[tuple[Samples, Samples]], rate: int) -> Samples:
    """The weights that give pitch in semitones, from sentences' latents and their audio.

    They are all zero for a voice with no pitch to speak of, such as a whispering one.
    """
    pairs = [_frames(latents, audio, rate) for latents, audio in spoken]
    latents, pitch = (np.concatenate(part) for part in zip(*pairs, strict=True))
    latents, pitch = latents[~np.isnan(pitch)], pitch[~np.isnan(pitch)]
    if len(pitch) < FEWEST_FRAMES:
        return np.zeros(latents.shape[1], np.float32)
    usual = np.abs(pitch - np.median(pitch)) < OUTLIER_ST
    inputs = latents[usual] - latents[usual].mean(axis=0)
    scatter = inputs.T @ inputs
    ridge = RIDGE * scatter.diagonal().mean() * np.eye(len(scatter))
    return np.linalg.solve(scatter + ridge, inputs.T @ pitch[usual]).astype(np.float32)


def _frames(latents: Samples, audio: Samples, rate: int) -> tuple[np.ndarray, Samples]:
    """The smoothed latents, and the pitch at the middle of each."""
    window = np.ones(SMOOTHING_FRAMES) / SMOOTHING_FRAMES
    smoothed = np.apply_along_axis(np.convolve, 0, latents, window, "same")
    pitch = semitones(resample(audio, rate))
    middles_s = (np.arange(len(latents)) + 0.5) * len(audio) / len(latents) / rate
    return smoothed, pitch[np.minimum((middles_s / FRAME_S).astype(int), len(pitch) - 1)]


def moved(latents: Samples, axis: Samples, by_st: np.ndarray) -> Samples:
    """The latents, with each frame's pitch raised by so many semitones."""
    return latents + np.outer(by_st, axis / (axis @ axis)).astype(np.float32)
