"""Loudness frame by frame, and what counts as sound."""

import math

import numpy as np
from numpy.typing import NDArray

from takesmith.engine.audio import Audio, to_numpy

FRAME_S = 0.02
SILENCE_DB = -48.0
SPEECH_RANGE_DB = 25  # below the loudest frame


def levels(audio: Audio, rate: int, frame_s: float = FRAME_S) -> NDArray[np.float32]:
    """The RMS level of each whole frame, in dB below full scale."""
    size = round(frame_s * rate)
    samples = to_numpy(audio)
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    return 10 * np.log10(np.square(frames).mean(axis=1) + 1e-10)


def voiced_seconds(audio: Audio, rate: int) -> float:
    return FRAME_S * int((levels(audio, rate) > SILENCE_DB).sum())


def speech_level(audio: Audio, rate: int) -> float | None:
    """The RMS level of the frames that are not pauses, in dB below full scale."""
    frames = levels(audio, rate)
    spoken = frames[frames > max(frames.max(initial=-100) - SPEECH_RANGE_DB, -90)]
    return round(10 * math.log10(np.mean(10 ** (spoken / 10))), 2) if len(spoken) else None


def sounding_frames(frame_levels: NDArray[np.float32], floor_db: float = SILENCE_DB) -> range:
    """What is left once the silence is trimmed from both ends. It is empty if all is silent."""
    heard = np.flatnonzero(frame_levels > floor_db)
    return range(heard[0], heard[-1] + 1) if len(heard) else range(0)
