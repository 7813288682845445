"""All that the search knows of a speech model.

A model subclasses one or more of `WholeTakeModel`, `RedrawingModel` and `ForkingModel`. The first
is enough to be checked, retried and repaired; the others open finer methods of search.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from threading import BoundedSemaphore
from typing import Protocol

from takesmith.engine.audio import EMPTY, Audio, Samples
from takesmith.engine.methods import Ability
from takesmith.engine.order import Order
from takesmith.engine.take import Phoneme
from takesmith.errors import TakesmithError


class ModelBusyError(TakesmithError):
    """The model cannot answer now. The line waits and asks again, however long that takes."""

    def __init__(self, message: str, wait_s: float) -> None:
        super().__init__(message)
        self.wait_s = wait_s


@dataclass(frozen=True)
class Utterance:
    """One whole take, as a model says it."""

    audio: Audio  # mono float32 in -1..1, at the model's rate
    phones: float | None = None  # how many speech sounds it has, where the model can tell
    phonemes: tuple[Phoneme, ...] = ()  # with their times, where the model can tell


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
    # What the row will say after its tail unless it is forked. It gives the recogniser context.
    ahead: Audio = field(default_factory=lambda: EMPTY)
    continues: bool = False  # whether it goes on just as its parent's `ahead` did
    phonemes: tuple[Phoneme, ...] = ()  # since the start; they may go on past the edge


@dataclass(frozen=True)
class PendingChunk:
    """A chunk that is not decoded yet. Most candidates lose, and so never need to be."""

    settle: Callable[[], Chunk]
    finished: bool
    # An estimate of `delivery.scorer.contour`, from a time in seconds to the chunk's edge.
    contour: Callable[[float], Samples] | None = None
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


class Performance(Protocol):
    """A whole utterance, of which any stretch can be drawn again without touching the rest.

    It may also have `phonemes`, as an `Utterance` does.
    """

    @property
    def audio(self) -> Audio: ...

    @property
    def phones(self) -> float: ...

    def redraw(self, start_s: float, end_s: float, draw: int) -> "Performance":
        """A copy with other randomness in that stretch, which may change its length."""


class SpeechModel:
    """What all models have."""

    sample_rate: int
    device: str = "cpu"  # where it really runs, which need not be where it was asked to
    batch_lines: int = 1  # how many lines it pays to search side by side
    # Whether it is cheap enough to say a few sentences, from which the reward's terms then count.
    measures_usual: bool = False
    # The state of the user's own files when it was loaded from them. The loader sets this.
    fingerprint: dict[str, str] | None = None

    def rate_for(self, order: Order) -> int:
        """The sample rate of this order's take."""
        return self.sample_rate


class WholeTakeModel(SpeechModel, ABC):
    @abstractmethod
    def say(self, order: Order, draw: int) -> Utterance:
        """Say the order's text. Each draw is another take; seed it with `order.seed_for(draw)`.

        Draws are asked for in rising order and only when they are needed. A model that can plan
        a take for less than it costs to decode should rank its plans, and give the best first.
        """


class RemoteModel(WholeTakeModel):
    """A model whose `say` waits for another machine, and is called from several threads.

    The takes that have arrived are checked while others are still on their way.
    """

    device = "remote"

    def __init__(self, requests: int) -> None:
        self.slots = BoundedSemaphore(requests)  # each call of `say` holds one
        self.batch_lines = 4 * requests  # so that one slow line seldom leaves the slots idle


class RedrawingModel(WholeTakeModel):
    @abstractmethod
    def perform(self, order: Order) -> Performance:
        """The take of draw 0, in a form that can be redrawn."""


class ForkingModel(SpeechModel, ABC):
    @abstractmethod
    def start(self, order: Order, count: int) -> Rows:
        """Read the prompt once, and return `count` rows that have said nothing yet."""

    @abstractmethod
    def advance(self, batch: Sequence[Advance]) -> Sequence[Sequence[Chunk | PendingChunk]]:
        """Continue every row of several lines. A finished row gives an empty, finished chunk."""


def settle(chunk: Chunk | PendingChunk) -> Chunk:
    return chunk.settle() if isinstance(chunk, PendingChunk) else chunk


def abilities_of(model: SpeechModel) -> Ability:
    levels = {
        Ability.SAY: WholeTakeModel,
        Ability.REDRAW: RedrawingModel,
        Ability.FORK: ForkingModel,
    }
    return Ability(sum(level.value for level, kind in levels.items() if isinstance(model, kind)))
