"""Parakeet's log-mel features, without torch."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from takesmith.engine.audio import Samples

FFT, HOP = 512, 160
MOST_FRAMES = 375  # the encoder's table of distances covers 30 s
PREEMPHASIS = 0.97
_WINDOW = np.pad(np.hanning(400), (FFT - 400) // 2).astype(np.float32)


def log_mel(audio: Samples, filters: Samples) -> Samples:
    emphasised = np.append(audio[:1], audio[1:] - PREEMPHASIS * audio[:-1])
    frames = sliding_window_view(np.pad(emphasised, FFT // 2), FFT)[::HOP][: len(audio) // HOP]
    power = np.square(np.abs(np.fft.rfft(frames * _WINDOW)))
    # einsum, because a BLAS call would leave its threads spinning on the encoder's cores.
    mel = np.log(np.einsum("tf,fm->tm", power, filters) + 2**-24)
    return (mel - mel.mean(axis=0)) / (mel.std(axis=0, ddof=1) + 1e-5)
