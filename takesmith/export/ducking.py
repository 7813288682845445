"""Speech mixed over a film's own sound, which is turned down under it."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from takesmith.engine.audio import Samples

Frames = NDArray[np.float32]  # a row for each sample, and a column for each channel

MARGIN_DB = 18  # how far the film's loudest moment under a line stays below that line
LEAST_DB = 9  # even a quiet film is turned down, since it has voices of its own
MOMENT_S = 0.4  # as in BS.1770's momentary loudness
ATTACK_S, HOLD_S, RELEASE_S = 0.2, 0.15, 0.5
BLOCK = 2**16
# The speech's gain in each channel, by how many there are. In surround, the third is the centre.
_PANS = {1: [1], 2: [0.5**0.5] * 2, 6: np.eye(6)[2], 8: np.eye(8)[2]}


class Mixer:
    """It holds the sound under one line at a time, and passes the rest straight on.

    A compressor would react only once a line had begun. This knows of each line beforehand.
    """

    def __init__(
        self,
        rate: int,
        channels: int,
        read: Callable[[int], Frames],
        write: Callable[[Frames], None],
    ) -> None:
        """`read` gives the film's next samples, exactly as many as are asked for."""
        self._rate, self._read, self._write = rate, read, write
        self._pan = np.array(_PANS[channels], np.float32)
        self._flushed = 0
        # These three run from `_flushed` on.
        self._film: Frames = np.zeros((0, channels), np.float32)
        self._speech: Samples = np.zeros(0, np.float32)
        self._down_db: Samples = np.zeros(0, np.float32)

    def add(self, speech: Samples, start: int, until: int) -> None:
        """Add a line that starts no earlier than the last. The film stays down until `until`."""
        attack, hold, release = (round(s * self._rate) for s in (ATTACK_S, HOLD_S, RELEASE_S))
        self.flush(start - attack)
        first = start - self._flushed
        last, held = first + len(speech), max(start + len(speech), until) - self._flushed + hold
        self._extend(held + release)
        self._speech[first:last] += speech
        depth_db = max(LEAST_DB, MARGIN_DB - self._lead_db(speech, self._film[first:last]))
        corners = first - attack, first, held, held + release
        dip = np.interp(np.arange(len(self._down_db)), corners, (0, depth_db, depth_db, 0))
        np.maximum(self._down_db, dip, out=self._down_db)

    def flush(self, until: int) -> None:
        """Hand on everything before this position."""
        if (size := min(len(self._film), until - self._flushed)) > 0:
            gain = 10 ** (self._down_db[:size, None] / -20)
            self._write(self._film[:size] * gain + self._speech[:size, None] * self._pan)
            self._film, self._speech = self._film[size:], self._speech[size:]
            self._down_db = self._down_db[size:]
            self._flushed += size
        while (size := min(BLOCK, until - self._flushed)) > 0:
            self._write(self._read(size))
            self._flushed += size

    def _extend(self, size: int) -> None:
        more = max(0, size - len(self._film))
        self._film = np.concatenate([self._film, self._read(more)])
        self._speech, self._down_db = (np.pad(x, (0, more)) for x in (self._speech, self._down_db))

    def _lead_db(self, speech: Samples, film: Frames) -> float:
        """How far the line's mean power is above the loudest moment of all channels together."""
        if not (speech.any() and film.any()):
            return MARGIN_DB
        energy = np.concatenate([[0], np.einsum("ij,ij->i", film, film).cumsum(dtype=float)])
        moment = min(len(film), round(MOMENT_S * self._rate))
        loudest = (energy[moment:] - energy[:-moment]).max() / moment
        return float(10 * np.log10(np.square(speech).mean() / max(loudest, 1e-12)))
