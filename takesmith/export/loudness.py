"""Loudness to a LUFS target (ITU-R BS.1770), with the peaks held under a ceiling."""

import numpy as np
import pyloudnorm
import soxr

from takesmith.engine.audio import Samples
from takesmith.engine.audio.gain import factor, limiter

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
    gain = factor(lufs - reached)
    most = gain * factor(MAX_LIMITING_DB)
    # Limiting takes some loudness away again, which the next round makes up.
    for _ in range(ROUNDS):
        result = audio * gain * limiter(peaks * gain, rate)
        reached = measure(result, rate)
        if abs(lufs - reached) < TOLERANCE_LU or gain == most:
            break
        gain = min(most, gain * factor(lufs - reached))
    return result, reached


def true_peaks(audio: Samples) -> Samples:
    """For each sample, the highest level that the waveform reaches before the next."""
    between = soxr.resample(audio, 1, OVERSAMPLING).reshape(-1, OVERSAMPLING)
    return np.maximum(np.abs(between).max(axis=1), np.abs(audio))
