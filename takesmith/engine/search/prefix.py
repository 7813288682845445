"""A node of the search tree: the audio from the start of a passage to one row's edge."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from takesmith.engine.audio import EMPTY, Audio, join
from takesmith.engine.models.protocol import Chunk, PendingChunk
from takesmith.engine.scoring.doubt import THRESHOLD, Suspect, weigh
from takesmith.engine.scoring.protocol import Style, Word
from takesmith.engine.scoring.reward import reward
from takesmith.engine.scoring.words import Alignment, Target
from takesmith.engine.search.batching import Clock
from takesmith.engine.take import Candidate, Flaw


@dataclass(frozen=True)
class Transcript:
    target: Target
    words: list[Word]
    alignment: Alignment
    wer: float
    whole: bool  # from one hearing of all the audio, not from windows
    ahead: Sequence[Word] = ()  # the words that were heard past the prefix's edge
    heard_to: int = 0  # the sample at which that hearing ended

    @property
    def hypothesis(self) -> str:
        return " ".join(word.text for word in self.words)

    @cached_property
    def doubtful(self) -> list[Suspect]:
        """The places to listen to, in order. Only finished speech is asked for them."""
        suspects = weigh(self.target, self.words)
        return [suspect for suspect in suspects if suspect.doubt >= THRESHOLD]

    @property
    def doubt(self) -> float:
        return sum(suspect.doubt * suspect.size for suspect in self.doubtful)

    @property
    def errors_in_doubt(self) -> int:
        return sum(suspect.size for suspect in self.doubtful)

    @property
    def misheard(self) -> list[tuple[range, str]]:
        """Which words are in doubt, and what was heard for them."""
        return [(suspect.fault.target, suspect.heard.casefold()) for suspect in self.doubtful]


@dataclass(eq=False)
class Prefix:
    clock: Clock
    source: Chunk | PendingChunk = field(default_factory=lambda: Chunk(EMPTY))
    parent: "Prefix | None" = None
    row: int = 0
    depth: int = 0
    offset: int = 0  # samples settled before this chunk
    final: bool = False  # it finished, or reached the cap
    style: Style = field(default_factory=Style)
    quality: float | None = None
    heard: Transcript | None = None
    barred: str | None = None
    # As they were when the order of hearing was set, since decoding may change the chunk's own.
    promise: float | None = None
    log_likelihood: float | None = None
    flaws: tuple[Flaw, ...] | None = None  # looked for only once it has finished

    def child(self, row: int, source: Chunk | PendingChunk, at_cap: bool) -> "Prefix":
        offset = self.offset + len(self.chunk.settled)
        child = Prefix(
            self.clock, source, self, row, self.depth + 1, offset, source.finished or at_cap
        )
        if self.final:  # it stays in the race with the scores that it has
            child.style, child.quality = self.style, self.quality
            child.heard, child.barred, child.flaws = self.heard, self.barred, self.flaws
        return child

    @property
    def chunk(self) -> Chunk:
        if isinstance(self.source, PendingChunk):
            self.source = self.clock.generating(self.source.settle)
        return self.source

    @property
    def length(self) -> int:
        return self.offset + len(self.chunk.settled) + len(self.chunk.tail)

    @property
    def fork(self) -> int:
        """The sample at which it left its siblings."""
        return self.parent.length if self.parent else 0

    @property
    def carried_over(self) -> bool:
        return self.parent is not None and self.parent.final

    @property
    def wer(self) -> float | None:
        return self.heard.wer if self.heard else None

    @property
    def gate(self) -> float:
        return reward(None, self.wer)

    @property
    def reward(self) -> float:
        return reward(self.quality, self.wer)

    def lineage(self) -> Iterator["Prefix"]:
        prefix: Prefix | None = self
        while prefix:
            yield prefix
            prefix = prefix.parent

    def settled(self, start: int = 0) -> Audio:
        pieces = []
        for prefix in self.lineage():
            pieces.append(prefix.chunk.settled[max(0, start - prefix.offset) :])
            if prefix.offset <= start:
                break
        return join(pieces[::-1])

    def audio(self, start: int = 0) -> Audio:
        settled_end = self.offset + len(self.chunk.settled)
        return join([self.settled(start), self.chunk.tail[max(0, start - settled_end) :]])

    def traced(self) -> Candidate:
        return Candidate(
            row=self.row,
            parent=self.parent.row if self.parent and self.parent.depth else None,
            finished=self.source.finished,
            quality=self.quality,
            terms=self.style.terms,
            hypothesis=self.heard.hypothesis if self.heard else None,
            wer=self.wer,
            reward=self.reward if self.heard else None,
            barred=self.barred,
            promise=self.promise,
            log_likelihood=self.log_likelihood,
            flaws=None if self.flaws is None else len(self.flaws),
        )
