"""The rows of a chunk search: readings that are decoded only when someone listens to them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from takesmith.engine.audio import EMPTY, Samples
from takesmith.engine.models.piper.reading import Draws, PiperReading
from takesmith.engine.models.protocol import Chunk, PendingChunk
from takesmith.engine.order import Order

# A row with no rival is decoded this many frames ahead, to spend less on windows' overlap.
# Longer blocks are no faster, since they leave the processor's cache, and they take more memory.
BLOCK_FRAMES = 320
# A candidate is decoded some frames past its edge, so that no word is heard cut in half.
# One that is likely to be kept for several steps goes further, and is then heard once for all.
SHORT_AHEAD, LONG_AHEAD = 32, 200
TAIL_AHEAD = 4  # enough that a tail does not fade out


@dataclass(eq=False)
class PiperRow:
    """A reading, with the stretch of it that was decoded last."""

    reading: PiperReading
    first: int = 0
    decoded: Samples = field(default_factory=lambda: EMPTY)

    def audio(self, start: int, end: int, ahead: int) -> Samples:
        """From `start` to at least `end`. What has to be decoded goes `ahead` frames further."""
        hop, frames = self.reading.draws.voice.config.hop_length, self.reading.frames
        kept = self.decoded[(start - self.first) * hop :]
        reached = start + len(kept) // hop
        if reached < min(end, frames):
            kept = np.concatenate([kept, self.reading.decode(reached, min(end + ahead, frames))])
        self.first, self.decoded = start, kept
        return kept


class PiperRows:
    def __init__(self, draws: Draws, order: Order) -> None:
        self._voice, self._exhaustive = draws.voice, order.settings.exhaustive
        self._rows = [PiperRow(PiperReading.of(draws, draw)) for draw in range(len(draws.manners))]
        # With no style to choose by, the likeliest row is kept until a word goes wrong.
        noise = [manner.noise for manner in draws.manners]
        self._favourite = None if order.direction.leanings else noise.index(min(noise))
        self._ms = 0

    @property
    def _edge(self) -> int:
        config = self._voice.config
        return self._ms * config.sample_rate // (1000 * config.hop_length)

    def fork(self, parents: Sequence[int]) -> None:
        self._rows = [
            PiperRow(old.reading, old.first, old.decoded)
            if parent == draw
            else PiperRow(old.reading.redrawn(draw, self._edge))
            for draw, parent in enumerate(parents)
            for old in [self._rows[parent]]
        ]

    def close(self) -> None:
        self._rows = []

    def advance(self, ms: int) -> list[Chunk | PendingChunk]:
        start = self._edge
        self._ms += ms
        if len(self._rows) == 1:
            return [self._alone(self._rows[0], start, self._edge)]
        pending = [self._pending(draw, start) for draw in range(len(self._rows))]
        return [*self._voice.each([p.settle for p in pending])] if self._exhaustive else [*pending]

    def _alone(self, row: PiperRow, start: int, edge: int) -> Chunk:
        """No fork can change this row's future, so its audio settles right up to the edge."""
        reading, hop = row.reading, self._voice.config.hop_length
        end = min(edge, reading.frames)
        settled = row.audio(start, end, BLOCK_FRAMES)[: max(0, end - start) * hop]
        return _chunk(reading, end, settled)

    def _pending(self, draw: int, start: int) -> PendingChunk:
        row = self._rows[draw]
        reading, end = row.reading, min(self._edge, row.reading.frames)
        further = LONG_AHEAD if draw == self._favourite else 0
        return PendingChunk(
            settle=partial(self._settle, row, start, end, further),
            finished=end == reading.frames,
            contour=partial(reading.contour, end=end),
            phones=reading.phones(end),
            log_likelihood=reading.log_likelihood() if start < end else None,
        )

    def _settle(self, row: PiperRow, start: int, end: int, further: int) -> Chunk:
        """Audio settles as far behind the edge as a fork there could be heard."""
        reading, hop = row.reading, self._voice.config.hop_length
        if start >= end:
            return _chunk(reading, end, EMPTY)
        lag = self._voice.flow_reach + self._voice.decoder_reach
        first, finished = max(0, start - lag), end == reading.frames
        last = end if finished else max(0, end - lag)
        continues = len(row.decoded) > 0
        if self._exhaustive:
            samples = reading.decode(first, end, horizon=end + TAIL_AHEAD)
        else:
            samples = row.audio(first, end + SHORT_AHEAD, further)
        settled, tail, ahead = np.split(samples, [(last - first) * hop, (end - first) * hop])
        return replace(_chunk(reading, end, settled), tail=tail, ahead=ahead, continues=continues)


def _chunk(reading: PiperReading, end: int, settled: Samples) -> Chunk:
    finished = end == reading.frames
    return Chunk(settled, finished=finished, phones=reading.phones(end), phonemes=reading.phonemes)
