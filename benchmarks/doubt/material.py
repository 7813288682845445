"""Sentences from novels, as written and with a planted fault."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from takesmith.engine.text import Speech, espeak, read

KINDS = ("near", "other", "missing", "doubled")
PLANTED_WORDS = range(5, 15)  # short sentences, so that many faults cost little audio


class Planted(NamedTuple):
    kind: str
    text: str
    said: str
    start: int  # where the spoiled word stands in the text
    end: int


class Novels:
    def __init__(self, paths: Sequence[Path]) -> None:
        texts = [path.read_text().replace("_", "") for path in paths]
        self._paragraphs = [re.split(r"\n\s*\n", text) for text in texts]
        self._words = re.findall(r"(?<![\w'’])[a-z]+\b", " ".join(texts))
        self._vocabulary = [word for word, count in Counter(self._words).items() if count >= 5]

    def sentences(self, rng: random.Random) -> Iterator[Speech]:
        """Those of random paragraphs, three at most from each, and from each book in turn."""
        shuffled = (rng.sample(book, len(book)) for book in self._paragraphs)
        for paragraphs in zip(*shuffled, strict=False):
            for paragraph in paragraphs:
                if re.search(r"[a-z]", paragraph) and not re.search(r"[\[\]{}<>*]", paragraph):
                    parts = read(" ".join(paragraph.split())).sentences()[:3]
                    yield from (read(part.excerpt) for part in parts if isinstance(part, Speech))

    def as_written(self, words: int) -> Iterator[str]:
        for sentence in self.sentences(random.Random(0)):
            if words <= 0:
                return
            words -= len(sentence.words)
            yield sentence.source

    def planted(self, count: int) -> Iterator[Planted]:
        """Any word may be the spoiled one, so most are short and common, as most words are."""
        rng, made = random.Random(1), 0
        for sentence in self.sentences(rng):
            if made == count:
                return
            if len(sentence.words) not in PLANTED_WORDS:
                continue
            kind, word, text = KINDS[made % len(KINDS)], rng.choice(sentence.words), sentence.source
            if word.written.isalpha() and (choices := self._in_place_of(word.written, kind)):
                made += 1
                said = text[: word.start] + rng.choice(choices) + text[word.end :]
                yield Planted(kind, text, said, word.start, word.end)

    def _in_place_of(self, word: str, kind: str) -> list[str]:
        if kind == "missing":
            return [""]
        if kind == "doubled":
            return [f"{word} {word}"]
        if kind == "other":
            return [other for other in self._words[::97] if other != word.lower()]
        near = process.extract(
            word.lower(), self._vocabulary, scorer=Levenshtein.distance, score_cutoff=1, limit=None
        )
        return [other for other, *_ in near if other[1:] and _sound(other) != _sound(word)]


def _sound(word: str) -> str:
    return re.sub("[ˈˌ]", "", espeak.word_phonemes(word.lower(), "en-us"))
