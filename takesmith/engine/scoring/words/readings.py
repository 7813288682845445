"""The ways in which a piece of writing can be said."""

import unicodedata
from collections.abc import Callable, Iterable
from itertools import product

import regex

# Each reading is a string of spoken words, and the usual one comes first. An empty one is silence.
Readings = list[str]
Reader = Callable[[regex.Match[str]], Readings]


def phrases(*slots: str | Iterable[str]) -> Readings:
    """Every way to fill the slots in order. A string slot lists its choices as `the|a|`."""
    choices = (slot.split("|") if isinstance(slot, str) else slot for slot in slots)
    return [" ".join(filter(None, words)) for words in product(*choices)]


def fold(word: str) -> str:
    return unicodedata.normalize("NFKC", word).casefold()


class Grammar:
    """Patterns, each with a function that reads what it matched. Earlier patterns win."""

    def __init__(self, *rules: tuple[str, Reader]) -> None:
        self._readers = {f"rule{number}": reader for number, (_, reader) in enumerate(rules)}
        choices = (f"(?P<rule{number}>{pattern})" for number, (pattern, _) in enumerate(rules))
        self.pattern = regex.compile(rf"(?=\S)(?:{'|'.join(choices)})", regex.V1 | regex.I)

    def read(self, match: regex.Match[str]) -> Readings:
        return next(read(match) for name, read in self._readers.items() if match[name] is not None)
