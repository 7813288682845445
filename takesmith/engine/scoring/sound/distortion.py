"""Faults of the waveform itself: clicks and clipping."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from takesmith.engine.audio import Samples
from takesmith.engine.audio.gain import factor
from takesmith.engine.audio.levels import FRAME_S
from takesmith.engine.scoring.sound.features import Sound, Span, stretches

Wave = NDArray[np.float64]

NEAR_MS = 15  # what a click must stand out from, on either side: a low voice's period
FITTED_MS = 25  # what the predictor is fitted to, on either side
PREDICTOR_ORDER = 24
JUMP_DB = 3.0  # a click's least step from one sample to the next, against the speech
SHARPER = 1.8  # times the usual bend near it, which spares testing every peak of a hiss
ALONE_DB = 6.0  # how far its prediction error must stand above the errors near it
PLAIN_DB = 38.0  # the least sum of the four signs in `_is_click`

PART_S = 15
TOP_SHARE = 0.002  # of the samples, which may lie above the height of clipping
HIGH, HIGH_SHARE = 0.7, 0.04  # clipping leaves at least this share above that part of the top
PILE_UP = 1.6  # times as many samples as at a lower height
SAME_FLAW_S = 1.0


def clicks(sound: Sound) -> list[Span]:
    found = np.zeros(int(sound.seconds / FRAME_S) + 1, bool)
    reach, speech = FITTED_MS * (sound.rate // 1000), factor(sound.speech_db)
    for at in _spikes(sound):
        wave, first = np.zeros(2 * reach), max(0, at - reach)
        around = sound.original[first : at + reach]
        wave[first - at + reach :][: len(around)] = around / speech
        found[int(at / sound.rate / FRAME_S)] |= _is_click(wave)
    return stretches(found, FRAME_S, SAME_FLAW_S)


def _spikes(sound: Sound) -> NDArray[np.intp]:
    """The samples near a large step at which the waveform bends more than anywhere close by."""
    from scipy.ndimage import maximum_filter1d, uniform_filter1d  # SciPy is slow to import

    ms = max(1, sound.rate // 1000)
    steps = np.diff(np.pad(sound.original, (0, -len(sound.original) % ms + 2), "edge"))
    bends = np.abs(np.diff(steps)).reshape(-1, ms)
    sharpest = bends.max(axis=1)
    is_peak = sharpest == maximum_filter1d(sharpest, 2 * NEAR_MS)
    is_peak &= sharpest > SHARPER * uniform_filter1d(sharpest, 2 * NEAR_MS)
    is_large = np.abs(steps[1:]).reshape(-1, ms).max(axis=1) > factor(sound.speech_db + JUMP_DB)
    at = np.flatnonzero(is_peak & maximum_filter1d(is_large, 3))
    return np.minimum(at * ms + bends[at].argmax(axis=1) + 1, len(sound.original) - 1)


def _is_click(wave: Wave) -> bool:
    """Whether the middle of the wave is a brief event that the speech around it cannot predict."""
    ms = len(wave) // (2 * FITTED_MS)

    def during(values: Wave, start_ms: int, end_ms: int) -> Wave:
        return values[(FITTED_MS + start_ms) * ms : (FITTED_MS + end_ms) * ms]

    order = min(PREDICTOR_ORDER, 3 * ms // 2)  # a click must be out of its reach 2 ms later
    predictor = _predictor(during(wave, -FITTED_MS, -2), during(wave, 2, FITTED_MS), order)
    error = np.abs(np.convolve(wave, predictor))
    size_db = _decibels(during(error, -1, 1).max())
    # The click upsets the predictions that are made from it, so those are passed over.
    near = during(error, -NEAR_MS, -2), during(error[order:], 3, NEAR_MS)
    if size_db - _decibels(max(side.max() for side in near)) < ALONE_DB:
        return False
    # A consonant's burst or a smack of the lips may be as large. But it lingers, the mouth has
    # rounded its edge, and the sound of breath rises after it.
    brief_db = size_db - _rms_db(during(error, 2, 5))
    abrupt_db = size_db - _decibels(np.abs(during(np.diff(wave, 2), -1, 1)).max())
    rise_db = _rms_db(during(error[order:], 2, 8)) - _rms_db(during(error, -12, -3))
    return size_db + brief_db + abrupt_db - rise_db / 2 > PLAIN_DB


def _predictor(before: Wave, after: Wave, order: int) -> Wave:
    """The filter that leaves the error of linear prediction, by the autocorrelation method."""
    from scipy.linalg import solve_toeplitz

    taper = np.hanning(len(before))
    tapered = np.concatenate([before * taper, after * taper, np.zeros(order)])
    lags = np.correlate(tapered, tapered[:-order])
    lags[0] += 1e-5 * (lags[0] + len(before))  # a trace of white noise keeps silence solvable
    return np.append(1, -solve_toeplitz(lags[:-1], lags[1:], check_finite=False))


def _decibels(amplitude: float) -> float:
    return 20 * np.log10(amplitude + 1e-5)


def _rms_db(wave: Wave) -> float:
    return _decibels(float(np.sqrt(wave @ wave / len(wave))))


def clipping(sound: Sound) -> list[Span]:
    """A long recording is judged in parts, since only one of them may be clipped."""
    found = np.zeros(len(sound.level), bool)
    size = min(int(FRAME_S * sound.rate), len(sound.original))
    starts = (np.arange(len(found)) * FRAME_S * sound.rate).astype(int)
    centred = sound.original - sound.original.mean()  # an offset would look like a pile
    frames = sliding_window_view(np.pad(centred, (0, size)), size)
    for part in np.array_split(np.arange(len(found)), int(sound.seconds / PART_S) + 1):
        if len(sounding := part[sound.sounding[part]]):
            heights = np.abs(frames[starts[sounding]])
            found[sounding] = heights.max(axis=1) > _clipped_above(heights.ravel())
    return stretches(found, FRAME_S, SAME_FLAW_S)


def _clipped_above(heights: Samples) -> float:
    """In speech, the higher a sample the rarer it is. Clipping piles samples up at one height.

    The pile outlasts a change of gain, resampling and lossy coding, which flat tops do not.
    """
    rank = int(len(heights) * TOP_SHARE) + 1
    top = float(np.partition(heights, -rank)[-rank])
    if np.mean(heights > HIGH * top) < HIGH_SHARE:
        return np.inf
    counts = np.histogram(heights, 15, (0.3 * top, 1.05 * top))[0] + rank
    return HIGH * top if (counts / np.minimum.accumulate(counts)).max() > PILE_UP else np.inf
