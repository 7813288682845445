"""Putting a take together from its sentences: some that are said now, and some that are kept."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from takesmith.engine.audio import Samples, from_pcm, resample, to_pcm
from takesmith.engine.audio.gain import amplified
from takesmith.engine.audio.levels import FRAME_S, levels, sounding_frames, speech_level
from takesmith.engine.catalog import MODELS
from takesmith.engine.order import DIGEST, Order
from takesmith.engine.scoring.protocol import Word
from takesmith.engine.scoring.reward import placed, quality, word_scores
from takesmith.engine.scoring.words import Target
from takesmith.engine.search.loop import Outcome, joined
from takesmith.engine.search.ranking import unopposed
from takesmith.engine.search.recording import Recording
from takesmith.engine.search.sentences import divide, is_pause
from takesmith.engine.settings import SentencePlan
from takesmith.engine.take import Candidate, EarlierTake, Scores, TakeSentence, pcm_sha256
from takesmith.engine.text import Pause
from takesmith.engine.text.speech import Part


class Saying(NamedTuple):
    """The search for some sentences, which may have begun already."""

    draft: Recording
    outcome: Awaitable[Outcome]


# Given the order, and whether its commits may go on to the listener as they are made.
Say = Callable[[Order, bool], Saying]


@dataclass(frozen=True)
class Kept:
    take: EarlierTake
    sentence: TakeSentence

    def follows(self, other: "Kept") -> bool:
        """Whether they were cut from one passage, and so hold the pause between them."""
        return other.take is self.take and other.sentence.stop == self.sentence.start


@dataclass(frozen=True)
class Run:
    """Sentences that are said in one go, or one that is kept."""

    order: Order  # of these sentences alone
    span: slice  # of the line's parts
    plan: SentencePlan
    kept: Kept | None


async def assemble(order: Order, recording: Recording, say: Say, at_once: bool) -> Outcome:
    """Commit each run in turn, with the pauses that the text asks for between them.

    If `say` begins its searches `at_once`, only the first can be heard while it is made.
    """
    parts, runs = order.speech.parts, list(plan_runs(order))
    sayings = iter(
        [
            say(run.order, run.plan.level_db is None and not (at_once and run.span.start))
            for run in runs
            if not run.kept
        ]
    )
    outcomes, at, last = [], 0, None
    for run in runs:
        if not (run.kept and last and run.kept.follows(last)):
            _pause(recording, parts[at : run.span.start])
        start = recording.samples
        if run.kept:
            outcome = _keep(run, run.kept, recording)
        else:
            outcome = await _commit(run, next(sayings), recording)
        outcomes.append((outcome, start / recording.rate, recording.samples / recording.rate))
        at, last = run.span.stop, run.kept
    _pause(recording, parts[at:])
    return joined(outcomes, order.settings.weights)


def plan_runs(order: Order) -> Iterator[Run]:
    """A model that gains by context is given all the neighbouring sentences that it has to say."""
    spans, wordings = order.speech.spans, order.wordings
    plans = order.settings.sentences
    if [plan.wording for plan in plans] != wordings:  # as when an upgrade reads the line otherwise
        plans = tuple(SentencePlan(wording=wording) for wording in wordings)
    kept = [_find_kept(order, plan) for plan in plans]
    alone = MODELS[order.settings.model].by_sentence

    def together(number: int) -> object:
        return number if alone or kept[number] else (plans[number].how, plans[number].level_db)

    repeats = Counter[str]()
    for _, group in groupby(range(len(spans)), together):
        first, *_ = numbers = list(group)
        span = slice(spans[first].start, spans[numbers[-1]].stop)
        speech = order.speech.only(order.speech.parts[span])
        own = order.said_with(plans[first].how).for_passage(speech)
        yield Run(replace(own, repeat=repeats[wordings[first]]), span, plans[first], kept[first])
        repeats.update(wordings[number] for number in numbers)


def _find_kept(order: Order, plan: SentencePlan) -> Kept | None:
    take = order.earlier.get(plan.take or 0)
    found = take and take.find(plan.wording, plan.checksum)
    return Kept(take, found) if take and found else None


def _checksum(audio: Samples) -> str:
    return pcm_sha256(to_pcm(audio))[:DIGEST] if len(audio) else ""


def _pause(recording: Recording, parts: Sequence[Part]) -> None:
    """A pause tag is exact. The pause at a full stop counts the silence that is there already."""
    for pause in (part for part in parts if isinstance(part, Pause)):
        seconds = pause.seconds
        if pause.kind != "silence" and recording.commits:
            ending = levels(from_pcm(recording.commits[-1]), recording.rate)
            seconds -= FRAME_S * (len(ending) - sounding_frames(ending).stop)
        recording.commit(np.zeros(round(max(0, seconds) * recording.rate), np.float32))


def _keep(run: Run, kept: Kept, recording: Recording) -> Outcome:
    sentence, scores = kept.sentence, _kept_scores(run, kept)
    audio = from_pcm(kept.take.pcm[sentence.start : sentence.stop])
    audio = resample(audio, kept.take.sample_rate, recording.rate)
    _add(recording, [replace(sentence, checksum=_checksum(audio), start=0, stop=len(audio))])
    traced = Candidate(0, None, not sentence.capped, hypothesis=scores.hypothesis, wer=scores.wer)
    recording.step(recording.samples + len(audio), unopposed(traced, "earlier"), audio)
    recording.passage += 1
    return Outcome(scores, sentence.capped and not run.plan.approved)


def _kept_scores(run: Run, kept: Kept) -> Scores:
    """That sentence's share of its take's scores. What a listener has passed is doubted no more."""
    old, sentence, rate = kept.take.scores, kept.sentence, kept.take.sample_rate
    start_s, end_s = sentence.start / rate, sentence.stop / rate
    style = quality(sentence.terms, run.order.settings.weights)
    scores = Scores(style=style, reward=style, terms=sentence.terms, phonemes=old.phonemes)
    if old.hypothesis is not None:
        first = sum(each.words for each in kept.take.sentences if each.start < sentence.start)
        words = _heard(old)[first : first + sentence.words]
        target = Target(run.order.speech)
        alignment = target.check([word.text for word in words], final=True)
        scores = word_scores(scores, target, words, alignment)
    if not run.plan.approved:
        # A word that is missing at a cut touches both sentences, and belongs to the faulty one.
        mismatches = (m for m in old.mismatches if m.heard or scores.word_errors)
        scores = replace(
            scores,
            mismatches=tuple(m for m in mismatches if sentence.holds(m, rate)),
            flaws=tuple(flaw for flaw in old.flaws if sentence.holds(flaw, rate)),
        )
    return placed(scores, 0, end_s - start_s, start_s)


def _heard(scores: Scores) -> list[Word]:
    timed = zip((scores.hypothesis or "").split(), scores.word_times, strict=False)
    return [Word(text, *times) for text, times in timed]


async def _commit(run: Run, saying: Saying, recording: Recording) -> Outcome:
    draft, outcome = saying.draft, await saying.outcome
    audio = resample(draft.audio(), draft.rate, recording.rate)
    if run.plan.level_db is not None:
        audio = _levelled(audio, recording.rate, run.plan.level_db)
    _add(recording, list(_sentences(run.order, audio, recording.rate, outcome)))
    recording.append(draft, audio)
    if run.plan.approved and _checksum(audio) == run.plan.checksum:  # it has been made again
        return Outcome(replace(outcome.scores, mismatches=(), flaws=()), capped=False)
    return outcome


def _levelled(audio: Samples, rate: int, level_db: float) -> Samples:
    gain_db = level_db - (speech_level(audio, rate) or level_db)
    return amplified(audio, rate, np.array([gain_db]), limit=gain_db > 0)


def _add(recording: Recording, sentences: Sequence[TakeSentence]) -> None:
    at = recording.samples
    recording.sentences += [replace(s, start=at + s.start, stop=at + s.stop) for s in sentences]


def _sentences(order: Order, audio: Samples, rate: int, outcome: Outcome) -> Iterator[TakeSentence]:
    """Sentences that were said together are parted at the pauses between their heard words."""
    sentences, words = order.speech.sentences(), _heard(outcome.scores)
    firsts, cuts = divide(audio, rate, sentences, words)
    is_clean = [True, *(bool(words) and is_pause(audio, rate, cut) for cut in cuts[1:-1]), True]
    for wording, (first, last), (start, stop), edges in zip(
        order.wordings, pairwise(firsts), pairwise(cuts), pairwise(is_clean), strict=True
    ):
        own = audio[start:stop]
        checksum, level_db = _checksum(own) * all(edges), speech_level(own, rate)
        capped, terms = outcome.capped, outcome.scores.terms
        yield TakeSentence(wording, checksum, start, stop, level_db, last - first, capped, terms)
