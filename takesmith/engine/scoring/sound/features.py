"""What the checks share: a passage's level and spectrum, frame by frame."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from takesmith.engine.audio import SCORING_RATE, Audio, Samples, resample, to_numpy
from takesmith.engine.audio.levels import FRAME_S

Span = tuple[float, float]  # a start and an end, in seconds

HOP = round(FRAME_S * SCORING_RATE)
WINDOW = 512
HERTZ = np.fft.rfftfreq(WINDOW, 1 / SCORING_RATE)
RUMBLE_HZ = 60  # what lies below this is hardly heard, and microphones pick up much of it
INAUDIBLE_DB = -70.0  # against full scale
SOUNDING_DB = -20.0
BLOCK = 2048  # frames transformed at once, which bounds the memory that a long recording takes

_TAPER = np.hanning(WINDOW).astype(np.float32)
_TAPER *= np.sqrt(
    2 / WINDOW / np.square(_TAPER).sum()
)  # so that a frame's bins add up to its power


class Sound:
    """A passage. Levels are compared with its own speech, so that its gain changes nothing."""

    def __init__(self, audio: Audio, rate: int) -> None:
        self.original, self.rate = np.clip(to_numpy(audio), -1, 1), rate  # as it will be stored
        self.seconds = len(self.original) / rate
        self.samples: Samples = resample(self.original, rate)
        self.power = _spectrogram(self.samples)  # by frame and by bin
        level = decibels(self.power[:, HERTZ > RUMBLE_HZ].sum(axis=1))
        self.is_silent = level.max() < INAUDIBLE_DB
        self.speech_db = float(np.percentile(level[level > level.max() - 35], 75))
        self.level = level - self.speech_db  # of each frame
        self.floor_db = float(np.percentile(self.level, 3))  # the room's tone, if there is any
        self.sounding = self.level > SOUNDING_DB


def decibels(power: Samples) -> Samples:
    return 10 * np.log10(power + 1e-12)


def _spectrogram(samples: Samples) -> Samples:
    """Frame `i` is centred on the same stretch as frame `i` of `levels`."""
    from scipy.fft import rfft  # SciPy is slow to import

    padded = np.pad(samples, ((WINDOW - HOP) // 2, WINDOW))
    frames = sliding_window_view(padded, WINDOW)[::HOP][: max(1, len(samples) // HOP)]
    blocks = (rfft(frames[at : at + BLOCK] * _TAPER) for at in range(0, len(frames), BLOCK))
    return np.concatenate([np.square(np.abs(block)) for block in blocks])


def stretches(marked: NDArray[np.bool_], step_s: float, bridged_s: float = 0.0) -> list[Span]:
    """The runs of marked steps. Runs that are at most `bridged_s` apart count as one."""
    at = np.flatnonzero(marked)
    if not len(at):
        return []
    breaks = np.flatnonzero(np.diff(at) > 1 + round(bridged_s / step_s))
    starts, stops = at[np.r_[0, breaks + 1]], at[np.r_[breaks, -1]] + 1
    return list(zip((starts * step_s).tolist(), (stops * step_s).tolist(), strict=True))
