"""The two ends of Kokoro's generator: the source that it shapes, and the waveform that it gives.

A spectrum has a row for every hop, which holds the magnitude of each bin and then its phase.
"""

from collections.abc import Mapping

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from takesmith.engine.audio import Samples

SAMPLE_RATE = 24_000
STEP = 300  # samples for each value of a pitch or energy contour
VOICED_HZ = 10  # the model gives a pitch near 0 where there is none

_WINDOW, _HOP = 20, 5
_HANN = np.hanning(_WINDOW + 1)[:-1].astype(np.float32)
_SINE_AMPLITUDE, _VOICED_NOISE, _UNVOICED_NOISE = 0.1, 0.003, 0.1 / 3


def source_spectrum(
    weights: Mapping[str, Samples], pitch: Samples, rng: np.random.Generator
) -> Samples:
    """The harmonics of this pitch, with noise as in training. The publisher's graph has none."""
    steps = (np.arange(len(pitch) * STEP) + 0.5) / STEP - 0.5
    cycles = np.cumsum(pitch, dtype=np.float64) * STEP / SAMPLE_RATE
    angle = (np.interp(steps, np.arange(len(pitch)), cycles) % 1 * 2 * np.pi).astype(np.float32)
    strengths = weights["m_source.l_linear.weight"].ravel()
    harmonics = sum(strength * np.sin(angle * k) for k, strength in enumerate(strengths, 1))
    noise = rng.standard_normal(len(angle), np.float32) * np.linalg.norm(strengths)
    mixed = np.where(
        np.repeat(pitch > VOICED_HZ, STEP),
        _SINE_AMPLITUDE * harmonics + _VOICED_NOISE * noise,
        _UNVOICED_NOISE * noise,
    )
    source = np.pad(np.tanh(mixed + weights["m_source.l_linear.bias"]), _WINDOW // 2, "reflect")
    bins = np.fft.rfft(sliding_window_view(source, _WINDOW)[::_HOP] * _HANN)
    return np.hstack([np.abs(bins), np.angle(bins)])


def to_waveform(spectrum: Samples) -> Samples:
    """The generator gives the logarithm of each magnitude, and a value whose sine is the phase."""
    log_magnitude, phase = np.split(spectrum, 2, axis=1)
    magnitude, phase = np.exp(log_magnitude), np.sin(phase)
    bins = magnitude * np.cos(phase) + 1j * (magnitude * np.sin(phase))
    windows = (np.fft.irfft(bins) * _HANN).reshape(len(bins), -1, _HOP)
    hops = np.zeros((len(bins) + windows.shape[1] - 1, _HOP), np.float32)
    for offset in range(windows.shape[1]):
        hops[offset : offset + len(bins)] += windows[:, offset]
    # The squares of the overlapping windows add up to 1.5. The publisher's graph does not divide
    # by that, and so it clips in the louder voices.
    return hops.ravel()[_WINDOW // 2 : -_WINDOW // 2] / 1.5
