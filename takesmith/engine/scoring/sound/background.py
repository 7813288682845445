"""Music, hum or hiss: sound that goes on where the speech dips."""

import numpy as np

from takesmith.engine.audio import Samples
from takesmith.engine.audio.levels import FRAME_S
from takesmith.engine.directions import LIMITS
from takesmith.engine.order import Order
from takesmith.engine.scoring.sound.features import (
    HERTZ,
    RUMBLE_HZ,
    Sound,
    Span,
    decibels,
    stretches,
)

WINDOW_FRAMES = round(4 / FRAME_S)  # speech dips in every band within this time
SHORT_FRAMES = round(0.8 / FRAME_S)  # a shorter word that is trimmed closely may never dip
HURRIED, FASTEST = 1.3, LIMITS["pace"][1]
FLOOR_FRAMES, FLOOR_SPREAD_DB = 4, 4.5  # a floor is this many quietest frames, as even as this
BAND_STARTS = np.searchsorted(HERTZ, [RUMBLE_HZ, 400, 1200, 3000])
# A room's tone is passed over up to the first level. Notes are noticed down to the second.
STEADY_DB, NOTES_DB = -24.0, -31.0
NOTE_BINS = slice(*np.searchsorted(HERTZ, [150, 2500]))
DIPS_SHARE = 0.1  # of the frames: the quietest, in which notes are looked for
NOTE_WIDTH, NOTE_HEIGHT = 9, 12  # a note is under this many bins wide, and this many times its base


def background(sound: Sound, order: Order) -> list[Span]:
    power, level = sound.power[1:-1], sound.level[1:-1]  # the outer frames reach past the audio
    if len(level) < SHORT_FRAMES and not _has_floor(level):
        return []
    # Fast speech may run on for seconds with no dip. A take of a set length may be that fast.
    pace = FASTEST if order.delivery.seconds or order.room_s else order.delivery.pace
    if pace > HURRIED and len(level) < SHORT_FRAMES * pace**2:
        return []
    # A whisper lies nearer to the room's tone, which is no excuse for notes.
    steady_db = STEADY_DB - min(0.0, order.delivery.level_db) / 4
    found = np.zeros(len(sound.power), bool)
    last = max(0, len(power) - WINDOW_FRAMES)
    for start in (*range(0, last, WINDOW_FRAMES // 4), last):
        if _has_background(power[start : start + WINDOW_FRAMES], sound.speech_db, steady_db):
            found[start : start + WINDOW_FRAMES + 2] = True
    return stretches(found, FRAME_S)


def _has_floor(level: Samples) -> bool:
    """A word's own edges pass quickly through their lowest levels. A background stays there."""
    quietest = np.sort(level)[:FLOOR_FRAMES]
    return len(level) > 3 * FLOOR_FRAMES and bool(np.ptp(quietest) < FLOOR_SPREAD_DB)


def _has_background(power: Samples, speech_db: float, steady_db: float) -> bool:
    bands = np.add.reduceat(power, BAND_STARTS, axis=1)
    bands = (bands[1:] + bands[:-1]) / 2
    if decibels(bands.min(axis=0).sum()) - speech_db > steady_db:
        return True
    total = bands.sum(axis=1)
    if decibels(total.min()) - speech_db < NOTES_DB:
        return False  # there is a real pause
    dips = np.argsort(total)[: round(DIPS_SHARE * len(total))]
    return bool(_peaks_db((power[dips] + power[dips + 1]) / 2) - speech_db > NOTES_DB)


def _peaks_db(power: Samples) -> float:
    """The usual power of what stands out of these frames' spectra, as notes do."""
    from scipy.ndimage import grey_opening  # SciPy is slow to import

    between_peaks = grey_opening(power, size=(1, NOTE_WIDTH))
    peaks = np.where(power > NOTE_HEIGHT * between_peaks, power, 0)[:, NOTE_BINS]
    return float(decibels(np.quantile(peaks.sum(axis=1), 0.25)))
