"""English. Its two grammars are slow to compile, so each is imported when it is first needed."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import regex

from takesmith.engine.text import espeak
from takesmith.engine.text.english import dictionary, heteronyms
from takesmith.engine.text.language import Language
from takesmith.engine.text.possessives import without_possessive
from takesmith.engine.text.rules import Rules, Said
from takesmith.engine.text.speech import Doubt, SpokenWord
from takesmith.engine.text.symbols import IN_THE_LEXICON

if TYPE_CHECKING:
    from takesmith.engine.scoring.words.readings import Grammar, Readings

# Invented words are often written small too, as a people's name is in "a kaldrean".
_NAME = regex.compile(r"\p{L}[\p{L}\p{M}']{2,}|\p{Lu}\p{L}")


class English(Language):
    def rules(self) -> Rules:
        from takesmith.engine.text.english.grammar import RULES

        return RULES

    def heteronym(self, text: str, start: int, end: int) -> Said | None:
        return heteronyms.pronounce(text, start, end)

    def lacks_word(self, word: str) -> bool:
        return not dictionary.is_word(word)

    def doubt(self, word: SpokenWord, voice: str) -> Doubt | None:
        is_clipped = word.said.endswith("in") and word.after[:1] == "'"  # goin'
        if dictionary.is_known(word.said + "g" * is_clipped) or _is_title(word.said):
            return None
        written = without_possessive(word.written)
        if espeak.spells_out(without_possessive(word.said), voice):
            problem = "would be spelled out"
            return Doubt(word.start, written, problem, IN_THE_LEXICON, about_sounds=True)
        if _NAME.fullmatch(word.said) and written.lower() in word.said.lower():
            return Doubt(word.start, written, "is in no dictionary", IN_THE_LEXICON, flagged=False)
        return None

    def heard_grammar(self) -> "Grammar":
        from takesmith.engine.scoring.words.english import GRAMMAR

        return GRAMMAR

    def spellings(
        self, word: SpokenWord, following: SpokenWord | None, sounds: str | None
    ) -> "Iterable[Readings]":
        from takesmith.engine.scoring.words.english import wanted

        return wanted(word, following, sounds)


def _is_title(word: str) -> bool:
    from takesmith.engine.text.english.abbreviations import TITLES

    return word.lower() in TITLES.values()


LANGUAGE = English("en")
