"""Pitch by the YIN method (de Cheveigné and Kawahara, 2002), on the frames of `levels`."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from takesmith.engine.audio import SCORING_RATE, Samples
from takesmith.engine.audio.levels import FRAME_S

LOWEST_HZ, HIGHEST_HZ = 65, 500
# Stricter than is usual: creak and octave errors must count as unpitched, or search seeks them out.
APERIODICITY = 0.18

_HOP = round(FRAME_S * SCORING_RATE)
_LONGEST, _SHORTEST = SCORING_RATE // LOWEST_HZ, SCORING_RATE // HIGHEST_HZ
_WINDOW = 384
_FFT = 640  # at least _WINDOW + _LONGEST, so that the correlation does not wrap around


def semitones(audio: Samples) -> Samples:
    """Each frame's pitch in semitones above 100 Hz, or NaN where there is none."""
    count = len(audio) // _HOP
    frames = sliding_window_view(np.pad(audio, (0, _FFT)), _FFT)[::_HOP][:count]
    difference = _normalised_difference(frames)
    inner = difference[:, 1:-1]
    dips = (inner < APERIODICITY) & (inner <= difference[:, 2:])
    dips[:, :_SHORTEST] = False
    lag = dips.argmax(axis=1) + 1
    before, at, after = (difference[np.arange(count), lag + step] for step in (-1, 0, 1))
    period = lag + np.clip((before - after) / (2 * (before - 2 * at + after) + 1e-9), -1, 1)
    pitch = 12 * np.log2(SCORING_RATE / 100 / np.maximum(period, 1))
    return np.where(dips.any(axis=1), pitch, np.nan).astype(np.float32)


def _normalised_difference(frames: Samples) -> Samples:
    spectra = np.fft.rfft(frames) * np.fft.rfft(frames[:, :_WINDOW], _FFT).conj()
    correlation = np.fft.irfft(spectra)[:, :_LONGEST]
    running = np.pad(np.cumsum(np.square(frames), axis=1), ((0, 0), (1, 0)))
    energy = running[:, _WINDOW : _WINDOW + _LONGEST] - running[:, :_LONGEST]
    difference = np.maximum(energy[:, :1] + energy - 2 * correlation, 0) + 1e-9
    return difference * np.arange(_LONGEST) / np.cumsum(difference, axis=1)
