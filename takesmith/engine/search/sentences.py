"""`repair` for a model that cannot redraw: say a faulty sentence again, and keep the rest."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from takesmith.engine.audio import EMPTY, Audio, join
from takesmith.engine.audio.levels import (
    FRAME_S,
    SILENCE_DB,
    SPEECH_RANGE_DB,
    levels,
    sounding_frames,
    speech_level,
)
from takesmith.engine.models.protocol import SpeechModel, Utterance
from takesmith.engine.scoring.protocol import Word
from takesmith.engine.scoring.reward import placed_phonemes
from takesmith.engine.scoring.words import Target
from takesmith.engine.search import guards
from takesmith.engine.search.listener import Listener
from takesmith.engine.search.loop import Outcome
from takesmith.engine.search.prefix import Prefix, Transcript
from takesmith.engine.search.ranking import Choice, Ranking, decide
from takesmith.engine.search.recording import Recording
from takesmith.engine.search.takes import (
    BY_DOUBT,
    HABIT,
    as_candidate,
    checked,
    commit_take,
    until_correct,
    whole_takes,
)
from takesmith.engine.take import Candidate, Phoneme, Stop
from takesmith.engine.text import Speech

TIMING_SLACK_S = 0.16  # word times are rough, so a pause is looked for this far into both words
PAUSE_S = 0.04  # the shortest pause that is looked for
FADE_FRAMES = 2  # kept on either side of a sentence's sound
DIVISIONS = 6  # kept from one sentence to the next, which keeps the time linear

# Which whole take is mended, and whether a sentence's best new take replaces it.
BY_FLAWS: Ranking = {"flaws": lambda take: take.flaws or 0, "row": lambda take: take.row}
BY_ERRORS: Ranking = {"errors": lambda take: take.errors or 0, "row": lambda take: take.row}


class Division(NamedTuple):
    """A way to divide the first of the heard words among the first sentences."""

    errors: int
    pauses_s: float
    starts: list[int]


async def repair_sentences(model: SpeechModel, listener: Listener, recording: Recording) -> Outcome:
    parts = _sentence_listeners(listener)
    if len(parts) < 2:
        return await whole_takes(model, listener, recording)
    tried: list[Prefix] = []
    for draw in range(min(HABIT, listener.order.settings.n)):
        (take,), _ = await until_correct(model, listener, recording, [draw])
        tried.append(take)
        if not take.flaws:  # spoiled sound, such as another voice, may span sentences
            break
    candidates = [checked(take) for take in tried]
    choice = decide(candidates, BY_FLAWS)
    first = tried[choice.best.row]
    is_faulty = bool(first.heard and first.heard.doubtful)
    stop: Stop = "limit" if first.flaws else "parts" if is_faulty else "passed"
    # A take that is cut off lacks words whichever sentence is said again.
    if not (is_faulty and first.chunk.finished):
        choice = decide(candidates, BY_DOUBT, stop="capped" if is_faulty else stop)
        return await commit_take(choice, tried, listener, recording)
    recording.step(recording.samples + first.length, replace(choice, stop=stop), EMPTY)
    said = await _mend(model, first, parts, recording)
    tried.append(mended := as_candidate(said, len(tried), listener, recording.clock))
    await listener.hear([mended])
    guards.inspect(mended, listener)
    candidates.append(replace(checked(mended), parent=recording.steps[-1].kept[0]))
    return await commit_take(decide(candidates, BY_DOUBT, goal="whole"), tried, listener, recording)


def _sentence_listeners(listener: Listener) -> list[Listener]:
    """For each sentence of the passage, a listener whose order is that sentence alone."""
    order = listener.order
    return [
        replace(listener, order=order.for_passage(sentence), target=Target(sentence))
        for sentence in order.speech.sentences()
    ]


async def _mend(
    model: SpeechModel, take: Prefix, parts: Sequence[Listener], recording: Recording
) -> Utterance:
    """The take, with each faulty sentence replaced if a better one is found."""
    assert take.heard is not None
    audio, words, rate = take.audio(), take.heard.words, parts[0].rate
    starts, cuts = divide(audio, rate, [part.order.speech for part in parts], words)
    pieces: list[Audio] = []
    phonemes: list[Phoneme] = []
    for part, (start, stop), (first, last) in zip(
        parts, pairwise(cuts), pairwise(starts), strict=True
    ):
        piece, timed, since = audio[start:stop], take.chunk.phonemes, start
        heard = part.check(words[first:last], audio, whole=True)
        if heard.doubtful and part.order.settings.n > 1:
            choice, better = await _say_again(model, heard, part, recording)
            recording.step(recording.samples + stop, choice, EMPTY)
            if better:
                piece, since = _replaced(piece, better.audio(), rate)
                timed = better.chunk.phonemes
        at = sum(map(len, pieces))
        phonemes += placed_phonemes(timed, at / rate, (at + len(piece)) / rate, since / rate)
        pieces.append(piece)
    return Utterance(join(pieces), phonemes=tuple(phonemes))


async def _say_again(
    model: SpeechModel, heard: Transcript, part: Listener, recording: Recording
) -> tuple[Choice, Prefix | None]:
    """The sentence as it was heard is row 0. Also gives the new take that beats it, if one does."""
    tried, stop = await until_correct(model, part, recording, range(1, part.order.settings.n))
    parent = recording.steps[-1].kept[0]
    old = Candidate(
        0, parent, True, hypothesis=heard.hypothesis, wer=heard.wer, errors=heard.errors_in_doubt
    )
    new = decide([replace(checked(take), parent=parent) for take in tried], BY_DOUBT)
    final = decide([old, new.best], BY_ERRORS, goal="sentence", stop=stop)
    choice = final.including(*(each for each in new.candidates if each.row not in new.kept))
    return choice, next((take for take in tried if take.row in choice.kept), None)


def _errors(target: Target, words: Sequence[Word]) -> int:
    return target.check([word.text for word in words], final=True).errors


def divide(
    audio: Audio, rate: int, sentences: Sequence[Speech], words: Sequence[Word]
) -> tuple[list[int], list[int]]:
    """Where each sentence starts and the last one ends: among the heard words, and in samples."""
    if len(sentences) == 1:
        return [0, len(words)], [0, len(audio)]
    starts = sentence_starts(list(map(Target, sentences)), words)
    cuts = accumulate([0, *(_pause(audio, rate, words, at) for at in starts[1:-1])], max)
    return starts, [*cuts, len(audio)]


def is_pause(audio: Audio, rate: int, cut: int) -> bool:
    """Whether the audio can be cut here without a click, or the loss of a sound."""
    level = levels(audio[cut : cut + round(PAUSE_S * rate)], rate, PAUSE_S)
    return not len(level) or level[0] <= (speech_level(audio, rate) or 0) - SPEECH_RANGE_DB


def sentence_starts(targets: Sequence[Target], words: Sequence[Word]) -> list[int]:
    """The index of each sentence's first heard word, and then the number of words.

    The words are divided so as to leave the fewest errors, and among such divisions at the
    longest pauses.
    """
    divisions = [Division(0, 0.0, [0])]
    unsaid = sum(len(target.words) for target in targets)
    for target in targets:
        unsaid -= len(target.words)
        longer = []
        for errors, pauses_s, starts in divisions:
            start, most = starts[-1], min(len(words), starts[-1] + 2 * len(target.words) + 2)
            for stop in [len(words)] if target is targets[-1] else range(start, most + 1):
                added = _errors(target, words[start:stop])
                longer.append(
                    Division(errors + added, pauses_s + _gap_s(words, stop), [*starts, stop])
                )
        divisions = _most_promising(longer, len(words) - unsaid)
    return divisions[0].starts


def _most_promising(divisions: Sequence[Division], expected: int) -> list[Division]:
    """Each word by which a division ends before or after `expected` is an error still to come."""

    def rank(division: Division) -> tuple[int, int, float]:
        errors, pauses_s, starts = division
        return errors + abs(starts[-1] - expected), errors, -pauses_s

    by_end: dict[int, Division] = {}
    for division in sorted(divisions, key=rank):
        by_end.setdefault(division.starts[-1], division)
    return list(by_end.values())[:DIVISIONS]


def _gap_s(words: Sequence[Word], index: int) -> float:
    return words[index].start_s - words[index - 1].end_s if 0 < index < len(words) else 0.0


def _pause(audio: Audio, rate: int, words: Sequence[Word], index: int) -> int:
    """The quietest sample position between this word and the one before."""
    if not 0 < index < len(words):
        return len(audio) if index else 0
    edges = sorted((words[index - 1].end_s, words[index].start_s))
    size = round(PAUSE_S * rate)
    first = max(0, int((edges[0] - TIMING_SLACK_S) / PAUSE_S))
    level = levels(audio[first * size : round((edges[1] + TIMING_SLACK_S) * rate)], rate, PAUSE_S)
    if not len(level):
        return min(first * size, len(audio))
    quiet = np.flatnonzero(level <= max(level.min(), SILENCE_DB))
    return (first + int(quiet[len(quiet) // 2])) * size


def _replaced(old: Audio, new: Audio, rate: int) -> tuple[Audio, int]:
    """The new sound between the old one's silences, so that the pauses stay as they were.

    The number is the sample of the new audio at which the result starts. It may be negative.
    """
    before, after = _sounding(old, rate), _sounding(new, rate)
    if before is None or after is None:
        return join([old, new]), -len(old)
    return join([old[: before.start], new[after], old[before.stop :]]), after.start - before.start


def _sounding(audio: Audio, rate: int) -> slice | None:
    frames, size = sounding_frames(levels(audio, rate)), round(FRAME_S * rate)
    if not frames:
        return None
    return slice(max(0, frames.start - FADE_FRAMES) * size, (frames.stop + FADE_FRAMES) * size)
