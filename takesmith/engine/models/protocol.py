"""All that the search knows of a speech model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from takesmith.engine.audio import EMPTY, Audio
from takesmith.engine.order import Order


@dataclass(frozen=True)
class Chunk:
    """What one row gained in one advance. It must not change when the rows move on."""

    settled: Audio  # new samples that no later advance will revise
    # Provisional samples after them, which the next chunk replaces.
    tail: Audio = field(default_factory=lambda: EMPTY)
    finished: bool = False  # the model ended the utterance; such a chunk has no tail
    log_likelihood: float | None = None  # mean per token, where the model gives one
    tokens: int = 0
    rounds: tuple[dict[str, float], ...] = ()  # what a token decoder did, for the trace
    phones: float | None = None  # speech sounds since the start, where the model can tell


@dataclass(frozen=True)
class Draft:
    """A chunk that is not decoded yet. Most candidates lose, and so never need to be."""

    sketch: Callable[[], Audio]  # roughly the samples that follow the parent's tail
    settle: Callable[[], Chunk]
    finished: bool
    phones: float | None = None
    log_likelihood: float | None = None


class Rows(Protocol):
    """The N continuations of one line.

    Randomness belongs to a row's position and is not forked, so clones diverge, and a row's
    output depends neither on where chunks end nor on the other rows.
    """

    def fork(self, parents: Sequence[int]) -> None:
        """Make row i a clone of row parents[i], sharing no mutable storage with any other."""

    def close(self) -> None:
        """Give back whatever the rows hold on the device."""


@dataclass(frozen=True)
class Advance:
    rows: Rows
    ms: int  # a multiple of 80


class SpeechModel(Protocol):
    sample_rate: int
    batch_lines: int  # how many lines it pays to search side by side

    def start(self, order: Order, count: int) -> Rows:
        """Read the prompt once, and return `count` rows that have said nothing yet."""

    def advance(self, batch: Sequence[Advance]) -> Sequence[Sequence[Chunk | Draft]]:
        """Continue every row of several lines. A finished row gives an empty, finished chunk."""


class Performance(Protocol):
    """A whole utterance, of which any stretch can be drawn again without touching the rest."""

    @property
    def audio(self) -> Audio: ...

    @property
    def phones(self) -> float: ...

    def redraw(self, start_s: float, end_s: float, draw: int) -> "Performance":
        """A copy with other randomness in that stretch, which may change its length."""


@runtime_checkable
class Repairable(Protocol):
    def perform(self, order: Order) -> Performance:
        """What row 0 would say, if no other row were ever chosen."""
