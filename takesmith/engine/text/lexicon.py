"""Finding a lexicon's written forms in a text."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import regex

from takesmith.engine.text.alphabets import UNSPACED

FEW_FORMS = 100  # looking for each of these is quicker than splitting a text into words
_TOKEN = regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}]+|\S")


@dataclass
class _Node:
    """A trie over lower-case tokens, so that a search takes no longer for a larger lexicon."""

    next: dict[str, "_Node"] = field(default_factory=dict)
    forms: list[tuple[str, list[str]]] = field(default_factory=list)  # that end here


class Lexicon:
    """Written forms and how to say them: a respelling, or IPA between slashes.

    A form matches whole words. Its small letters match either case and its capitals only
    capitals, so `Ysolde` covers YSOLDE while `US` leaves "us" alone.
    """

    def __init__(self, pronunciations: Mapping[str, str]) -> None:
        self.pronunciations = pronunciations
        self._root = _Node()
        for form in sorted(pronunciations):  # of two forms that both match, capitals come first
            node, tokens = self._root, _TOKEN.findall(_straight(form))
            for token in tokens:
                node = node.next.setdefault(token.lower(), _Node())
            node.forms.append((form, tokens))
        self._openings = [token.casefold() for token in self._root.next]
        self._is_small = len(self._openings) <= FEW_FORMS

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Where each form starts and ends, from left to right and without overlap."""
        text = _straight(text)
        if self._is_small and not any(map(text.casefold().__contains__, self._openings)):
            return
        words = _TOKEN.findall(text)
        if self._root.next.keys().isdisjoint(map(str.lower, words)):
            return
        found, at = list(_TOKEN.finditer(text)), 0
        while at < len(words):
            form, size = self._longest(words, at)
            if form:
                yield found[at].start(), found[at + size - 1].end(), form
            at += size

    def _longest(self, words: list[str], start: int) -> tuple[str | None, int]:
        longest: tuple[str | None, int] = None, 1
        node, end = self._root, start
        while end < len(words) and words[end].lower() in node.next:
            node, end = node.next[words[end].lower()], end + 1
            matching = (
                f for f, tokens in node.forms if all(map(_covers, tokens, words[start:end]))
            )
            if form := next(matching, None):
                longest = form, end - start
        return longest


def is_ipa(say: str) -> bool:
    return len(say) > 2 and say[0] == say[-1] == "/"


def _straight(text: str) -> str:
    return text.replace("’", "'")


def _covers(token: str, word: str) -> bool:
    return len(token) == len(word) and all(
        mine in (theirs, theirs.lower()) for mine, theirs in zip(token, word, strict=True)
    )
