"""Changing the level of audio without clipping it."""

import numpy as np
from numpy.typing import NDArray

from takesmith.engine.audio import Samples

CEILING = 10 ** (-2 / 20)  # leaves room for a lossy codec's overshoot
LIMITER_S = 0.02  # longer than a pitch period, so that limiting does not distort


def factor(decibels: float) -> float:
    return 10 ** (decibels / 20)


def amplified(audio: Samples, rate: int, frames_db: NDArray[np.float64], limit: bool) -> Samples:
    """With a gain for each of its equally long frames. A peak affects LIMITER_S on either side."""
    if not frames_db.any() and not limit:
        return audio
    middles = (np.arange(len(frames_db)) + 0.5) * len(audio) / len(frames_db)
    gain = np.interp(np.arange(len(audio)), middles, 10 ** (frames_db / 20))
    audio = (audio * gain).astype(np.float32)
    peaks = np.abs(audio)
    return audio * limiter(peaks, rate) if limit and peaks.max() > CEILING else audio


def limiter(peaks: Samples, rate: int) -> Samples:
    """A smooth gain, at most 1, that keeps every peak under the ceiling."""
    from scipy.ndimage import minimum_filter1d, uniform_filter1d  # SciPy is slow to import

    width = int(LIMITER_S * rate) | 1
    needed = CEILING / np.maximum(peaks, CEILING)
    return uniform_filter1d(minimum_filter1d(needed, width), width)
