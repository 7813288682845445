"""Which strings are English words, and what part of speech each usually is."""

import gzip
from functools import cache, lru_cache
from pathlib import Path

import regex

from takesmith.engine.text.possessives import without_possessive
from takesmith.engine.text.word_lists import counts

# These words open sentences, and are no part of a name that follows an abbreviation.
_OPENING_TAGS = ("CC", "DT", "EX", "IN", "MD", "PRP", "RB", "TO", "UH", "VB", "W")
_INDEFINITE = regex.compile(r"(?:Any|Every|Some|No)(?:one|body|thing)|None|Many|Most|People|Two")
_BRITISH_SPELLINGS = [
    (regex.compile(british), american)
    for british, american in (
        (r"(?<=\w{3}[iy])s(?=(?:e[sd]?|ers?|ing|ation(?:s|al)?|ance)$)", "z"),
        (r"(?<=[aeiou][^\Waeiou]{1,3}|vi)our", "or"),
        (r"(?<=\w{2}(?:[tbv]|ch))r(?:e(?=s?$|fold|piece|goer|glass)|(?=ed$|ing|abl))", "er"),
        (r"(?<=\w{3}[eio])ll(?=ed|ing|er|iz)", "l"),
        (r"[ao]e(?=\w{3})", "e"),
        (r"sulph", "sulf"), (r"aluminium", "aluminum"), (r"^eroplane", "airplane"),
    )
]  # fmt: skip


@cache
def _tags() -> dict[str, str]:
    """Brill's lexicon. A change to it changes how lines are read: see `keys.TAG_LEXICON`."""
    text = gzip.decompress(Path(__file__).with_name("tags.txt.gz").read_bytes()).decode()
    rows = (row.split() for row in text.splitlines() if not row.startswith(";;;"))
    return {row[0]: row[1] for row in rows if len(row) > 1}


def american(word: str) -> str:
    for british, spelling in _BRITISH_SPELLINGS:
        word = british.sub(spelling, word)
    return word


def frequency(word: str) -> int:
    """How often the word occurs in a large body of subtitles, in any case."""
    return counts("en").get(word.lower(), 0)


def is_word(word: str) -> bool:
    """Whether it is an ordinary word or a well-known name, in any case."""
    word = without_possessive(word.lower())
    if len(word) <= 3 and "'" not in word:  # each list alone has many short abbreviations
        is_listed = word in _tags() or (word.title() in _tags() and len(word) == 3)
        return is_listed and word in counts("en") and bool(regex.search("[aeiouy]", word))
    stem = regex.sub(r"'(?:ll|ve|re|d)$", "", word)
    return word in counts("en") or word in _tags() or american(stem) in counts("en")


@lru_cache(maxsize=100_000)
def is_known(word: str) -> bool:
    """Like `is_word`, but a short string need only be a common one."""
    is_short_word = len(word) < 4 and frequency(word) > 50 and regex.search("(?i)[aeiouy]", word)
    return is_word(word) or word.lower() in ("a", "i", "o") or bool(is_short_word)


def tag(word: str) -> str:
    """The word's usual Penn Treebank tag when it is not a name, or nothing."""
    return _tags().get(word.lower(), "")


def tag_as_written(word: str) -> str:
    return _tags().get(word, "")


def opens_sentence(word: str) -> bool:
    """Whether a capitalised word is more likely to start a sentence than to be a name."""
    word = word.partition("'")[0]
    is_name = tag_as_written(word) == "NNP" and frequency(word) < 1_000_000
    is_opening = tag(word).startswith(_OPENING_TAGS) or _INDEFINITE.fullmatch(word)
    return word[:1].isupper() and bool(is_opening) and not is_name


def is_plural(word: str) -> bool:
    return tag(word) == "NNS" or (
        word.islower() and word.endswith("s") and not tag(word) and is_word(word[:-1])
    )
