"""A line's words with their phonemes, timed by the model, by the recogniser or by the text."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from takesmith.engine.audio import Samples
from takesmith.engine.audio.levels import levels
from takesmith.engine.scoring.marks import TimedWord
from takesmith.engine.take import Phoneme
from takesmith.engine.text import Speech, espeak
from takesmith.engine.text.ipa import VOWELS, FoundPhoneme, find_phonemes
from takesmith.engine.text.phonemes import word_sounds
from takesmith.export.timings.mouth import PER_SECOND

FRAME_S = 1 / PER_SECOND
RANGE_DB = 45  # silence is this far below the loudest frame
PAUSE_FRAMES = 12  # a shorter silence may be the closure of a consonant, as in "stop"
VOWEL_SHARE = 1.5  # how long a vowel is taken to be, if a consonant is 1


class SaidWord(NamedTuple):
    written: str
    phonemes: list[Phoneme]


def by_model(speech: Speech, phonemes: Sequence[Phoneme], is_cut_off: bool) -> list[SaidWord]:
    """Give each of the model's phonemes to its word.

    Counting spaces would not do, since a figure is several words, and espeak runs "of the" into
    one. So the phonemes are aligned with those that each word has when it is said alone.
    """
    alone = _said_alone(speech)
    wanted = [
        (token, number)
        for number, sounds in enumerate(alone)
        for sound in sounds
        for token in _tokens(sound)
    ]
    said = [(token, phoneme) for phoneme in phonemes for token in _tokens(phoneme)]
    wanted = wanted[: len(said)] if is_cut_off else wanted
    if not wanted:
        return []
    owned: dict[int, list[Phoneme]] = defaultdict(list)
    for edit in Levenshtein.opcodes([token for token, _ in wanted], [token for token, _ in said]):
        for at, (token, phoneme) in enumerate(
            said[edit.dest_start : edit.dest_end], edit.src_start
        ):
            if token != " ":  # an added sound goes with the one before it
                owned[wanted[max(0, min(at, edit.src_end - 1))][1]].append(phoneme)
    words, at_s = [], phonemes[0].start_s
    for number, word in enumerate(speech.words[: wanted[-1][1] + 1]):
        # A word that was swallowed, or trimmed away as silence, is still listed, with no length.
        own = owned[number] or _timed(alone[number], np.full(len(alone[number]) + 1, at_s))
        words.append(SaidWord(word.written, own))
        at_s = own[-1].end_s if own else at_s
    return words


def by_recogniser(speech: Speech, heard: Sequence[TimedWord]) -> list[SaidWord]:
    """Spread each word's phonemes over the time in which it was heard."""
    # One word may start at the place where another ends, so each is taken a little inside.
    places = [place for word in heard for place in (word.start + 0.1, word.end - 0.1)]
    times = np.maximum.accumulate([s for word in heard for s in (word.start_s, word.end_s)])
    words = []
    for word, sounds in zip(speech.words, _said_alone(speech), strict=True):
        start_s, end_s = np.interp([word.start + 0.1, word.end - 0.1], places, times)
        edges_s = start_s + (end_s - start_s) * _shares(sounds)
        words.append(SaidWord(word.written, _timed(sounds, edges_s)))
    return words


def by_text(speech: Speech, speaking: np.ndarray) -> list[SaidWord]:
    """Spread all the phonemes over the frames in which there is speech."""
    alone, frames = _said_alone(speech), np.flatnonzero(speaking)
    if not len(frames):
        return []
    shares = _shares([sound for sounds in alone for sound in sounds])
    edges_s = FRAME_S * np.append(frames, frames[-1] + 1)[np.rint(shares * len(frames)).astype(int)]
    spans = pairwise(np.cumsum([0, *map(len, alone)]))
    return [
        SaidWord(word.written, _timed(sounds, edges_s[first : last + 1]))
        for word, sounds, (first, last) in zip(speech.words, alone, spans, strict=True)
    ]


def speaking_frames(audio: Samples, rate: int) -> np.ndarray:
    """For each whole hundredth of a second, whether it lies outside the pauses."""
    size = round(FRAME_S * rate)
    level = levels(np.pad(audio, (0, size)), rate, FRAME_S)
    heard = np.flatnonzero(level > max(level.max() - RANGE_DB, -99))
    speaking = np.zeros(len(level), bool)
    for run in np.split(heard, np.flatnonzero(np.diff(heard) > PAUSE_FRAMES) + 1):
        if len(run):
            speaking[run[0] : run[-1] + 1] = True
    # At 22,050 Hz a frame is no whole number of samples, and the difference would add up.
    return speaking[np.arange(len(audio) * PER_SECOND // rate) * rate // (PER_SECOND * size)]


def in_file(word: SaidWord, cut_s: float, speaking: np.ndarray) -> SaidWord:
    """The word in a file that lacks the take's first `cut_s`, without the pauses around it."""
    edges_s = np.array([(each.start_s, each.end_s) for each in word.phonemes]) - cut_s
    start_s, end_s = np.clip([edges_s[0, 0], edges_s[-1, 1]], 0, len(speaking) * FRAME_S)
    first, last = round(start_s / FRAME_S), round(end_s / FRAME_S)
    if len(heard := first + np.flatnonzero(speaking[first:last])):
        start_s, end_s = np.clip([heard[0] * FRAME_S, (heard[-1] + 1) * FRAME_S], start_s, end_s)
    spans = _squeezed(edges_s, start_s, end_s).round(3).tolist()
    moved = zip(word.phonemes, spans, strict=True)
    return SaidWord(word.written, [p._replace(start_s=a, end_s=b) for p, (a, b) in moved])


def _squeezed(edges_s: np.ndarray, start_s: float, end_s: float) -> np.ndarray:
    """Within these times. Each phoneme keeps a little, so that lips still close for a first "p"."""
    least_s = min(2 * FRAME_S, (end_s - start_s) / len(edges_s))
    before = np.arange(len(edges_s))[:, None] + [0, 1]
    return np.clip(edges_s, start_s + least_s * before, end_s - least_s * (len(edges_s) - before))


def _said_alone(speech: Speech) -> list[list[FoundPhoneme]]:
    """Each word's phonemes. In a language that espeak lacks, its letters stand for them."""
    voice, words = espeak.voice_for(speech.language), speech.words
    sounds = (
        word_sounds(word, following, voice)
        or espeak.word_phonemes(word.said, voice)
        or word.said.lower()
        for word, following in zip(words, [*words[1:], None], strict=False)
    )
    return [list(find_phonemes(each)) for each in sounds]


def _tokens(sound: Phoneme | FoundPhoneme) -> list[str]:
    return [*[" "] * sound.opens_word, sound.ipa.removesuffix("ː")]


def _shares(sounds: Sequence[FoundPhoneme]) -> np.ndarray:
    """Where each starts and the last one ends, from 0 to 1."""
    edges = np.cumsum([0, *(VOWEL_SHARE if sound.ipa[0] in VOWELS else 1 for sound in sounds)])
    return edges / max(edges[-1], 1)


def _timed(sounds: Sequence[FoundPhoneme], edges_s: np.ndarray) -> list[Phoneme]:
    spans = zip(sounds, pairwise(edges_s.tolist()), strict=True)
    return [Phoneme(sound.ipa, *span, sound.opens_word) for sound, span in spans]
