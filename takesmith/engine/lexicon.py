"""Finding a lexicon's written forms in a text."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import regex

# Scripts written without spaces, in which every character counts as a word.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]"
_TOKEN = regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}]+|\S")


class Lexicon:
    """Written forms and their respellings.

    A form matches whole words. Its small letters match either case and its capitals only
    capitals, so `Ysolde` covers YSOLDE while `US` leaves "us" alone.
    """

    def __init__(self, pronunciations: Mapping[str, str]) -> None:
        self.pronunciations = pronunciations
        self._by_first_token: dict[str, list[tuple[str, list[str]]]] = defaultdict(list)
        # The longest form wins, and then the one with capitals.
        for form in sorted(pronunciations, key=lambda form: (-len(form), form)):
            if tokens := _TOKEN.findall(_straight(form)):
                self._by_first_token[tokens[0].lower()].append((form, tokens))

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Where each form starts and ends, from left to right and without overlap."""
        text = _straight(text)
        words = _TOKEN.findall(text) if self.pronunciations else []
        if self._by_first_token.keys().isdisjoint(map(str.lower, words)):
            return
        found = list(_TOKEN.finditer(text))
        free = 0
        for at, word in enumerate(words):
            for form, tokens in self._by_first_token.get(word.lower(), ()):
                end = at + len(tokens)
                if free <= at and end <= len(words) and all(map(_covers, tokens, words[at:end])):
                    yield found[at].start(), found[end - 1].end(), form
                    free = end


def _straight(text: str) -> str:
    return text.replace("’", "'")


def _covers(token: str, word: str) -> bool:
    return len(token) == len(word) and all(
        mine in (theirs, theirs.lower()) for mine, theirs in zip(token, word, strict=True)
    )
