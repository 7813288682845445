"""Phonemes as the nine mouth shapes of Rhubarb Lip Sync.

The shapes are worked on as a string, with a letter for each hundredth of a second.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from takesmith.engine.take import Phoneme

PER_SECOND = 100
SHORTEST = 4  # hundredths, which is about one frame of film
REST, USUAL = "X", "B"  # B is for most consonants, and for the vowel of "bee"
_SOUNDS = {
    "A": "pbmɓ",  # closed
    "C": "eɛæəʌɐɘɤ",  # open
    "D": "aɑɶ",  # wide open
    "E": "oɔɒɜɝɚɞɵøœ",  # slightly rounded
    "F": "uʊʉyʏwʍɥ",  # puckered
    "G": "fvʋɱ",  # teeth on the lower lip
    "H": "lɫ",  # tongue raised
    "?": "hɦʔ",  # made in the throat, while the mouth is ready for the next sound
}
_SHAPES = {sound: shape for shape, sounds in _SOUNDS.items() for sound in sounds}
_RUN = re.compile(r"(.)\1*")

# Each rule is a pattern, and the shape that takes the place of what it matches.
Rules = list[tuple[str, str]]
_IN_CONTEXT: Rules = [
    (r"(?<=[^X])X{1,11}(?=([^X]))", r"\1"),  # so short a gap is no rest
    (r"\?++(?=([^X]))", r"\1"),
    (r"\?+", "C"),
    (r"(?<!H)H{1,5}(?!H)", USUAL),  # the tongue shows only in a long L
]
# Each takes four hundredths from a shape that has four more to keep.
_IN_BETWEENS: Rules = [
    (r"(?<=[AB])D{4}(?=D{4})", "C"),
    (r"(?<=D{4})D{4}(?=[AB])", "C"),
    (r"(?:(?<=C{4})C{4}|(?<=D{4})D{4})(?=F)", "E"),
]


def mouth_cues(
    phonemes: Sequence[Phoneme], speaking: np.ndarray
) -> Iterator[tuple[float, float, str]]:
    """The start, end and shape of each cue. They cover the frames of `speaking` without a gap."""
    frames = np.full(len(speaking), REST)
    for ipa, start_s, end_s, _ in phonemes:
        # A diphthong has two shapes. Marks, such as that of length, have none.
        shapes = [_SHAPES.get(sound, USUAL) for sound in re.sub("[ʰ-\u036fᵝ]", "", ipa)] or [USUAL]
        start, end = round(start_s * PER_SECOND), round(end_s * PER_SECOND)
        frames[start:end] = shapes[0]
        frames[end - (end - start) * 2 // 5 : end] = shapes[-1]
    in_context = _applied(_IN_CONTEXT, "".join(np.where(speaking, frames, REST)))
    for run in _RUN.finditer(_applied(_IN_BETWEENS, _steadied(in_context))):
        yield run.start() / PER_SECOND, run.end() / PER_SECOND, run[1]


def _applied(rules: Rules, frames: str) -> str:
    for pattern, shape in rules:
        frames = re.sub(pattern, partial(_filled, shape), frames)
    return frames


def _filled(shape: str, found: re.Match[str]) -> str:
    return found.expand(shape) * len(found[0])


def _steadied(frames: str) -> str:
    """Without shapes that would only flicker. Lips must be seen to move, so they start early."""
    shapes = np.array(list(frames), str)
    for run in _RUN.finditer(frames):
        if run[1] in "AFG":
            shapes[max(0, run.end() - SHORTEST) : run.end()] = run[1]
    for run in _RUN.finditer("".join(shapes)):
        if len(run[0]) < SHORTEST and run[1] != REST and run.start():
            shapes[run.start() : run.end()] = shapes[run.start() - 1]
    steady = "".join(shapes)
    rest = steady.lstrip(steady[:1])  # the first shape has none before it to give way to
    is_brief = rest and len(steady) - len(rest) < SHORTEST and steady[0] != REST
    return rest.rjust(len(steady), rest[0]) if is_brief else steady
