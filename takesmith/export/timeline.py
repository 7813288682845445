"""Takes laid end to end or at given times, handed on as soon as they are final."""

from collections.abc import Callable
from heapq import heappop, heappush

import numpy as np

from takesmith.engine.audio import from_pcm, to_pcm
from takesmith.engine.take import Pcm

SILENCE = np.zeros(2**18, np.int16)


class Timeline:
    """Positions are counted in samples, so nothing drifts. Only unfinished audio is held."""

    def __init__(self, rate: int, write: Callable[[Pcm], None]) -> None:
        self._rate = rate
        self._write = write
        self._flushed = 0
        self._open: Pcm = SILENCE[:0]  # from _flushed on; a later take may still overlap it

    @property
    def end(self) -> int:
        return self._flushed + len(self._open)

    def add(self, pcm: Pcm, start: int) -> None:
        """Add a take that starts no earlier than the last. Takes that overlap are mixed."""
        self.flush(start)
        self._open = _mix(self._open, pcm, self._rate) if len(self._open) else pcm

    def flush(self, until: int) -> None:
        """Hand on everything before this position, with silence where there is no take."""
        while self._flushed < until:
            piece = (self._open if len(self._open) else SILENCE)[: until - self._flushed]
            self._write(piece)
            self._open = self._open[len(piece) :]
            self._flushed += len(piece)


class Turns:
    """When cued takes start. One that runs late holds back the next, unless their cues overlap."""

    def __init__(self) -> None:
        self._speaking: list[tuple[int, int]] = []  # a heap: where a cue ends, and its take
        self._free_at = 0

    def start(self, cue_start: int, cue_end: int, samples: int) -> int:
        """Takes must come in the order of their cues."""
        while self._speaking and self._speaking[0][0] <= cue_start:
            self._free_at = max(self._free_at, heappop(self._speaking)[1])
        start = max(cue_start, self._free_at)
        heappush(self._speaking, (cue_end, start + samples))
        return start


def _mix(first: Pcm, second: Pcm, rate: int) -> Pcm:
    shorter, longer = sorted((first, second), key=len)
    total = from_pcm(longer)
    total[: len(shorter)] += from_pcm(shorter)
    if np.abs(total).max() > 1:
        from takesmith.export.loudness import limiter  # SciPy is slow to import

        total *= limiter(np.abs(total), rate)
    return to_pcm(total)
