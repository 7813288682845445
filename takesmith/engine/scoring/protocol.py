"""All that the search knows of recognisers and style scorers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from takesmith.engine.audio import Audio, Samples
from takesmith.engine.order import Order
from takesmith.engine.runtime.hub import Repo
from takesmith.engine.take import Flaw


class Hearing(Protocol):
    """What a recogniser kept of a clip, by which it can weigh other words than those it wrote."""

    def margin(self, words: range, text: str) -> float:
        """By how many nats these words of the clip fit its sound better than `text` in their place.

        Either may be empty.
        """

    def rivals(self, index: int) -> list[str]:
        """What else may have been said where it wrote this word, such as the word twice."""


@dataclass(frozen=True)
class Word:
    text: str
    start_s: float
    end_s: float
    confidence: float = 1.0  # the probability of its least likely token, where known
    # The hearing that it came from, and its index there, if the recogniser keeps its hearings.
    origin: tuple[Hearing, int] | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class RecogniserInput:
    audio: Audio  # at SCORING_RATE
    language: str
    timed: bool = True  # False allows a recogniser to save the cost of word times


# Given a finished passage's audio, its rate, its order, and the words that were heard, if any.
FindFlaws = Callable[[Audio, int, Order, Sequence[Word] | None], tuple[Flaw, ...]]


class Recogniser(Protocol):
    def transcribe(self, batch: Sequence[RecogniserInput]) -> list[list[Word]]: ...


@dataclass(frozen=True)
class Excerpt:
    """A prefix to score: all of it, or its new audio and what was carried from its parent."""

    order: Order
    audio: Audio  # at SCORING_RATE; it runs to the prefix's edge
    start_s: float = 0.0  # where the audio starts in the take
    fresh_s: float = 0.0  # where the audio that the parent lacked starts in the take
    final: bool = True
    carried: Any = None
    phones: float | None = None  # speech sounds in the prefix, where the model can tell
    usual: dict[str, float] | None = None  # the voice's own delivery, where it has been measured
    contour: Samples | None = None  # an estimate in place of audio, if the profile takes one


@dataclass(frozen=True)
class Style:
    terms: dict[str, float] = field(default_factory=dict)  # each in 0..1; absent if unmeasurable
    carry: Any = None  # handed to the children; never changed afterwards
    # If some terms depend on where the words are: all the terms again, once those have been heard.
    given_words: Callable[[Sequence[Word]], dict[str, float]] | None = None

    def with_words(self, words: Sequence[Word]) -> "Style":
        return replace(self, terms=self.given_words(words)) if self.given_words else self


class StyleScorer(Protocol):
    context_s: float  # how much audio before the fresh part an excerpt should include

    def applies(self, order: Order) -> bool:
        """Whether any term can be measured for this order."""

    def score(self, batch: Sequence[Excerpt]) -> list[Style]: ...


@dataclass(frozen=True)
class Profile:
    """A named set of reward terms. Quality is the weighted mean of those that were measured."""

    name: str
    loader: str  # "module:function", called with (Settings, Runtime) to get a StyleScorer
    weights: dict[str, float]  # an optional term has weight 0 until the settings give it one
    repos: Callable[[dict[str, float]], tuple[Repo, ...]] = lambda weights: ()
    takes_contours: bool = False  # level and pitch are all it needs, so candidates stay undecoded
    thread_safe: bool = False  # several threads may use its scorer at once
    # The modules that it imports beyond the base install.
    needs: Callable[[dict[str, float]], tuple[str, ...]] = lambda weights: ()
