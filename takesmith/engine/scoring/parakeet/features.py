"""Parakeet's log-mel features, without torch."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from takesmith.engine.audio import SCORING_RATE, Samples

FFT, HOP = 512, 160
MOST_FRAMES = 375  # the encoder's table of distances covers 30 s
PREEMPHASIS = 0.97
_WINDOW = np.pad(np.hanning(400), (FFT - 400) // 2).astype(np.float32)


def mel_filters(bands: int) -> Samples:
    """Triangular filters of equal area, one in each column, on Slaney's mel scale.

    That scale is linear up to 1 kHz, which is 15 mels, and then takes 27 mels to rise 6.4 times.
    """
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SCORING_RATE / 2 / 1000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    low, peak, high = edges[:-2], edges[1:-1], edges[2:]
    hertz = np.linspace(0, SCORING_RATE / 2, FFT // 2 + 1)[:, None]
    triangles = np.minimum((hertz - low) / (peak - low), (high - hertz) / (high - peak))
    return (np.maximum(triangles, 0) * (2 / (high - low))).astype(np.float32)


def log_mel(audio: Samples, filters: Samples) -> Samples:
    emphasised = np.append(audio[:1], audio[1:] - PREEMPHASIS * audio[:-1])
    frames = sliding_window_view(np.pad(emphasised, FFT // 2), FFT)[::HOP][: len(audio) // HOP]
    power = np.square(np.abs(np.fft.rfft(frames * _WINDOW)))
    mel = np.log(power @ filters + 2**-24)
    return (mel - mel.mean(axis=0)) / (mel.std(axis=0, ddof=1) + 1e-5)
