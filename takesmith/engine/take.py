"""The finished rendering of an order, and the trace of how it was found."""

import hashlib
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from takesmith.engine.methods import MethodName

Pcm = NDArray[np.int16]

ROUNDING_S = 0.001  # times are whole milliseconds

# These are stored, and `reasons.py` words them. Why a candidate won or lost:
Reason = Literal[
    # The first criterion in which it differs from its rival.
    "reward", "wer", "cer", "doubt", "places", "errors", "flaws",
    "barred", "parent", "added_errors", "unchanged", "row",
    # Why it was heard before a rival that never was.
    "promise", "log_likelihood", "turn",
    # Why it was never heard.
    "out_of_reach", "good_enough", "other_parent", "misheard_alike",
    # Why it had no rival. That may be its method, if that makes only one candidate.
    "only", "room", "earlier", MethodName,
]  # fmt: skip
# What a step that reworks a take is for, and why a step tried no more candidates.
Goal = Literal["words", "unsure", "sound", "sentence", "whole", "fit", "variant"]
Stop = Literal["passed", "mended", "habit", "limit", "capped", "parts", "too_many"]


@dataclass(frozen=True)
class Candidate:
    """One continuation tried at one step. What was not measured is None."""

    row: int
    parent: int | None  # the row of the step before that it continues
    finished: bool
    quality: float | None = None
    terms: dict[str, float] = field(default_factory=dict)
    hypothesis: str | None = None  # None: never recognised
    wer: float | None = None
    reward: float | None = None
    barred: str | None = None  # the guard that ruled it out
    reason: Reason | None = None  # None: the trace is older than reasons
    rival: int | None = None  # the row that the reason compares it with
    promise: float | None = None  # its reward as expected before any was heard
    log_likelihood: float | None = None  # of its chunk, as the model gave it at that time
    doubt: float | None = None  # the sum over its words in doubt
    places: int | None = None  # the stretches that repair would redraw
    errors: int | None = None  # words in doubt; when a take is fitted or varied, all word errors
    flaws: int | None = None  # places where its sound is spoiled
    cer: float | None = None
    speed: float | None = None  # against the take that is fitted or varied


@dataclass(frozen=True)
class Step:
    passage: int  # a long line is searched passage by passage
    edge_s: float  # how far into the take the candidates reach
    candidates: tuple[Candidate, ...]
    kept: tuple[int, ...]  # rows, best first
    committed_samples: int  # committed by this step
    rounds: tuple[dict[str, float], ...] = ()  # what a token decoder did in this step
    goal: Goal | None = None
    stop: Stop | None = None


@dataclass(frozen=True)
class Mismatch:
    """A place where the words that were heard may not be the text's."""

    word: str  # as the script writes it; empty if something extra was heard
    heard: str  # empty if nothing was
    start_s: float
    end_s: float
    doubt: float  # from 0 to 1: how likely it is that the take is wrong, and not the recogniser
    accepted: bool = False  # a listener has heard this place, and passed it

    @property
    def errors(self) -> int:
        return max(1, len(self.word.split()), len(self.heard.split()))


@dataclass(frozen=True)
class Flaw:
    """A place where the sound is spoiled, whatever the words are."""

    cause: str
    start_s: float
    end_s: float
    accepted: bool = False  # a listener has heard this place, and passed it

    @property
    def errors(self) -> int:
        return 1


class Phoneme(NamedTuple):
    ipa: str
    start_s: float
    end_s: float
    opens_word: bool = False


@dataclass(frozen=True)
class Scores:
    """The whole take as the search's own scorers hear it. What was not measured is None."""

    hypothesis: str | None = None
    wer: float | None = None
    cer: float | None = None
    word_errors: int | None = None
    words: int | None = None
    wrong_words: tuple[str, ...] = ()
    style: float | None = None
    reward: float | None = None
    terms: dict[str, float] = field(default_factory=dict)
    # When each word of `hypothesis.split()` starts and ends, in seconds.
    word_times: tuple[tuple[float, float], ...] = ()
    mismatches: tuple[Mismatch, ...] = ()
    flaws: tuple[Flaw, ...] = ()
    phonemes: tuple[Phoneme, ...] = ()  # as the model timed them, where it can tell


@dataclass(frozen=True)
class TakeSentence:
    """Where a take says one sentence of its line, so that a later take can keep it."""

    wording: str  # see `Order.wordings`
    checksum: str  # of its samples; empty if it cannot be cut from its neighbours
    start: int = 0  # in samples
    stop: int = 0
    level_db: float | None = None  # of its speech
    words: int = 0  # how many of the take's hypothesis are its own
    capped: bool = False
    terms: dict[str, float] = field(default_factory=dict)

    @property
    def can_be_cut(self) -> bool:
        """A take that was read back from a file does not know where its sentences lie."""
        return bool(self.checksum) and self.start < self.stop

    def holds(self, place: Mismatch | Flaw, rate: int) -> bool:
        start_s, end_s = self.start / rate - ROUNDING_S, self.stop / rate + ROUNDING_S
        return start_s <= place.end_s and place.start_s <= end_s


@dataclass(frozen=True)
class EarlierTake:
    """As much of a stored take as it takes to keep some of its sentences."""

    pcm: Pcm = field(repr=False)
    sample_rate: int
    scores: Scores
    sentences: tuple[TakeSentence, ...]

    def find(self, wording: str, checksum: str) -> TakeSentence | None:
        """The sentence that says this with these samples, if it can be cut out."""
        whole = (sentence for sentence in self.sentences if sentence.can_be_cut)
        return next((s for s in whole if (s.wording, s.checksum) == (wording, checksum)), None)


@dataclass(frozen=True)
class Timings:
    """Wall seconds. Work shared with other lines in a batch is divided among them."""

    search_s: float
    generate_s: float
    score_s: float
    first_commit_s: float
    load_s: float  # not part of search_s


@dataclass(frozen=True)
class Take:
    pcm: Pcm = field(repr=False)
    sample_rate: int
    scores: Scores
    timings: Timings
    steps: tuple[Step, ...] = field(repr=False)
    flags: tuple[str, ...]  # "text", "words", "sound", "capped", "length", "unverified"
    voiced_s: float
    cold: bool  # the first use of these models in its process
    device: str
    hardware: str
    peak_memory_mb: float
    versions: dict[str, str]
    measures: dict[str, float] = field(default_factory=dict)  # such as tokens_per_s
    sentences: tuple[TakeSentence, ...] = ()  # none if the line can only be said whole

    @property
    def audio_s(self) -> float:
        return len(self.pcm) / self.sample_rate

    @property
    def capped(self) -> bool:
        return "capped" in self.flags

    @property
    def pcm_sha256(self) -> str:
        return pcm_sha256(self.pcm)


def pcm_sha256(pcm: Pcm) -> str:
    return hashlib.sha256(pcm.astype("<i2").tobytes()).hexdigest()
