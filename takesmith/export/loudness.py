"""Loudness to a LUFS target (ITU-R BS.1770), with the peaks held under a ceiling."""

import numpy as np
import pyloudnorm
import soxr
from scipy.ndimage import minimum_filter1d, uniform_filter1d

from takesmith.engine.audio import Samples

CEILING = 10 ** (-2 / 20)  # true peak; leaves room for a lossy codec's overshoot
LIMITER_S = 0.02  # longer than a pitch period, so that limiting does not distort
MAX_LIMITING_DB = 12
OVERSAMPLING = 4
ROUNDS = 8
TOLERANCE_LU = 0.05


def measure(audio: Samples, rate: int) -> float:
    """Integrated loudness; -inf for silence. A clip shorter than the meter's block is looped."""
    meter = pyloudnorm.Meter(rate)
    length = max(len(audio), int(meter.block_size * rate) + 1)
    return float(meter.integrated_loudness(np.resize(audio, length)))


def normalise(audio: Samples, rate: int, lufs: float) -> tuple[Samples, float]:
    """The audio at that loudness, or as near as limiting allows, and the loudness it reached."""
    reached = measure(audio, rate)
    if not np.isfinite(reached):
        return audio, reached
    peaks = true_peaks(audio)
    gain = _factor(lufs - reached)
    most = gain * _factor(MAX_LIMITING_DB)
    # Limiting takes some loudness away again, which the next round makes up.
    for _ in range(ROUNDS):
        result = audio * gain * limiter(peaks * gain, rate)
        reached = measure(result, rate)
        if abs(lufs - reached) < TOLERANCE_LU or gain == most:
            break
        gain = min(most, gain * _factor(lufs - reached))
    return result, reached


def true_peaks(audio: Samples) -> Samples:
    """For each sample, the highest level that the waveform reaches before the next."""
    between = soxr.resample(audio, 1, OVERSAMPLING).reshape(-1, OVERSAMPLING)
    return np.maximum(np.abs(between).max(axis=1), np.abs(audio))


def limiter(peaks: Samples, rate: int) -> Samples:
    """A smooth gain, at most 1, that keeps every peak under the ceiling."""
    width = int(LIMITER_S * rate) | 1
    needed = CEILING / np.maximum(peaks, CEILING)
    return uniform_filter1d(minimum_filter1d(needed, width), width)


def _factor(decibels: float) -> float:
    return 10 ** (decibels / 20)
