"""What differs between languages, in reading a line and in checking what was heard.

To add a language, add a module such as `engine/languages/es.py`. Its `LANGUAGE` is a `WrittenOut`
with the language's wording, or an instance of another subclass of `Language`.
"""

import pkgutil
from collections.abc import Iterable
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING

from takesmith.engine.text import other_languages, word_lists
from takesmith.engine.text.alphabets import primary_language
from takesmith.engine.text.rules import Rules, Said
from takesmith.engine.text.speech import Doubt, SpokenWord

if TYPE_CHECKING:
    from takesmith.engine.scoring.words.readings import Grammar, Readings

PACKAGE = "takesmith.engine.languages"


class Language:
    """As it stands, it serves every language that has no module."""

    def __init__(self, code: str) -> None:
        self.code = code

    def in_region(self, code: str) -> "Language":
        """The language as it is used under a full code, such as pt-PT."""
        return self

    def rules(self) -> Rules:
        """How its figures, abbreviations and symbols are said."""
        return other_languages.rules(self.code)

    def heteronym(self, text: str, start: int, end: int) -> Said | None:
        """The reading of the plain word at this place, if that depends on the words around it."""
        return None

    def lacks_word(self, word: str) -> bool:
        """Whether its dictionary lacks the word. With no dictionary, any word may exist."""
        return word_lists.lacks(word, primary_language(self.code))

    def doubt(self, word: SpokenWord, voice: str) -> Doubt | None:
        """Why this espeak voice may say a plain word wrongly."""
        return None

    def heard_grammar(self) -> "Grammar | None":
        """How a recogniser's writing may have been said. None asks for plain words and numbers."""
        return None

    def spellings(
        self, word: SpokenWord, following: SpokenWord | None, sounds: str | None
    ) -> "Iterable[Readings] | None":
        """How a recogniser may spell each unit of the word. None reads it as if it was heard."""
        return None


@lru_cache(256)
def language_for(code: str) -> Language:
    """A region, as in en-GB, shares its language's module."""
    primary = primary_language(code)
    if primary in (module.name for module in pkgutil.iter_modules(import_module(PACKAGE).__path__)):
        return import_module(f"{PACKAGE}.{primary}").LANGUAGE.in_region(code)
    return Language(primary)
