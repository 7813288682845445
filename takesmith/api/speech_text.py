"""Making a line of whatever a chat or a book holds, since a refusal fails a client's chapter."""

import regex

from takesmith.engine.text.alphabets import foreign_letters, primary_language
from takesmith.engine.text.markup import find_markup
from takesmith.engine.text.prose import Prose
from takesmith.engine.text.reader import has_words
from takesmith.engine.text.rich_text import without_tags
from takesmith.script.source import tidy

MOST_STRAY_LETTERS = 20  # a line of nothing else is still taken for a stray word or two


def without_stray_words(text: str, language: str) -> tuple[str, list[str]]:
    """The text without the words in another alphabet, and those.

    A text that is mostly in another alphabet needs another voice, so it is left to be refused.
    """
    plain, strays = without_tags(text), []
    respelled = {
        at
        for meaning, match in find_markup(plain, language)
        if meaning == "pronounced"
        for at in range(*match.span())
    }

    def leave_out(word: regex.Match[str]) -> str:
        if word.start() in respelled:
            return word[0]
        strays.append(word[0])
        return " "

    rest = foreign_letters(primary_language(language)).sub(leave_out, plain)
    is_stray = sum(map(len, strays)) <= max(MOST_STRAY_LETTERS, sum(map(str.isalpha, rest)))
    return (rest, strays) if strays and is_stray else (text, [])


def is_wordless(text: str) -> bool:
    """Whether it holds only such things as emoji, punctuation and `*smiles*`."""
    return not has_words(Prose(tidy(without_tags(text))))
