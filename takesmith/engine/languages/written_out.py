"""What the languages that have a `Wording` share: the rules of reading, and of the word check."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from takesmith.engine.text.figures import grammar
from takesmith.engine.text.figures.wording import Wording
from takesmith.engine.text.language import Language
from takesmith.engine.text.rules import Rules
from takesmith.engine.text.speech import SpokenWord

if TYPE_CHECKING:
    from takesmith.engine.scoring.words.readings import Grammar, Readings


class WrittenOut(Language):
    def __init__(self, code: str, wording: type[Wording]) -> None:
        super().__init__(code)
        self._wording = wording

    def in_region(self, code: str) -> Language:
        return WrittenOut(code, self._wording)

    def rules(self) -> Rules:
        return self._rules

    @cached_property
    def _rules(self) -> Rules:
        return grammar.rules(self._wording(self.code))

    def heard_grammar(self) -> "Grammar":
        from takesmith.engine.scoring.words import figures

        return figures.grammar([*map(self._wording, (self.code, *self._wording.regions))])

    def spellings(
        self, word: SpokenWord, following: SpokenWord | None, sounds: str | None
    ) -> "Iterable[Readings] | None":
        """Nobody can hear whether a vowel was said once or twice across two words."""
        said, after = word.said.lower(), following.said.lower() if following else ""
        is_joined = self._wording.merges_vowels and word.after == " " and said.isalpha()
        is_doubled = len(said) > 3 and said[-1] in "aeo" and said[-1] == after.replace("à", "a")
        return [[said, said[:-1]]] if is_joined and is_doubled else None
