"""The English reading rules, in the order in which they are tried."""

from functools import lru_cache

import regex

from takesmith.engine.text import symbols
from takesmith.engine.text.english import (
    abbreviations,
    amounts,
    calendar,
    capitals,
    codes,
    noises,
    numbers,
    numerals,
    shillings,
    signs,
)
from takesmith.engine.text.rules import Rules

_SPECIAL = {
    *abbreviations.FORMS,
    *calendar.MONTH_NAMES,
    *calendar.DAY_NAMES,
    *capitals.SMALL_INITIALISMS,
    "am",
}
_PLAIN = regex.compile(r"(?![ivxl]+$)\p{L}?[\p{Ll}']{2,30}|[A-Z][aeiouy]|[AIO][a-z]|a")
_BESIDE_A_LETTER = regex.compile(r"(?<=\b[a-z],? )|a,? (?:and |or )?[a-z]\b")
_VOWEL = regex.compile("(?i)[aeiouy]")
_PLAIN_END = regex.compile(r"$|[ ,!?;\"”]|[.:](?:$|[ \"”])")


@lru_cache(maxsize=100_000)
def _is_plain(word: str) -> bool:
    has_rule = word.lower() in _SPECIAL or not _VOWEL.search(word)
    return bool(_PLAIN.fullmatch(word)) and not (has_rule or noises.is_unusual(word))


def _is_ordinary(word: regex.Match[str]) -> bool:
    text, start = word.string, word.start()
    is_alone = _PLAIN_END.match(text, word.end()) and text[start - 1 : start] in ' "“'
    if word[0] == "a" and _BESIDE_A_LETTER.match(text, start):
        return False
    return bool(is_alone) and _is_plain(word[0])


RULES = Rules(
    _is_ordinary,
    [
        numbers.POWER,
        *symbols.DECORATION,
        *codes.RULES,
        *shillings.RULES,
        amounts.MONEY,
        numbers.TELEPHONE,
        *signs.RULES,
        numbers.ENDLESS,
        *calendar.RULES,
        *numbers.CODES,
        *amounts.RULES,
        *numbers.RULES,
        *calendar.NAMED_DATES,
        *noises.STAMMERS,
        capitals.SPELLED_OUT,
        *numerals.RULES,
        *abbreviations.RULES,
        *noises.RULES,
        *capitals.RULES,
        symbols.LONG_WORD,
    ],
)
