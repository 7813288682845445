"""A change of voice: a pause on whose two sides the timbre and the pitch differ too much."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from takesmith.engine.audio import Samples
from takesmith.engine.audio.levels import FRAME_S
from takesmith.engine.scoring.delivery.pitch import semitones
from takesmith.engine.scoring.sound.features import HERTZ, HOP, Sound, Span
from takesmith.engine.text import Speech

Frames = NDArray[np.intp]

BANDS, COEFFICIENTS = 64, 44  # finer than is usual for words, since voices differ in the detail
VOWEL_DB = -18.0
# Frames of vowels on each side of a break, and frames without any that make a break.
FEWEST, MOST, BREAK = 30, 200, 5
SHRINKAGE = 0.1  # toward the covariance's diagonal, since there are few frames to estimate it from
CHANGED = 17.5  # by `_distance`; frames are far from independent, so one voice reaches about 10
PER_SEMITONE = 1.08  # how much more that distance counts, as the two ranges of pitch part
FEWEST_PITCHED = 10


def _filters() -> Samples:
    """Triangular bands from 70 to 7,400 Hz, which widen more slowly than the mel scale's."""
    warped = np.log1p(HERTZ / 1500)
    lowest, highest = np.log1p(70 / 1500), np.log1p(7400 / 1500)
    middles, width = np.linspace(lowest, highest, BANDS + 2, retstep=True)
    return np.maximum(0, 1 - np.abs(warped[:, None] - middles[1:-1]) / width).astype(np.float32)


_FILTERS = _filters()
# The cosine transform, without the coefficient that stands for the level.
_COSINES = np.cos(np.pi / BANDS * np.outer(np.arange(BANDS) + 0.5, np.arange(COEFFICIENTS) + 1))


def voice_changes(sound: Sound, speech: Speech) -> Iterator[Span]:
    if _has_turn(speech):
        return
    is_dark = sound.power[:, HERTZ < 1500].sum(axis=1) > sound.power[:, HERTZ >= 3000].sum(axis=1)
    vowels = np.flatnonzero((sound.level > VOWEL_DB) & is_dark)
    breaks = np.flatnonzero(np.diff(vowels) > BREAK) + 1
    breaks = breaks[(breaks >= FEWEST) & (breaks <= len(vowels) - FEWEST)]
    if not len(breaks):
        return
    cepstra = np.log(sound.power[vowels] @ _FILTERS + 1e-12) @ _COSINES
    changes = np.array([_change(sound, vowels, cepstra, at) for at in breaks.tolist()])
    # The breaks near a change show it too, though less.
    while changes.max() > CHANGED:
        at = breaks[changes.argmax()]
        yield vowels[at - 1] * FRAME_S, (vowels[at] + 1) * FRAME_S
        changes[np.abs(breaks - at) < MOST] = 0


def _has_turn(speech: Speech) -> bool:
    """Whether a cue within the passage asks for another manner, or for a groan or the like."""
    starts = [cue.start for cue in speech.cues if cue.kind == "direction"]
    is_within = bool(speech.words) and any(start > speech.words[0].start for start in starts)
    return is_within or any(cue.kind == "burst" for cue in speech.cues)


def _change(sound: Sound, vowels: Frames, cepstra: NDArray[np.float64], at: int) -> float:
    before, after = slice(max(0, at - MOST), at), slice(at, at + MOST)
    distance = _distance(cepstra[before], cepstra[after])
    if distance < CHANGED / 2:
        return distance  # pitch is dear to measure, and would seldom tip this
    return distance * PER_SEMITONE ** _apart(sound, vowels[before], vowels[after])


def _distance(first: NDArray[np.float64], second: NDArray[np.float64]) -> float:
    """Hotelling's T-squared of two sets of frames, for each coefficient."""
    shift = first.mean(axis=0) - second.mean(axis=0)
    centred = np.concatenate([first - first.mean(axis=0), second - second.mean(axis=0)])
    covariance = centred.T @ centred / len(centred)
    shrunk = (1 - SHRINKAGE) * covariance + SHRINKAGE * np.diag(covariance.diagonal() + 1e-6)
    weight = len(first) * len(second) / len(centred)
    return float(weight * shift @ np.linalg.solve(shrunk, shift) / COEFFICIENTS)


def _apart(sound: Sound, first: Frames, second: Frames) -> float:
    """The semitones between the middle halves of two stretches' pitch, or 0 if they overlap."""
    quartiles = []
    for frames in (first, second):
        pitch = semitones(sound.samples[frames[0] * HOP : (frames[-1] + 1) * HOP])
        pitch = pitch[frames - frames[0]]
        if np.isfinite(pitch).sum() < FEWEST_PITCHED:
            return 0.0
        quartiles.append(np.nanquantile(pitch, [0.25, 0.75]))
    lows, highs = zip(*quartiles, strict=True)
    return max(0.0, max(lows) - min(highs))
