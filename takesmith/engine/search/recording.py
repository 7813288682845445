"""What a search reports to as it goes: commits, steps, and the chance to stop it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from time import perf_counter

import numpy as np

from takesmith.engine.audio import EMPTY, Audio, Samples, from_pcm, to_pcm
from takesmith.engine.models.protocol import ModelBusyError, Utterance
from takesmith.engine.search.batching import Clock
from takesmith.engine.search.ranking import Choice
from takesmith.engine.take import Pcm, Step, TakeSentence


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
    sentences: list[TakeSentence] = field(default_factory=list)
    samples: int = 0
    tokens: int = 0
    passage: int = 0
    first_commit_s: float = 0.0
    started: float = field(default_factory=perf_counter)

    def checkpoint(self) -> None:
        if self.watch.checkpoint:
            self.clock.outside(self.watch.checkpoint)

    def delayed(self, reason: ModelBusyError) -> None:
        if self.watch.on_delay:
            self.clock.outside(self.watch.on_delay, reason)

    def commit(self, audio: Audio) -> None:
        if not len(audio):
            return
        self.first_commit_s = self.first_commit_s or perf_counter() - self.started
        self.commits.append(to_pcm(audio))
        self.samples += len(audio)
        if self.watch.on_commit:
            self.clock.outside(self.watch.on_commit, self.commits[-1], self.rate)

    def audio(self) -> Samples:
        return from_pcm(np.concatenate(self.commits)) if self.commits else EMPTY

    def draft(self, rate: int, passes_on: bool = False) -> "Recording":
        """An empty recording of a part of this one, or of a take that may yet be changed."""
        watch = self.watch if passes_on else replace(self.watch, on_commit=None)
        return Recording(rate, watch, self.clock)

    def append(self, draft: "Recording", audio: Samples) -> None:
        """Go on with a draft's steps, and with the audio that it came to."""
        origin_s = self.samples / self.rate
        self.steps += [
            replace(step, passage=self.passage + step.passage, edge_s=origin_s + step.edge_s)
            for step in draft.steps
        ]
        self.passage += draft.passage
        self.tokens += draft.tokens
        self.first_commit_s = self.first_commit_s or draft.first_commit_s
        if draft.watch.on_commit:  # the listener has had it
            self.commits.append(to_pcm(audio))
            self.samples += len(audio)
        else:
            self.commit(audio)

    def step(
        self,
        edge: int,
        choice: Choice,
        committed: Audio,
        rounds: tuple[dict[str, float], ...] = (),
    ) -> None:
        """Record a step whose survivors reach sample `edge` of the take, and commit its audio."""
        self.steps.append(choice.as_step(self.passage, edge / self.rate, len(committed), rounds))
        self.commit(committed)
