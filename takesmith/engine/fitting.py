"""Reworking a whole take before it is committed: fitting it to its cue, or making it a variant.

No change is kept if it adds a word error.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from takesmith.engine.audio import Samples
from takesmith.engine.audio.stretch import stretch
from takesmith.engine.audio.trimming import without_silence
from takesmith.engine.catalog import MODELS
from takesmith.engine.models.spec import Variation
from takesmith.engine.order import Order
from takesmith.engine.scoring.reward import placed, placed_phonemes
from takesmith.engine.search.listener import Listener
from takesmith.engine.search.loop import Outcome
from takesmith.engine.search.ranking import Ranking, decide, no_worse_than
from takesmith.engine.search.recording import Recording
from takesmith.engine.take import Candidate, Goal, Step
from takesmith.engine.variants import VARIANTS

MAX_SPEED = 1.5  # faster speech may still be recognised, but it is no longer pleasant to hear
MARGIN_S = 0.005  # so that rounding, here or in resampling, cannot tip a take over
AIM = 0.98  # of the length that is needed, since the silence that is trimmed varies between takes
# If the words go wrong at the speed that is needed, these shares of the speed-up are tried in turn.
SHARES = (1, 2 / 3, 1 / 3)

Speak = Callable[[Order, Recording], Awaitable[Outcome]]
Change = Callable[[], Awaitable["FittedTake"]]


def needs_fitter(order: Order) -> bool:
    return _room_s(order) is not None or _is_varied_afterwards(order)


def _room_s(order: Order) -> float | None:
    """A length that the direction gives in seconds overrules the cue."""
    is_timed = MODELS[order.settings.model].sets_delivery and order.delivery.seconds
    return None if is_timed else order.room_s


def _is_varied_afterwards(order: Order) -> bool:
    """A model that takes neither a seed nor a delivery may give the same audio every time."""
    spec = MODELS[order.settings.model]
    is_steerable = spec.sets_delivery or spec.variation is Variation.SEEDED
    return bool(order.settings.variant) and not is_steerable


@dataclass(frozen=True)
class FittedTake:
    order: Order  # that was searched for it
    audio: Samples
    rate: int
    outcome: Outcome
    steps: list[Step]
    trimmed_s: float = 0.0  # the silence that was cut from its ends

    @property
    def seconds(self) -> float:
        return len(self.audio) / self.rate

    def traced(self, row: int, base: "FittedTake") -> Candidate:
        scores = self.outcome.scores
        return Candidate(
            row,
            parent=None,
            finished=not self.outcome.capped,
            hypothesis=scores.hypothesis,
            wer=scores.wer,
            errors=scores.word_errors,
            speed=base.seconds / self.seconds if self.seconds else None,
        )

    def trimmed(self, text: str) -> "FittedTake":
        kept = without_silence(self.audio, self.rate, text)
        cut_s, left_s = kept.start / self.rate, len(self.audio[kept]) / self.rate
        edges = (round(min(max(step.edge_s - cut_s, 0), left_s), 3) for step in self.steps)
        return FittedTake(
            self.order,
            self.audio[kept],
            self.rate,
            replace(self.outcome, scores=placed(self.outcome.scores, 0, left_s, cut_s)),
            [replace(step, edge_s=edge) for step, edge in zip(self.steps, edges, strict=True)],
            self.seconds - left_s,
        )


async def _first_clear(base: FittedTake, changes: Sequence[Change], goal: Goal) -> FittedTake:
    """The first change that adds no word error, or else the base, with a step for that choice."""
    tried, traced = [base], [base.traced(0, base)]
    ranking: Ranking = {
        **no_worse_than(traced[0]),
        "unchanged": lambda take: take.row == 0,
        "row": lambda take: take.row,
    }
    for row, change in enumerate(changes, 1):
        tried.append(await change())
        traced.append(tried[row].traced(row, base))
        choice = decide(traced, ranking, goal=goal, stop="limit")
        if choice.best.row == row:
            choice = replace(choice, stop=None)
            break
    best = tried[choice.best.row]
    if not best.steps:
        return best
    # The trace is that of the search which found the best, so only what came of that has a parent.
    last = best.steps[-1]
    kin = (c for c in choice.candidates if tried[c.row].order is best.order)
    choice = choice.including(*(replace(c, parent=last.kept[0]) for c in kin))
    return replace(best, steps=[*best.steps, choice.as_step(last.passage, best.seconds, 0)])


@dataclass(frozen=True)
class Fitter:
    speak: Speak
    listener: Listener  # of the whole line
    recording: Recording

    async def record(self) -> Outcome:
        order = self.listener.order
        take = await self._say(order)
        if _is_varied_afterwards(order):
            variant = VARIANTS[order.settings.variant]
            vary = partial(self._stretch, take, variant.pace, variant.pitch_st)
            take = await _first_clear(take, [vary], "variant")
        if (room_s := _room_s(order)) is not None:
            take = take.trimmed(order.line.text)
            if take.seconds > room_s:
                take = await self._shorten(take, max(room_s - MARGIN_S, take.seconds / MAX_SPEED))
        self._commit(take)
        return take.outcome

    async def _shorten(self, natural: FittedTake, seconds: float) -> FittedTake:
        """The model is asked to speak faster if it can, since stretching colours the sound."""
        speeds = (1 + share * (natural.seconds / seconds - 1) for share in SHARES)
        changes: list[Change] = [partial(self._stretch, natural, speed) for speed in speeds]
        if MODELS[self.listener.order.settings.model].sets_delivery:
            changes.insert(0, partial(self._say_faster, natural, seconds))
        return await _first_clear(natural, changes, "fit")

    async def _say_faster(self, natural: FittedTake, seconds: float) -> FittedTake:
        order = self.listener.order
        with_silence_s = seconds * (1 + natural.trimmed_s / natural.seconds)
        take = (await self._say(order.lasting(AIM * with_silence_s))).trimmed(order.line.text)
        return await self._stretch(take, take.seconds / seconds) if take.seconds > seconds else take

    async def _say(self, order: Order) -> FittedTake:
        """Search for a take as usual, but pass none of it on."""
        draft = self.recording.draft(self.recording.rate)
        outcome = await self.speak(order, draft)
        self.recording.tokens = draft.tokens
        return FittedTake(order, draft.audio(), draft.rate, outcome, draft.steps)

    async def _stretch(self, take: FittedTake, speed: float, semitones: float = 0) -> FittedTake:
        """Change the audio, and listen to it again."""
        self.recording.checkpoint()
        audio = self.recording.clock.generating(stretch, take.audio, take.rate, speed, semitones)
        seconds = len(audio) / take.rate
        phonemes = placed_phonemes(take.outcome.scores.phonemes, 0, seconds, speed=speed)
        scores = replace(await self.listener.assess(audio, None, None), phonemes=phonemes)
        scores = placed(scores, 0, seconds)
        steps = [replace(step, edge_s=step.edge_s / speed) for step in take.steps]
        return FittedTake(take.order, audio, take.rate, replace(take.outcome, scores=scores), steps)

    def _commit(self, take: FittedTake) -> None:
        """The trace is that of the search which found the take, and its last step commits it."""
        for step in take.steps:
            samples = len(take.audio) if step is take.steps[-1] else 0
            self.recording.steps.append(replace(step, committed_samples=samples))
        self.recording.passage += 1
        self.recording.commit(take.audio)
