"""The methods that work on whole takes: `retry`, and all others on a model that cannot fork."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from takesmith.engine.models.protocol import (
    Advance,
    Chunk,
    ForkingModel,
    ModelBusyError,
    RemoteModel,
    SpeechModel,
    Utterance,
    WholeTakeModel,
)
from takesmith.engine.order import Order
from takesmith.engine.search import guards
from takesmith.engine.search.batching import Call, Clock, in_thread, sleep
from takesmith.engine.search.listener import Listener
from takesmith.engine.search.loop import Outcome
from takesmith.engine.search.prefix import Prefix
from takesmith.engine.search.ranking import Choice, Ranking, decide
from takesmith.engine.search.recording import Recording
from takesmith.engine.search.schedules import choose
from takesmith.engine.settings import SEEDS
from takesmith.engine.take import Candidate, Stop

HABIT = 3  # takes that are misheard or spoiled alike
LONGEST_SLEEP_S = 1.0  # between two checkpoints, so that a waiting line can be cancelled

# Doubt tells more than the count of errors. A recogniser's mishearing fits the right word nearly
# as well, and a word that the model dropped, doubled or garbled does not.
BY_DOUBT: Ranking = {
    "barred": lambda take: take.barred not in (None, guards.SPOILED),  # words come before sound
    "doubt": lambda take: round(take.doubt or 0, 1),  # of those that round alike, letters decide
    "flaws": lambda take: take.flaws or 0,
    "cer": lambda take: take.cer or 0,
    "row": lambda take: take.row,
}


async def whole_takes(model: SpeechModel, listener: Listener, recording: Recording) -> Outcome:
    settings = listener.order.settings
    draws = range(settings.n)
    if settings.search.words_only:
        tried, stop = await until_correct(model, listener, recording, draws)
        choice = decide([checked(take) for take in tried], BY_DOUBT, stop=stop)
    else:
        tried = [await draw_take(model, listener, recording, draw) for draw in draws]
        choice = await choose(tried, listener)
    return await commit_take(choice, tried, listener, recording)


async def commit_take(
    choice: Choice, tried: Sequence[Prefix], listener: Listener, recording: Recording
) -> Outcome:
    best = tried[choice.best.row]
    audio = best.audio()
    recording.step(recording.samples + len(audio), choice, audio)
    recording.tokens += best.chunk.tokens
    scores = await listener.assess(audio, best.heard, best.chunk.phones, best.flaws)
    scores = replace(scores, phonemes=best.chunk.phonemes)
    return Outcome(scores, capped=not best.chunk.finished)


async def until_correct(
    model: SpeechModel, listener: Listener, recording: Recording, draws: Sequence[int]
) -> tuple[list[Prefix], Stop]:
    """Ask for one take at a time and listen to it, until one is neither in doubt nor spoiled."""
    tried: list[Prefix] = []
    for draw in draws:
        take = await draw_take(model, listener, recording, draw)
        await listener.hear([take])
        guards.inspect(take, listener)
        tried.append(take)
        if not (_faults(take) or take.barred):
            return tried, "passed"
        if _is_habit(take, tried, isinstance(model, RemoteModel)):
            return tried, "habit"
    return tried, "limit"


def _is_habit(take: Prefix, tried: Sequence[Prefix], is_remote: bool) -> bool:
    """Whether other takes are wrong in the very same way, which chance would seldom bring about.

    The faults then lie with the voice or the recogniser, and more takes would be wasted. A request
    may cost money, so one more take that is wrong in the same places is enough to stop those.
    """
    is_misheard = bool(_faults(take))
    if is_misheard and is_remote:
        return any(other is not take and _faults(other) == _faults(take) for other in tried)
    faults = [
        (each.heard and each.heard.misheard, {flaw.cause for flaw in each.flaws or ()})
        for each in tried
    ]
    return (is_misheard or bool(take.flaws) or is_remote) and faults.count(faults[-1]) >= HABIT


def _faults(take: Prefix) -> list[tuple[range, int]]:
    """Which words are in doubt, and how many were heard in their place."""
    faults = [suspect.fault for suspect in take.heard.doubtful] if take.heard else []
    return [(fault.target, len(fault.heard)) for fault in faults]


def checked(take: Prefix) -> Candidate:
    """A whole take as a candidate, with the scores by which its words are judged."""
    if not (heard := take.heard):
        return take.traced()
    cer = heard.target.cer([word.text for word in heard.words])
    return replace(take.traced(), doubt=heard.doubt, errors=heard.errors_in_doubt, cer=cer)


async def draw_take(
    model: SpeechModel, listener: Listener, recording: Recording, draw: int
) -> Prefix:
    """One whole take, cut off at the cap, as a candidate."""
    order, clock = listener.order, recording.clock
    recording.checkpoint()
    if isinstance(model, WholeTakeModel):
        return as_candidate(await _say(model, order, draw, recording), draw, listener, clock)
    assert isinstance(model, ForkingModel)
    with closing(clock.generating(model.start, _reseeded(order, draw), 1)) as rows:
        advance = Advance(rows, order.cap_ms)
        ((chunk,),) = await Call(model.advance, [advance], generates=True)
    return Prefix(clock).child(draw, chunk, at_cap=True)


def as_candidate(said: Utterance, row: int, listener: Listener, clock: Clock) -> Prefix:
    cap = listener.order.cap_ms * listener.rate // 1000
    finished = len(said.audio) <= cap
    chunk = Chunk(said.audio[:cap], finished=finished, phones=said.phones if finished else None)
    return Prefix(clock).child(row, replace(chunk, phonemes=said.phonemes), at_cap=True)


def _reseeded(order: Order, draw: int) -> Order:
    """The first draw keeps the order's seed, so that it is the take that `single` gives."""
    seed = order.seed_for("draw", draw) % SEEDS if draw else order.settings.seed
    return replace(order, settings=order.settings.model_copy(update={"seed": seed}))


async def _say(model: WholeTakeModel, order: Order, draw: int, recording: Recording) -> Utterance:
    """Wait for as long as the model is busy, while the other lines go on."""
    replies = {} if recording.watch.replies is None else recording.watch.replies
    key = order.speech.parts, order.delivery, draw
    while True:
        try:
            if not isinstance(model, RemoteModel):
                return recording.clock.generating(model.say, order, draw)
            if key not in replies:
                replies[key] = await in_thread(model.slots, recording.clock, model.say, order, draw)
            return replies[key]
        except ModelBusyError as busy:
            recording.delayed(busy)
            await sleep(min(busy.wait_s, LONGEST_SLEEP_S))
            recording.checkpoint()
