"""The units that are compared: those of the speech that was decided on, and those that were heard.

The speech has one reading. What was heard has many, since a recogniser writes "1250" whichever way
that was said. No rule of the text stage takes part in reading what was heard.
"""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate, islice, product
from typing import NamedTuple

import regex

from takesmith.engine.scoring.words import other_languages
from takesmith.engine.scoring.words.readings import Grammar, Readings, fold
from takesmith.engine.scoring.words.sounds import with_sound
from takesmith.engine.text import Speech, SpokenWord, espeak
from takesmith.engine.text.alphabets import UNSPACED, is_unspaced, primary_language
from takesmith.engine.text.language import language_for
from takesmith.engine.text.phonemes import word_sounds

_WORD = regex.compile(rf"(?V1){UNSPACED}\p{{M}}*|(?:(?!--|\.\.)[\S--[—…]--{UNSPACED}])+")
_MEANINGFUL = regex.compile(r"[\p{L}\p{N}\p{Sc}%&+=@×÷°§]")
_PLAIN_MARKS = str.maketrans("’‘ʼ‐‑", "'''--", "\u00ad\u200b\u2060\ufeff")
_BETWEEN_WORDS = regex.compile(r"\s|--|\.\.|[—…]")
_MAX_READINGS = 16  # of a name in several words


class Unit(NamedTuple):
    """A word, a number or a sum of money. It may be part of a written word, or span several."""

    words: range
    readings: tuple[tuple[str, ...], ...]  # silence is a reading of one empty word
    loose: bool = False  # it has no fixed spelling, so a recogniser can only come near its sound


def split_words(text: str) -> list[str]:
    """Words with their punctuation. Every character of a script without spaces is a word."""
    text = unicodedata.normalize("NFC", text).translate(_PLAIN_MARKS)
    return [word for word in _WORD.findall(text) if _MEANINGFUL.search(word)]


def heard_units(words: Sequence[str], language: str) -> list[Unit]:
    text, grammar = " ".join(words), _grammar(language)
    starts = list(accumulate((len(word) + 1 for word in words), initial=0))
    units = []
    for match in grammar.pattern.finditer(text):
        first, stop = bisect_right(starts, match.start()) - 1, bisect_right(starts, match.end() - 1)
        units.append(Unit(range(first, stop), _split(*grammar.read(match))))
    return units


def wanted_units(speech: Speech) -> tuple[list[str], list[range], list[Unit]]:
    """The words as they are written, their places in the text, and the units to be said."""
    written: list[str] = []
    places: list[range] = []
    units: list[Unit] = []
    words, joined = speech.words, False
    has_plain_words = any(word.kind not in ("noise", "stammer") for word in words)
    for word, following in zip(words, [*words[1:], None], strict=False):
        first = len(written) - joined
        own = split_words(word.written) or [word.written]
        written[first:] = [written[first] + own[0] if joined else own[0], *own[1:]]
        places[first:] = [range(places[first].start if joined else word.start, word.end)] * len(own)
        loose = word.kind in ("name", "noise", "stammer")
        for readings in _readings(word, following, speech.language):
            # Recognisers tidy noises and false starts away, but silence must not pass for a line.
            optional = word.kind in ("noise", "stammer") and has_plain_words
            units.append(
                Unit(range(first, len(written)), _split(*readings, *[""] * optional), loose)
            )
        joined = bool(following and _is_joined(word, following))
        written[-1] += word.after * joined
    return written, places, units


def _is_joined(word: SpokenWord, following: SpokenWord) -> bool:
    """Whether the two are one word on the page, as in "well-known" and "R2"."""
    is_character = is_unspaced(word.written[-1]) or is_unspaced(following.written[0])
    return not (is_character or _BETWEEN_WORDS.search(word.after))


def _readings(word: SpokenWord, following: SpokenWord | None, language: str) -> Iterator[Readings]:
    """For each unit of the word, its spellings. They all stand for the same sounds."""
    primary, said = primary_language(language), fold(word.said)
    sounds = word_sounds(word, following, espeak.voice_for(language))
    if word.kind == "name":
        whole = [with_sound(said, sounds)] if sounds else _spellings(word.said, primary)
        yield whole + [with_sound(form, "") for form in _spellings(word.written, primary)]
    elif (own := language_for(language).spellings(word, following, sounds)) is not None:
        yield from own
    else:
        for unit in heard_units(split_words(word.said), primary):
            yield [*map(" ".join, unit.readings)]


@lru_cache(maxsize=20_000)
def _split(*readings: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(said.split(" ")) for said in dict.fromkeys(readings))


def _spellings(text: str, language: str) -> Readings:
    """A name's readings, also run together: "ih-sold-uh" sounds different as one word."""
    units = heard_units(split_words(text), language)
    choices = islice(product(*(unit.readings for unit in units)), _MAX_READINGS)
    readings = [" ".join(filter(None, (w for said in choice for w in said))) for choice in choices]
    return [readings[0].replace(" ", ""), *readings]


@cache
def _grammar(language: str) -> Grammar:
    return language_for(language).heard_grammar() or other_languages.grammar(language)
