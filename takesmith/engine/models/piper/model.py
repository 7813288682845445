"""The Piper adapter."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import cast

import numpy as np

from takesmith.engine.audio import EMPTY, Samples, join
from takesmith.engine.models.piper.reading import REPAIRING, Draws, Reading
from takesmith.engine.models.piper.spec import fetch_voice
from takesmith.engine.models.piper.voice import Voice
from takesmith.engine.models.protocol import (
    Advance,
    Chunk,
    ForkingModel,
    PendingChunk,
    RedrawingModel,
    Utterance,
)
from takesmith.engine.order import Order
from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.sessions import usable
from takesmith.engine.settings import Settings
from takesmith.errors import ModelUnavailableError

# A row with no rival is decoded this many frames ahead, to spend less on windows' overlap.
BLOCK_FRAMES = 640
# A tail is decoded with this much of what its row would say next, so that it does not fade out.
TAIL_LOOKAHEAD = 4


class PiperRows:
    def __init__(self, draws: Draws, count: int, all_heard: bool) -> None:
        self._voice, self._all_heard = draws.voice, all_heard
        self._readings = [Reading.of(draws, draw) for draw in range(count)]
        self._ms = 0
        self._ahead = EMPTY

    @property
    def _edge(self) -> int:
        config = self._voice.config
        return self._ms * config.sample_rate // (1000 * config.hop_length)

    def fork(self, parents: Sequence[int]) -> None:
        self._readings = [
            self._readings[parent].redrawn(draw, self._edge) for draw, parent in enumerate(parents)
        ]

    def close(self) -> None:
        self._ahead = EMPTY

    def advance(self, ms: int) -> list[Chunk | PendingChunk]:
        start = self._edge
        self._ms += ms
        if len(self._readings) == 1:
            return [self._alone(self._readings[0], start, self._edge)]
        ends = [(reading, min(self._edge, reading.frames)) for reading in self._readings]
        settles = [partial(self._settle, reading, start, end) for reading, end in ends]
        if self._all_heard:
            return [*self._voice.each(settles)]
        # A scorer that wants one sketch wants them all.
        sketches = cache(partial(self._voice.each, [partial(r.sketch, start, e) for r, e in ends]))
        return [
            PendingChunk(
                sketch=partial(lambda row: sketches()[row], row),
                settle=settles[row],
                finished=end == reading.frames,
                phones=reading.phones(end),
                log_likelihood=reading.log_likelihood() if start < end else None,
            )
            for row, (reading, end) in enumerate(ends)
        ]

    def _alone(self, reading: Reading, start: int, edge: int) -> Chunk:
        """No fork can change this row's future, so its audio settles right up to the edge."""
        hop, end = self._voice.config.hop_length, min(edge, reading.frames)
        decoded = start + len(self._ahead) // hop
        if decoded < end:
            block = reading.decode(decoded, min(max(end, decoded + BLOCK_FRAMES), reading.frames))
            self._ahead = np.concatenate([self._ahead, block])
        settled, self._ahead = np.split(self._ahead, [max(0, end - start) * hop])
        return Chunk(settled, finished=end == reading.frames, phones=reading.phones(end))

    def _settle(self, reading: Reading, start: int, end: int) -> Chunk:
        """Audio settles as far behind the edge as a fork there could be heard."""
        if start >= end:
            return Chunk(EMPTY, finished=True, phones=reading.phones(end))
        lag = self._voice.flow_reach + self._voice.decoder_reach
        first, finished = max(0, start - lag), end == reading.frames
        last = end if finished else max(0, end - lag)
        samples = reading.decode(first, end, horizon=end + TAIL_LOOKAHEAD)
        settled, tail = np.split(samples, [(last - first) * self._voice.config.hop_length])
        return Chunk(settled, tail, finished, phones=reading.phones(end))


@dataclass(frozen=True, eq=False)
class PiperPerformance:
    reading: Reading
    audio: Samples

    @property
    def phones(self) -> float:
        return self.reading.phones(self.reading.frames)

    def redraw(self, start_s: float, end_s: float, draw: int) -> "PiperPerformance":
        old, voice = self.reading, self.reading.draws.voice
        hop, reach = voice.config.hop_length, voice.flow_reach + voice.decoder_reach
        start, end = (
            round(seconds * voice.config.sample_rate / hop) for seconds in (start_s, end_s)
        )
        new = old.redrawn(draw, start, end)
        changed = np.flatnonzero(new.choice != old.choice)
        if not len(changed):
            return self
        first = max(0, int(new.starts[changed[0]]) - reach)
        last = min(new.frames, int(new.starts[changed[-1] + 1]) + reach)
        rest = self.audio[(last + old.frames - new.frames) * hop :]
        pieces = self.audio[: first * hop], new.decode(first, last), rest
        return PiperPerformance(new, np.concatenate(pieces))


class Piper(RedrawingModel, ForkingModel):
    def __init__(self, voice: Voice, device: str) -> None:
        self.voice, self.device = voice, device
        self.sample_rate: int = voice.config.sample_rate

    def start(self, order: Order, count: int) -> PiperRows:
        return PiperRows(Draws(self.voice, order, count), count, order.settings.exhaustive)

    def advance(self, batch: Sequence[Advance]) -> list[list[Chunk | PendingChunk]]:
        return [cast(PiperRows, item.rows).advance(item.ms) for item in batch]

    def say(self, order: Order, draw: int) -> Utterance:
        reading = Reading.of(Draws(self.voice, order, draw + 1), draw)
        return Utterance(_decode(reading), reading.phones(reading.frames))

    def perform(self, order: Order) -> PiperPerformance:
        reading = Reading.of(Draws(self.voice, order, order.settings.n, REPAIRING), 0)
        return PiperPerformance(reading, _decode(reading))


def _decode(reading: Reading) -> Samples:
    starts = range(0, reading.frames, BLOCK_FRAMES)
    return join([reading.decode(at, min(at + BLOCK_FRAMES, reading.frames)) for at in starts])


def load(settings: Settings, runtime: Runtime) -> Piper:
    graph = fetch_voice(settings)
    if not graph.is_file():
        raise ModelUnavailableError(f"There is no voice {settings.voice}. See `takesmith voices`.")
    runtime = usable(runtime, "Piper")
    return Piper(Voice(graph, runtime), runtime.device)
