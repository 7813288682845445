"""The words that a language has, and how often each occurs in a large body of subtitles."""

from functools import cache

import regex

# Outside English, only these lists hold enough inflected forms to show that a word is rare.
# Spanish's lacks "había", and Italian's one word in ten of a novel.
COMPLETE = ("fr", "pt")


@cache
def counts(language: str) -> dict[str, int]:
    from spellchecker import SpellChecker

    return dict(SpellChecker(language).word_frequency.dictionary)


def lacks(word: str, language: str) -> bool:
    """An elided word, as the "d'" of "d'abord", does not count."""
    if language not in COMPLETE:
        return False
    word, listed = word.lower(), counts(language)
    return word not in listed and regex.sub(".*'", "", word) not in listed
