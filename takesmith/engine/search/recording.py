"""What a search reports to as it goes: commits, steps, and the chance to stop it."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from time import perf_counter

from takesmith.engine.audio import Audio, to_pcm
from takesmith.engine.models.protocol import ModelBusyError, Utterance
from takesmith.engine.search.batching import Clock
from takesmith.engine.take import Candidate, Pcm, Step


@dataclass(frozen=True)
class Watch:
    on_commit: Callable[[Pcm, int], None] | None = None  # given the samples and their rate
    checkpoint: Callable[[], None] | None = None  # called between chunks; it may raise
    on_delay: Callable[[ModelBusyError], None] | None = None  # it may raise, to stop waiting
    # What a remote model has said so far. Given again after a wait, it is not paid for twice.
    replies: dict[Hashable, Utterance] | None = None


@dataclass
class Recording:
    """A take in progress. The take is its commits, so the two cannot disagree."""

    rate: int
    watch: Watch = field(default_factory=Watch)
    clock: Clock = field(default_factory=Clock)
    commits: list[Pcm] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    samples: int = 0
    tokens: int = 0
    passage: int = 0
    first_commit_s: float = 0.0
    _started: float = field(default_factory=perf_counter)

    def checkpoint(self) -> None:
        if self.watch.checkpoint:
            self.clock.outside(self.watch.checkpoint)

    def delayed(self, reason: ModelBusyError) -> None:
        if self.watch.on_delay:
            self.clock.outside(self.watch.on_delay, reason)

    def commit(self, audio: Audio) -> None:
        if not len(audio):
            return
        self.first_commit_s = self.first_commit_s or perf_counter() - self._started
        self.commits.append(to_pcm(audio))
        self.samples += len(audio)
        if self.watch.on_commit:
            self.clock.outside(self.watch.on_commit, self.commits[-1], self.rate)

    def step(
        self,
        edge: int,
        candidates: Sequence[Candidate],
        kept: Sequence[int],
        committed: Audio,
        rounds: tuple[dict[str, float], ...] = (),
    ) -> None:
        """Record a step whose survivors reach sample `edge` of the take, and commit its audio."""
        self.steps.append(
            Step(
                self.passage,
                edge / self.rate,
                tuple(candidates),
                tuple(kept),
                len(committed),
                rounds,
            )
        )
        self.commit(committed)
