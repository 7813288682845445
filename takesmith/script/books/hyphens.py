"""Whether a hyphen at the end of a row only split a word, or is part of the text."""

import regex

from takesmith.engine.text import word_lists
from takesmith.engine.text.english import dictionary

# A book is read before its voice is known, so its commonest words must show its language.
_COMMONEST = {
    "en": "the and of to was he she it that with you is in a as on no do so had his her for an",
    "fr": "le la les de des et un une il ils elle je vous est que dit pas en du dans au ce",
    "pt": "o a os as de do da e um uma não que em no na com se ele ela para ao lhe disse",
    "es": "el la los las de del y un una no que en con se él para al por es dijo",
    "it": "il la le di del e un una non che in con si per al è gli disse",
    "de": "der die das den dem und oder ist nicht ein eine ich er sie es zu mit in von auf",
}
_WORD = regex.compile(r"\p{L}+")
_AFTER_A_SHARED_PART = ("und", "oder", "bzw", "sowie")  # as in "Ein- und Ausgang"


def likely_language(text: str) -> str:
    """English, unless the text has more of another language's commonest words."""
    words = _WORD.findall(text[:2000].lower())
    return max(_COMMONEST, key=lambda code: sum(f" {w} " in f" {_COMMONEST[code]} " for w in words))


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
