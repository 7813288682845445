"""`repair` for a model that can redraw: search only the stretches that are in doubt or spoiled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from takesmith.engine.audio import EMPTY
from takesmith.engine.models.protocol import Performance, RedrawingModel
from takesmith.engine.scoring.doubt import between
from takesmith.engine.scoring.protocol import Word
from takesmith.engine.scoring.transcript import lost, shifted, splice
from takesmith.engine.scoring.words import Fault
from takesmith.engine.search.listener import Listener
from takesmith.engine.search.loop import Outcome
from takesmith.engine.search.prefix import Transcript
from takesmith.engine.search.ranking import Choice, Ranking, cost, decide, no_worse_than, unopposed
from takesmith.engine.search.recording import Recording
from takesmith.engine.search.schedules import PATIENCE
from takesmith.engine.take import Candidate, Flaw, Goal, Stop

MARGIN_S = 0.16  # redrawn on either side of a fault, since word times are rough
CONTEXT_S = 1.2  # heard on either side of what was redrawn
MOST_STRETCHES = 8  # searched in one passage; more faults than that are not bad luck
# In fast speech the recogniser often guesses a swallowed word rightly, but is unsure of it.
FAST, UNSURE = 1.3, 0.7

BY_WORDS: Ranking = {
    "doubt": lambda attempt: attempt.doubt or 0,
    "places": lambda attempt: attempt.places or 0,
    "wer": lambda attempt: attempt.wer or 0,
    "row": lambda attempt: attempt.row,
}


@dataclass(frozen=True)
class Attempt:
    performance: Performance
    heard: Transcript
    is_fast: bool

    @property
    def faults(self) -> Sequence[Fault]:
        """The words in doubt or, if there are none, those that may have been swallowed."""
        unsure = (at for at, word in enumerate(self.heard.words) if word.confidence < UNSURE)
        guessed = [Fault(range(at, at + 1), range(at, at + 1)) for at in unsure if self.is_fast]
        return [suspect.fault for suspect in self.heard.doubtful] or guessed

    @property
    def cost(self) -> tuple[float, ...]:
        return cost(self.traced(0, None), BY_WORDS)

    def traced(self, row: int, parent: int | None) -> Candidate:
        heard = self.heard
        return Candidate(
            row,
            parent,
            finished=True,
            hypothesis=heard.hypothesis,
            wer=heard.wer,
            doubt=heard.doubt,
            places=len(self.faults),
            errors=heard.errors_in_doubt,
        )


async def repair(model: RedrawingModel, listener: Listener, recording: Recording) -> Outcome:
    order, rate = listener.order, listener.rate
    performance = recording.clock.generating(model.perform, order)
    cap = order.cap_ms * rate // 1000
    capped = len(performance.audio) > cap
    heard = await listener.hear_whole(performance.audio[:cap])
    best = Attempt(performance, heard, is_fast=order.delivery.pace >= FAST)
    steps, searched_to = [unopposed(best.traced(0, None))], -1
    ending: Stop = "capped" if capped else "passed"
    # A take that is cut off lacks words whatever is redrawn.
    while not capped:
        fault = next((f for f in best.faults if f.target.start > searched_to), None)
        if fault is None or len(steps) > MOST_STRETCHES:
            ending = "too_many" if fault else ending
            break
        goal: Goal = "words" if best.heard.doubtful else "unsure"
        attempts, stop = await _search_stretch(best, fault, listener, recording)
        traced = [a.traced(i, steps[-1].best.row) for i, a in enumerate(attempts)]
        steps.append(decide(traced, BY_WORDS, goal=goal, stop=stop))
        best = attempts[steps[-1].best.row]
        searched_to = max(fault.target.start, fault.target.stop - 1)
    flaws = listener.flaws(best.performance.audio[:cap], best.heard)
    if flaws and not capped:
        best, flaws, choice = await _search_flaws(best, flaws, steps[-1], listener, recording)
        steps.append(choice)
    steps[0] = replace(steps[0], stop="parts" if steps[1:] and ending == "passed" else ending)
    audio = best.performance.audio[:cap]
    edge = recording.samples + len(audio)
    for index, choice in enumerate(steps, 1):
        recording.step(edge, choice, audio if index == len(steps) else EMPTY)
    phones = None if len(audio) < len(best.performance.audio) else best.performance.phones
    scores = await listener.assess(audio, best.heard, phones, flaws)
    scores = replace(scores, phonemes=getattr(best.performance, "phonemes", ()))
    return Outcome(scores, capped=phones is None)


async def _search_stretch(
    base: Attempt, fault: Fault, listener: Listener, recording: Recording
) -> tuple[list[Attempt], Stop]:
    """The attempt in hand, then others with the stretch drawn again, until one mends it."""
    duration_s = len(base.performance.audio) / listener.rate
    start_s, end_s = _stretch(fault, base.heard.words, duration_s)
    attempts = [base]
    for draw in range(1, listener.order.settings.n):
        attempts.append(attempt := await _redraw(base, start_s, end_s, draw, listener, recording))
        heard = attempt.heard
        is_mended = attempt.cost < base.cost and len(heard.doubtful) < len(base.faults)
        if is_mended or sum(a.heard.misheard == heard.misheard for a in attempts) >= PATIENCE:
            return attempts, "mended" if is_mended else "habit"
    return attempts, "limit"


async def _search_flaws(
    base: Attempt, flaws: tuple[Flaw, ...], before: Choice, listener: Listener, recording: Recording
) -> tuple[Attempt, tuple[Flaw, ...], Choice]:
    """Draw again all that is spoiled. Gives the best attempt, its flaws, and how it was chosen."""
    start_s = max(0.0, flaws[0].start_s - MARGIN_S)
    end_s = max(flaw.end_s for flaw in flaws) + MARGIN_S
    tried = [(base, flaws)]
    traced = [replace(base.traced(0, before.best.row), flaws=len(flaws))]
    ranking: Ranking = {
        **no_worse_than(traced[0]),
        "flaws": lambda attempt: attempt.flaws or 0,
        "row": lambda attempt: attempt.row,
    }
    for draw in range(1, min(PATIENCE, listener.order.settings.n)):
        attempt = await _redraw(base, start_s, end_s, draw, listener, recording)
        left = listener.flaws(attempt.performance.audio, attempt.heard)
        tried.append((attempt, left))
        traced.append(replace(attempt.traced(draw, before.best.row), flaws=len(left)))
        if not decide(traced, ranking).best.flaws:
            break
    choice = decide(traced, ranking, goal="sound")
    best, flaws = tried[choice.best.row]
    return best, flaws, replace(choice, stop="limit" if flaws else "mended")


async def _redraw(
    base: Attempt, start_s: float, end_s: float, draw: int, listener: Listener, recording: Recording
) -> Attempt:
    recording.checkpoint()
    performance = recording.clock.generating(base.performance.redraw, start_s, end_s, draw)
    heard = await _hear_again(base, performance, start_s, end_s, listener)
    return replace(base, performance=performance, heard=heard)


def _stretch(fault: Fault, words: list[Word], duration_s: float) -> tuple[float, float]:
    """From the end of the last right word to the start of the next, and a little more."""
    start_s, end_s = between(fault.heard, words, duration_s)
    return max(0.0, min(start_s, end_s) - MARGIN_S), min(duration_s, end_s + MARGIN_S)


async def _hear_again(
    base: Attempt,
    performance: Performance,
    start_s: float,
    end_s: float,
    listener: Listener,
    before_s: float = CONTEXT_S,
) -> Transcript:
    """Recognise a window around the stretch, and keep the words on either side of it."""
    rate, audio = listener.rate, performance.audio
    growth_s = (len(audio) - len(base.performance.audio)) / rate
    first_s, last_s = max(0.0, start_s - before_s), end_s + growth_s + CONTEXT_S
    (words,) = await listener.transcribe([audio[round(first_s * rate) : round(last_s * rate)]])
    words, to_the_end = shifted(words, first_s), last_s * rate >= len(audio)
    if first_s and lost(base.heard.words, words, first_s):
        return await _hear_again(base, performance, start_s, end_s, listener, 2 * before_s)
    if first_s:
        words = splice(base.heard.words, words, first_s, start_s)
    if not to_the_end:
        words = splice(words, shifted(base.heard.words, growth_s), end_s + growth_s, last_s)
    return listener.check(words, audio, whole=not first_s and to_the_end)
