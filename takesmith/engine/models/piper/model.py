"""The Piper adapter."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import cycle, islice
from pathlib import Path
from typing import cast

import numpy as np

from takesmith.engine.audio import EMPTY, Samples, join
from takesmith.engine.directions.sample import sample_orders
from takesmith.engine.models.piper.pitch_axis import fit_axis
from takesmith.engine.models.piper.reading import (
    OWN,
    REPAIRING,
    SEARCHING,
    Draws,
    Manner,
    Reading,
    speaker_of,
)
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
from takesmith.engine.scoring.delivery.usual import measure_usual
from takesmith.engine.settings import Settings
from takesmith.errors import ModelUnavailableError

# A row with no rival is decoded this many frames ahead, to spend less on windows' overlap.
BLOCK_FRAMES = 640
# A tail is decoded with this much of what its row would say next, so that it does not fade out.
TAIL_LOOKAHEAD = 4
AXIS_VERSION = 1
AXIS_SEEDS = 3  # how many times the sample sentences are said to find the pitch axis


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
    def __init__(self, graph: Path, runtime: Runtime) -> None:
        self._graph, self._runtime = graph, runtime
        self.voice, self.device = Voice(graph, runtime), runtime.device
        self.sample_rate: int = self.voice.config.sample_rate
        self._axes: dict[int, Samples] = {}  # by speaker

    def draws(
        self, order: Order, count: int, others: Sequence[Manner] = SEARCHING, first: Manner = OWN
    ) -> Draws:
        manners = [first, *islice(cycle(others), count - 1)]
        return Draws(self.voice, order, manners, partial(self._pitch_axis, order))

    def _pitch_axis(self, order: Order) -> Samples:
        """It is found when a speaker is first asked for a pitch, and then kept."""
        speaker = speaker_of(self.voice, order)
        if speaker not in self._axes:
            name, build = f"piper-pitch-{speaker}", partial(self._find_axis, order, speaker)
            folder = self._runtime.prepared_from(self._graph, name, AXIS_VERSION, build)
            self._axes[speaker] = np.load(folder / "axis.npy")
        return self._axes[speaker]

    def _find_axis(self, order: Order, speaker: int, folder: Path) -> None:
        """All orders share the axis, so it must not depend on which of them came first."""
        settings = order.settings.model_copy(update={"options": {"speaker": speaker}})
        line = order.line.model_copy(update={"language": order.language})
        plain = Order(line, settings)
        samples = [each for seed in range(AXIS_SEEDS) for each in sample_orders(plain, seed)]
        readings = [Reading.of(self.draws(sample, 1), 0) for sample in samples]
        spoken = ((each.latents(0, each.frames), _decode(each)) for each in readings)
        np.save(folder / "axis.npy", fit_axis(spoken, self.sample_rate))

    def usual_delivery(self, order: Order) -> dict[str, float]:
        return measure_usual(self, order, self._runtime)

    def start(self, order: Order, count: int) -> PiperRows:
        return PiperRows(self.draws(order, count), count, order.settings.exhaustive)

    def advance(self, batch: Sequence[Advance]) -> list[list[Chunk | PendingChunk]]:
        return [cast(PiperRows, item.rows).advance(item.ms) for item in batch]

    def say(self, order: Order, draw: int) -> Utterance:
        reading = Reading.of(self.draws(order, draw + 1), draw)
        return Utterance(_decode(reading), reading.phones(reading.frames))

    def perform(self, order: Order) -> PiperPerformance:
        reading = Reading.of(self.draws(order, order.settings.n, REPAIRING), 0)
        return PiperPerformance(reading, _decode(reading))


def _decode(reading: Reading) -> Samples:
    starts = range(0, reading.frames, BLOCK_FRAMES)
    return join([reading.decode(at, min(at + BLOCK_FRAMES, reading.frames)) for at in starts])


def load(settings: Settings, runtime: Runtime) -> Piper:
    graph = fetch_voice(settings)
    if not graph.is_file():
        raise ModelUnavailableError(f"There is no voice {settings.voice}. See `takesmith voices`.")
    return Piper(graph, usable(runtime, "Piper"))
