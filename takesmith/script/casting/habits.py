"""Whose words a speech sounds like, going by the speeches whose tags name their speakers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log

import regex

from takesmith.script.casting.characters import Character

PRIOR_WORDS = 2000  # until someone has said about this many, they are taken to talk like anyone

_WORD = regex.compile(r"[\p{L}']+|[!?]")


class Habits:
    def __init__(self, speeches: Sequence[str], speakers: Sequence[Character | None]) -> None:
        self._words = [set(_WORD.findall(speech.lower())) for speech in speeches]
        self._anyone = Counter[str]()
        self._said: dict[Character | None, Counter[str]] = defaultdict(Counter)
        for words, speaker in zip(self._words, speakers, strict=True):
            self._anyone.update(words)
            self._said[speaker].update(words)
        self._totals = {speaker: said.total() for speaker, said in self._said.items()}
        self._prior = PRIOR_WORDS / max(self._anyone.total(), 1)

    def likeness(self, index: int, character: Character) -> float:
        """Above 0 if the speech's words are commoner in this character's mouth than in anyone's."""
        said, words = self._said[character], self._words[index]
        usual = log(1 + self._totals.get(character, 0) / PRIOR_WORDS)
        shared = [word for word in words if self._anyone[word] > 1]
        own = sum(log(1 + said[w] / (self._prior * self._anyone[w])) for w in shared if w in said)
        return (own - usual * len(shared)) / (len(shared) + 1) ** 0.3
