"""Orders in, takes out."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from time import perf_counter
from typing import NamedTuple

import numpy as np

from takesmith.engine.assembly import Saying, assemble, plan_runs
from takesmith.engine.audio import EMPTY, from_pcm
from takesmith.engine.audio.levels import voiced_seconds
from takesmith.engine.catalog import (
    MODELS,
    is_thread_safe,
    keeps_sentences,
    require_installed,
    resolve,
)
from takesmith.engine.directions import PLAIN
from takesmith.engine.fitting import Fitter, needs_fitter
from takesmith.engine.keys import take_versions
from takesmith.engine.line import Line
from takesmith.engine.loading import Models
from takesmith.engine.models.protocol import SpeechModel
from takesmith.engine.order import Order
from takesmith.engine.runtime import Runtime, machine
from takesmith.engine.runtime.cores import Cores, keep_numpy_to_one_thread, thread_count
from takesmith.engine.scoring.protocol import FindFlaws, Recogniser, StyleScorer
from takesmith.engine.scoring.words import Target
from takesmith.engine.search.batching import Clock, Task, on_core, side_by_side
from takesmith.engine.search.listener import Listener
from takesmith.engine.search.loop import Outcome, joined
from takesmith.engine.search.recording import Recording, Watch
from takesmith.engine.search.strategy import find_take
from takesmith.engine.settings import MAX_SECONDS, Settings
from takesmith.engine.take import Scores, Take, Timings
from takesmith.engine.text import Pause, Speech, doubts
from takesmith.engine.text.passages import split
from takesmith.engine.usual import measure_usual
from takesmith.errors import TakesmithError

__all__ = ["Renderer", "Watch"]

# Recognisers invent whole phrases from a word or two of audio.
UNVERIFIABLE_WORDS, UNVERIFIABLE_S = 2, 1.5
LINES_A_CORE = 3  # in hand at once, so that no core waits while a take is stored
LENGTH_SLACK_S, LENGTH_SLACK = 0.2, 0.03  # how far a take may be from the length that was asked


@dataclass(frozen=True)
class Loaded:
    model: SpeechModel
    recogniser: Recogniser | None
    scorer: StyleScorer | None
    find_flaws: FindFlaws | None


class Rendering(NamedTuple):
    """An order in progress."""

    order: Order
    loaded: Loaded
    recording: Recording
    versions: dict[str, str]  # as they were before its first sample


class Renderer:
    def __init__(self, runtime: Runtime, models: Models | None = None) -> None:
        keep_numpy_to_one_thread()
        self.runtime = runtime
        self.models = models or Models(runtime)
        self._used: set[int] = set()
        self._load_s = 0.0  # spent loading since the last take

    def load(self, settings: Settings, spread: bool = False) -> None:
        """Load what these settings need, so that the first order does not wait for it."""
        self._load(_resolved(settings), spread)

    def batch_lines(self, settings: Settings) -> int:
        """How many such orders it pays to hand to `render_many` at once."""
        settings = _resolved(settings)
        if self._can_spread(settings):
            return LINES_A_CORE * thread_count(self.runtime)
        require_installed(settings, self.runtime)
        return self.models.speech(settings).batch_lines

    def spreads(self, orders: Sequence[Order], is_live: bool) -> bool:
        """Whether each of their sentences gets a core, or else each in turn gets all the cores.

        A lone sentence is done soonest in the second way, and so is the start of a line that
        someone is waiting for. But the recogniser is not loaded twice just for a job's last line.
        """
        first, *others = orders
        if not all(self._can_spread(order.settings) for order in orders):
            return False
        if others or (is_live and first.settings.search.chunked):
            return bool(others)
        assert self.models.one_thread
        is_long = keeps_sentences(first) and sum(not run.kept for run in plan_runs(first)) > 1
        return is_long or (self.models.one_thread.is_used and not self.models.is_used)

    def _can_spread(self, settings: Settings) -> bool:
        return bool(self.models.one_thread) and is_thread_safe(settings)

    @cached_property
    def _cores(self) -> Cores:
        return Cores(thread_count(self.runtime))

    def render(self, order: Order, watch: Watch | None = None) -> Take:
        ((_, take),) = self.render_many([order], [watch or Watch()])
        if isinstance(take, Exception):
            raise take
        return take

    def render_many(
        self, orders: Sequence[Order], watches: Sequence[Watch] | None = None
    ) -> Iterator[tuple[int, Take | Exception]]:
        """Yield each order's index with its take or its error, as soon as it ends.

        Orders with the same models that are added to both lists meanwhile are taken up too.
        """
        watches = watches or [Watch()] * len(orders)
        spread = bool(orders) and self.spreads(orders, bool(watches[0].on_commit))
        in_hand: dict[int, Rendering] = {}
        tasks: list[Task[Outcome]] = []

        def take_up() -> None:
            for index in range(len(tasks), len(orders)):
                each = in_hand[index] = self._start(orders[index], watches[index], spread)
                tasks.append(Task(self._record(each, spread), each.recording.clock))

        take_up()
        for index, outcome in side_by_side(tasks):
            ended = in_hand.pop(index)
            yield index, outcome if isinstance(outcome, Exception) else self._take(ended, outcome)
            take_up()

    def _start(self, order: Order, watch: Watch, spread: bool) -> Rendering:
        loaded = self._load(order.settings, spread)
        start = perf_counter()
        # A voice's first measuring is part of loading it. A fault recurs in the line's own search.
        with suppress(Exception):
            self._usual(order, loaded)
        self._load_s += perf_counter() - start
        versions = take_versions(order, loaded.model.fingerprint)
        return Rendering(order, loaded, Recording(0, watch), versions)

    def _load(self, settings: Settings, spread: bool) -> Loaded:
        require_installed(settings, self.runtime)
        start, name = perf_counter(), settings.recogniser
        models = (spread and self.models.one_thread) or self.models
        model = models.speech(settings)
        recogniser = (
            models.recogniser(name, settings.exhaustive) if name and name != "none" else None
        )
        loaded = Loaded(model, recogniser, models.scorer(settings), self.models.flaw_finder())
        self._load_s += perf_counter() - start
        return loaded

    def _usual(self, order: Order, loaded: Loaded) -> dict[str, float] | None:
        is_scored = loaded.scorer and loaded.scorer.applies(order)
        return measure_usual(loaded.model, order, self.runtime) if is_scored else None

    def _listener(self, order: Order, loaded: Loaded) -> Listener:
        model, spec = loaded.model, MODELS[order.settings.model]
        scorer = loaded.scorer if loaded.scorer and loaded.scorer.applies(order) else None
        return Listener(
            order,
            Target(order.speech),
            model.rate_for(order),
            loaded.recogniser,
            scorer,
            spec.lead_in_s(order),
            usual=self._usual(order, loaded),
            find_flaws=loaded.find_flaws,
            on_gpu=self.runtime.for_scorers().device != "cpu",
        )

    async def _record(self, rendering: Rendering, spread: bool) -> Outcome:
        order, loaded, recording, _ = rendering
        recording.rate = loaded.model.rate_for(order)  # here, an error belongs to this line alone

        def say(part: Order, passes_on: bool) -> Saying:
            # A sentence that was retaken has settings of its own, which may need other models.
            has_core = spread and is_thread_safe(part.settings)
            own = loaded if part.settings is order.settings else self._load(part.settings, has_core)
            rate = own.model.rate_for(part)  # another voice may have to be resampled first
            draft = recording.draft(rate, passes_on and rate == recording.rate)
            search = self._fit(own, part, draft)
            if not has_core:
                return Saying(draft, searches.enter_context(closing(search)))
            draft.clock = Clock()
            begun = on_core(self._cores, Task(search, draft.clock), recording.clock)
            return Saying(draft, searches.enter_context(begun))

        with ExitStack() as searches:
            if keeps_sentences(order):
                return await assemble(order, recording, say, at_once=spread)
            draft, search = say(order, True)
            outcome = await search
            recording.append(draft, draft.audio())
            return outcome

    async def _fit(self, loaded: Loaded, order: Order, recording: Recording) -> Outcome:
        recording.started = perf_counter()  # it may have waited for a core
        if not needs_fitter(order):
            return await self._speak(loaded, order, recording)
        fitter = Fitter(partial(self._speak, loaded), self._listener(order, loaded), recording)
        return await fitter.record()

    async def _speak(self, loaded: Loaded, order: Order, recording: Recording) -> Outcome:
        """Search the line passage by passage, with silence for its pauses."""
        if MODELS[order.settings.model].whole_lines:
            whole = _capped(order, order.settings.max_seconds or MAX_SECONDS)
            return await find_take(loaded.model, self._listener(whole, loaded), recording)
        outcomes, limit_s = [], order.settings.max_seconds
        parts = split(order.speech, order.settings.split_chars)
        for index, part in enumerate(parts):
            start = recording.samples
            left_s = None if limit_s is None else limit_s - start / recording.rate
            if isinstance(part, Pause):
                pause_s = part.seconds if left_s is None else max(0, min(part.seconds, left_s))
                recording.commit(np.zeros(round(pause_s * recording.rate), np.float32))
                continue
            passage = _with_share(order.for_passage(part), parts[index:], start / recording.rate)
            listener = self._listener(_capped(passage, left_s), loaded)
            found = await _find(loaded.model, listener, recording)
            outcomes.append((found, start / recording.rate, recording.samples / recording.rate))
            recording.passage += 1
        if not recording.samples:
            raise TakesmithError("the model ended the line without a sound")
        return joined(outcomes, order.settings.weights)

    def _take(self, rendering: Rendering, outcome: Outcome) -> Take:
        order, loaded, recording, versions = rendering
        pcm, clock, device = np.concatenate(recording.commits), recording.clock, loaded.model.device
        search_s = clock.busy_s - clock.outside_s + clock.remote_s
        generate_s = clock.generate_s + clock.remote_s
        voiced_s = voiced_seconds(from_pcm(pcm), recording.rate)
        parts = set(map(id, vars(loaded).values()))
        cold, self._used = not parts <= self._used, self._used | parts
        load_s, self._load_s = self._load_s, 0.0
        return Take(
            pcm=pcm,
            sample_rate=recording.rate,
            scores=_earned(order, outcome.scores),
            timings=Timings(
                search_s=search_s,
                generate_s=generate_s,
                score_s=search_s - generate_s,
                first_commit_s=recording.first_commit_s,
                load_s=load_s,
            ),
            steps=tuple(recording.steps),
            flags=(
                *["text"] * _has_doubts(order),
                *_word_flags(outcome.scores, voiced_s),
                *["sound"] * bool(outcome.scores.flaws),
                *["capped"] * outcome.capped,
                *["length"] * _misses_length(order, len(pcm) / recording.rate),
            ),
            voiced_s=voiced_s,
            cold=cold,
            device=device,
            hardware=machine.hardware(device),
            peak_memory_mb=machine.peak_memory_mb(device),
            versions=versions,
            measures={"tokens_per_s": recording.tokens / clock.generate_s}
            if recording.tokens
            else {},
            sentences=tuple(recording.sentences),
        )


def _resolved(settings: Settings) -> Settings:
    return (
        settings
        if settings.method and settings.profile and settings.recogniser
        else resolve(Line(id="-", text="A line."), settings).settings
    )


def _capped(order: Order, max_seconds: float | None) -> Order:
    settings = order.settings.model_copy(update={"max_seconds": max_seconds})
    return replace(order, settings=settings, passage=order.speech)


def _with_share(passage: Order, parts: Sequence[Speech | Pause], spent_s: float) -> Order:
    """If the line has a length, the first of the parts that are left gets its share of it."""
    if not passage.delivery.seconds:
        return passage
    pauses_s = sum(part.seconds for part in parts if isinstance(part, Pause))
    sizes = [len(part.spoken) for part in parts if isinstance(part, Speech)]
    left_s = max(0.001, passage.delivery.seconds - spent_s - pauses_s)
    return passage.lasting(left_s * sizes[0] / sum(sizes))


def _misses_length(order: Order, seconds: float) -> bool:
    asked = not MODELS[order.settings.model].whole_lines and order.direction.delivery.seconds
    return bool(asked and abs(seconds - asked) > max(LENGTH_SLACK_S, LENGTH_SLACK * asked))


def _earned(order: Order, scores: Scores) -> Scores:
    """With no style to score, a direction that was ignored would earn the best reward of all."""
    ignored = order.line.direction and order.direction.delivery == PLAIN and scores.style is None
    return replace(scores, reward=None) if ignored else scores


async def _find(model: SpeechModel, listener: Listener, recording: Recording) -> Outcome:
    settings = listener.order.settings
    if settings.max_seconds is not None and settings.max_seconds < 0.001:
        return Outcome(
            await listener.assess(EMPTY, listener.check([], EMPTY, whole=True), None), capped=True
        )
    return await find_take(model, listener, recording)


def _has_doubts(order: Order) -> bool:
    """A recording was not read by us, so none of it was guessed at."""
    spec, speech = MODELS[order.settings.model], order.speech
    planned = zip(speech.sentences(), order.settings.sentences, strict=False)
    passed = [(s.parts[0].start, s.parts[-1].end) for s, plan in planned if plan.approved]
    return not spec.whole_lines and any(
        not any(start <= doubt.start < end for start, end in passed)
        for doubt in doubts.flagged(speech, spec.reads_ipa)
    )


def _word_flags(scores: Scores, voiced_s: float) -> list[str]:
    if not scores.mismatches:
        return []
    brief = (scores.words or 0) <= UNVERIFIABLE_WORDS and 0 < voiced_s <= UNVERIFIABLE_S
    return ["unverified" if brief and (scores.wer or 0) >= 1 else "words"]
