"""The Piper adapter."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import cast

import numpy as np

from takesmith.engine.audio import Samples, join
from takesmith.engine.models.piper.axes import Axes
from takesmith.engine.models.piper.reading import (
    OWN,
    REPAIRING,
    SEARCHING,
    STEADY,
    Draws,
    Manner,
    PiperReading,
    speaker_of,
)
from takesmith.engine.models.piper.rows import BLOCK_FRAMES, PiperRows
from takesmith.engine.models.piper.spec import REPO, SPEC, fetch_voice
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
from takesmith.engine.samples import sample_orders
from takesmith.engine.settings import Settings
from takesmith.engine.take import Phoneme
from takesmith.errors import ModelUnavailableError

AXES_VERSION = 1
AXES_SEEDS = 3  # how many times the sample sentences are said to find the axes


@dataclass(frozen=True, eq=False)
class PiperPerformance:
    reading: PiperReading
    audio: Samples

    @property
    def phones(self) -> float:
        return self.reading.phones(self.reading.frames)

    @property
    def phonemes(self) -> tuple[Phoneme, ...]:
        return self.reading.phonemes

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
    measures_usual = True

    def __init__(self, graph: Path, runtime: Runtime) -> None:
        self._graph, self._runtime = graph, runtime
        self.voice, self.device = Voice(graph, runtime), runtime.device
        self.sample_rate: int = self.voice.config.sample_rate
        self._axes: dict[int, Axes] = {}  # by speaker

    def draws(
        self, order: Order, count: int, others: Sequence[Manner] = SEARCHING, first: Manner = OWN
    ) -> Draws:
        manners = [first, *islice(cycle(others), count - 1)]
        return Draws(self.voice, order, manners, partial(self.axes_for, order))

    def axes_for(self, order: Order) -> Axes:
        """They are found when a speaker is first directed, and then kept."""
        speaker = speaker_of(self.voice, order)
        if speaker not in self._axes:
            name, build = f"piper-axes-{speaker}", partial(self._fit_axes, order, speaker)
            folder = self._runtime.prepared_from(self._graph, name, AXES_VERSION, build)
            self._axes[speaker] = Axes(np.load(folder / "axes.npy"))
        return self._axes[speaker]

    def _fit_axes(self, order: Order, speaker: int, folder: Path) -> None:
        """All orders share the axes, so they must not depend on which of them came first."""
        settings = order.settings.model_copy(update={"options": {"speaker": speaker}})
        line = order.line.model_copy(update={"language": order.language})
        plain = Order(line, settings)
        samples = [each for seed in range(AXES_SEEDS) for each in sample_orders(plain, seed)]
        readings = [PiperReading.of(self.draws(sample, 1), 0) for sample in samples]
        spoken = ((each.latents(0, each.frames), _decode(each)) for each in readings)
        np.save(folder / "axes.npy", Axes.fit(spoken, self.sample_rate).weights)

    def start(self, order: Order, count: int) -> PiperRows:
        return PiperRows(self.draws(order, count), order)

    def advance(self, batch: Sequence[Advance]) -> list[list[Chunk | PendingChunk]]:
        return [cast(PiperRows, item.rows).advance(item.ms) for item in batch]

    def say(self, order: Order, draw: int) -> Utterance:
        reading = PiperReading.of(self.draws(order, draw + 1), draw)
        return Utterance(_decode(reading), reading.phones(reading.frames), reading.phonemes)

    def perform(self, order: Order) -> PiperPerformance:
        reading = PiperReading.of(self.draws(order, order.settings.n, REPAIRING, STEADY), 0)
        return PiperPerformance(reading, _decode(reading))


def _decode(reading: PiperReading) -> Samples:
    starts = range(0, reading.frames, BLOCK_FRAMES)
    blocks = [partial(reading.decode, at, min(at + BLOCK_FRAMES, reading.frames)) for at in starts]
    return join(reading.draws.voice.each(blocks))


def load(settings: Settings, runtime: Runtime) -> Piper:
    graph = fetch_voice(settings)
    if graph.is_file() and Path(f"{graph}.json").is_file():
        return Piper(graph, usable(runtime, "Piper"))
    if settings.model_dir or graph.stem not in (listed.voice for listed in SPEC.voices()):
        raise ModelUnavailableError(f"There is no voice {settings.voice}. See `takesmith voices`.")
    raise ModelUnavailableError(
        f"Cannot download the voice {graph.stem}: {REPO.name} lists it, but its files cannot be "
        f"had from here. If you have them, give the path, as in --voice {graph.name}."
    )
