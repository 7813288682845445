"""Reading people's names, and telling them from other words that have capitals."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import dropwhile, takewhile
from typing import NamedTuple

import regex

from takesmith.engine.text.english import dictionary
from takesmith.script.casting.words import PRONOUNS, TITLES
from takesmith.script.source import word_set

ABBREVIATION = r"(?:Mrs?|Ms|Dr|Mme|Mlle|Rev|St|[A-HJ-Z])\."
_WORD = r"\p{Lu}(?:'\p{Lu})?\p{Ll}\p{L}*+(?:-\p{L}++){0,3}"
_LINK = rf"(?:de|du|la|van|von|der|{ABBREVIATION}) "
NAME = rf"(?:{ABBREVIATION} (?:{_LINK}){{0,2}})?{_WORD}(?: (?:{_LINK}){{0,2}}{_WORD}){{0,4}}"

_NAME = regex.compile(rf"\b{NAME}")
_MID_SENTENCE = regex.compile(rf"(?<=\p{{Ll}},? |\bMrs?\. ){_WORD}")
_NEXT_NAME = regex.compile(r"(?<=\p{Ll}{3}) (?:Mrs?|Miss)\b.*")
_GRAMMAR = ("CC", "DT", "EX", "IN", "PRP", "RB", "TO", "UH", "W")  # Penn Treebank tags
_EPITHETS = ("Dear", "Dearest", "Poor", "Old", "Young", "Little", "Good")
_NO_PART = word_set("And Monday Tuesday Wednesday Thursday Friday Saturday")
_SAME_TITLE = {
    "Mister": "Mr", "Doctor": "Dr", "Reverend": "Rev",
    "Monsieur": "M", "Madame": "Mme", "Mademoiselle": "Mlle",
}  # fmt: skip


class Name(NamedTuple):
    title: str
    words: tuple[str, ...]


def key(name: str) -> str:
    """The same for "Mr. Gray" and "mr gray", and for "the Hatter" and "Hatter"."""
    return name.casefold().replace(".", "").replace("’", "'").removeprefix("the ")


@lru_cache(maxsize=10_000)
def parse(name: str) -> Name:
    words = key(name).title().split()
    titles = [_SAME_TITLE.get(word, word) for word in words if word in TITLES]
    return Name(titles[-1] if titles else "", tuple(w for w in words if w not in TITLES))


class NameFinder:
    """A word that opens a sentence is a name if this book or the dictionary has it as one."""

    def __init__(self, text: str, known: Iterable[str]) -> None:
        self._capitalised = Counter(_MID_SENTENCE.findall(text))
        self._known = {word for name in known for word in name.title().split()[:1]} - {"The"}
        self._trimmed: dict[str, str] = {}

    def find(self, text: str) -> Iterator[tuple[str, int]]:
        """Each name, and where it ends."""
        return ((name, m.end()) for m in _NAME.finditer(text) if (name := self.trim(m[0])))

    def trim(self, written: str) -> str:
        """The name in "Then Emma" or "Poor Mr. Gray"; nothing for "the old man"."""
        if written not in self._trimmed:
            words = written.split() if _NAME.fullmatch(written) else []
            titled = (n for n, word in enumerate(words[:-1]) if word.rstrip(".") in TITLES)
            words = words[next(titled, 0) :]
            rest = dropwhile(lambda word: not self._is_name(word), words)
            name = " ".join(takewhile(lambda word: word not in _NO_PART, rest))
            self._trimmed[written] = _NEXT_NAME.sub("", name)
        return self._trimmed[written]

    def _is_name(self, word: str) -> bool:
        if word.rstrip(".") in TITLES or word in self._known:
            return True
        tag = dictionary.tag(word)
        if word.lower() in PRONOUNS or word in _EPITHETS or tag.startswith(_GRAMMAR):
            return False
        is_proper = not tag or dictionary.tag_as_written(word) == "NNP"
        return is_proper or self._capitalised[word] > (0 if tag.startswith("NN") else 2)
