"""Whether a hyphen at the end of a row only split a word, or is part of the text."""

from takesmith.engine.text import word_lists
from takesmith.engine.text.english import dictionary

_AFTER_A_SHARED_PART = ("und", "oder", "bzw", "sowie")  # as in "Ein- und Ausgang"


def rejoined(first: str, second: str, language: str) -> str:
    """The hyphen goes from "sen-sible", and stays in "well-known" and "dit-il"."""
    if second in _AFTER_A_SHARED_PART and language == "de":
        return f"{first}- {second}"
    is_name = second[0].isupper() and not first.isupper()
    return (
        f"{first}-{second}" if is_name or _is_compound(first, second, language) else first + second
    )


def _is_compound(first: str, second: str, language: str) -> bool:
    if language == "en":
        are_words = dictionary.is_word(first) and dictionary.is_word(second)
        return are_words and not dictionary.frequency(first + second)
    if (language, first) == ("fr", "t"):  # as in "dira-t-elle"
        return True
    # In a language with no complete list, the halves are always joined.
    are_words = all(not word_lists.lacks(half, language) for half in (first, second))
    return are_words and word_lists.lacks(first + second, language)
