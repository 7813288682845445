"""Cutting text into written words, and those into units that are said as a whole."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate, islice, product
from typing import NamedTuple

import regex

from takesmith.engine.lexicon import UNSPACED, Lexicon
from takesmith.engine.scoring.words import other_languages
from takesmith.engine.scoring.words.readings import Grammar, Readings

_WORD = regex.compile(rf"(?V1){UNSPACED}\p{{M}}*|(?:(?!--|\.\.)[\S--[—…]--{UNSPACED}])+")
_MEANINGFUL = regex.compile(r"[\p{L}\p{N}\p{Sc}%&+=@×÷°]")
_PLAIN_MARKS = str.maketrans("’‘ʼ‐‑", "'''--", "\u00ad\u200b\u2060\ufeff")
_MAX_RESPELLED_READINGS = 16

_Span = tuple[int, int, Readings, bool]  # start, end, readings, and whether it is respelled


class Unit(NamedTuple):
    """A word, a number or a sum of money. It may be part of a written word, or span several."""

    words: range
    readings: tuple[tuple[str, ...], ...]  # silence is a reading of one empty word
    respelled: bool = False  # by the lexicon


def split_words(text: str) -> list[str]:
    """Words with their punctuation. Every character of a script without spaces is a word."""
    text = unicodedata.normalize("NFC", text).translate(_PLAIN_MARKS)
    return [word for word in _WORD.findall(text) if _MEANINGFUL.search(word)]


def read_units(words: Sequence[str], language: str, lexicon: Lexicon | None = None) -> list[Unit]:
    text = " ".join(words)
    starts = list(accumulate((len(word) + 1 for word in words), initial=0))
    units = []
    for start, end, said, respelled in _scan(text, _grammar(language), lexicon or Lexicon({})):
        written = range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1))
        units.append(Unit(written, _split(*said), respelled))
    return units


@lru_cache(maxsize=20_000)
def _split(*readings: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(said.split(" ")) for said in dict.fromkeys(readings))


def _scan(text: str, grammar: Grammar, lexicon: Lexicon) -> Iterator[_Span]:
    def between(start: int, end: int) -> Iterator[_Span]:
        for match in grammar.pattern.finditer(text, start, end):
            yield match.start(), match.end(), grammar.read(match), False

    done = 0
    for start, end, form in lexicon.find(text):
        yield from between(done, max(done, start))
        possessive = "'s" if regex.match(r"(?i)'s\b", text, pos=end) else ""
        done = end + len(possessive)
        spellings = (text[start:end], lexicon.pronunciations[form])
        readings = [said for s in spellings for said in _whole(s + possessive, grammar)]
        yield start, done, readings, True
    yield from between(done, len(text))


def _whole(text: str, grammar: Grammar) -> Readings:
    """A phrase's readings, also run together: "ih-SOLD-uh" sounds different as one word."""
    matches = grammar.pattern.finditer(" ".join(split_words(text)))
    choices = islice(product(*map(grammar.read, matches)), _MAX_RESPELLED_READINGS)
    readings = [" ".join(filter(None, choice)) for choice in choices]
    return [*readings, readings[0].replace(" ", "")]


@cache
def _grammar(language: str) -> Grammar:
    if language == "en":
        from takesmith.engine.scoring.words.english import GRAMMAR  # slow to compile

        return GRAMMAR
    return other_languages.grammar(language)
