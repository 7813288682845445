"""Loudness frame by frame, and what counts as sound."""

import numpy as np
from numpy.typing import NDArray

from takesmith.engine.audio import Audio, to_numpy

FRAME_S = 0.02
SILENCE_DB = -48.0


def levels(audio: Audio, rate: int, frame_s: float = FRAME_S) -> NDArray[np.float32]:
    """The RMS level of each whole frame, in dB below full scale."""
    size = round(frame_s * rate)
    samples = to_numpy(audio)
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    return 10 * np.log10(np.square(frames).mean(axis=1) + 1e-10)


def voiced_seconds(audio: Audio, rate: int) -> float:
    return FRAME_S * int((levels(audio, rate) > SILENCE_DB).sum())


def sound_ends_s(audio: Audio, rate: int) -> float:
    return FRAME_S * int(np.flatnonzero(levels(audio, rate) > SILENCE_DB).max(initial=-1) + 1)
