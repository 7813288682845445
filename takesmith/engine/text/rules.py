"""What a language's reading rules are made of."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

import regex

from takesmith.engine.text.speech import WordKind

_compiled = lru_cache(1024)(regex.compile)  # asking its own cache takes longer than a search
_CONTEXT = 60  # characters
_PREVIOUS = regex.compile(r"(?r)(?<![\w'])([\w']+)\.? \Z")
_NEXT = regex.compile(r"[ -](\w[\w']*)")


class Said(NamedTuple):
    """What a rule makes of a token. With no words, the token is left out."""

    words: str
    kind: WordKind = "figure"
    ipa: str | None = None
    stressed: bool = False
    guess: str | None = None  # the remedy, if the reading could well be wrong
    flagged: bool = False  # whether it is so uncertain that the take must be flagged


class RuleMatch:
    """What a rule's pattern matched, with a view of the text around it."""

    def __init__(self, match: regex.Match[str], language: str) -> None:
        self.match, self.language = match, language
        self.text = match[0]

    def __getitem__(self, group: int | str) -> str:
        return self.match[group] or ""

    @property
    def left(self) -> str:
        start = self.match.start()
        return self.match.string[max(0, start - _CONTEXT) : start]

    @property
    def right(self) -> str:
        end = self.match.end()
        return self.match.string[end : end + _CONTEXT]

    @property
    def previous(self) -> str:
        """The word before, or nothing if punctuation stands between them."""
        found = _PREVIOUS.search(self.left)
        # "No. 7" has a word before it, but not "It was over. 7 men died".
        return found[1] if found and not (found[0].endswith(". ") and len(found[1]) > 3) else ""

    @property
    def next(self) -> str:
        found = _NEXT.match(self.right)
        return found[1] if found else ""

    def follows(self, pattern: str) -> bool:
        """Whether the text before the token ends with this pattern, in any case."""
        return bool(_compiled(rf"(?ri)(?:{pattern})\Z").search(self.left))

    def precedes(self, pattern: str) -> bool:
        return bool(_compiled(f"(?i:{pattern})").match(self.right))


class Rule:
    """A reader may return None to leave the token to later rules. A string is a figure."""

    def __init__(self, pattern: str, read: Callable[[RuleMatch], Said | str | None]) -> None:
        self.pattern, self.read = regex.compile(pattern, regex.V1), read


class Rules(NamedTuple):
    is_ordinary: Callable[[regex.Match[str]], bool]  # a word that no rule need be tried on
    rules: list[Rule]  # the first that gives a reading wins


def any_of(names: Iterable[str]) -> str:
    """A pattern for these literal strings, which prefers the longest."""
    return "|".join(map(regex.escape, sorted(names, key=len, reverse=True)))
