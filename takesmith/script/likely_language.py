"""Telling a text's language from its commonest words, where nothing states it."""

from collections.abc import Sequence

import regex

from takesmith.engine.text.english import dictionary

MIN_WORDS = 40  # fewer may be a list of names
USUAL_SHARE = 0.16  # of a text, which its language's commonest words make up at least
ENGLISH_SHARE = 0.6  # of an English text, which the dictionary has at least

_COMMONEST = {
    "en": "the and of to was he she it that with you is in a as on no do so had his her for an",
    "fr": "le la les de des et un une il ils elle je vous est que dit pas en du dans au ce",
    "pt": "o a os as de do da e um uma não que em no na com se ele ela para ao lhe disse",
    "es": "el la los las de del y un una no que en con se él para al por es dijo",
    "it": "il la le di del e un una non che in con si per al è gli disse",
    "de": "der die das den dem und oder ist nicht ein eine ich er sie es zu mit in von auf",
}
_WORD = regex.compile(r"\p{L}+")


def likely_language(text: str) -> str:
    """English, unless the text has more of another language's commonest words."""
    return _likeliest(_WORD.findall(text[:2000].lower()))


def is_common(word: str, code: str) -> bool:
    return f" {word} " in f" {_COMMONEST[code]} "


def advice_if_foreign(texts: Sequence[str]) -> str | None:
    """What to tell someone whose texts are about to be read as English, if they seem not to be."""
    words = [word for text in texts for word in _WORD.findall(text[:300].lower())]
    if len(words) < MIN_WORDS or _count(words, "en") > USUAL_SHARE * len(words):
        return None
    if sum(map(dictionary.is_known, words)) > ENGLISH_SHARE * len(words):
        return None
    code = _likeliest(words)
    option = code if _count(words, code) > USUAL_SHARE * len(words) else "CODE"
    return (
        "read as English, but seems to be in another language; "
        f"give --language {option}, with a voice that speaks it"
    )


def _likeliest(words: list[str]) -> str:
    return max(_COMMONEST, key=lambda code: _count(words, code))


def _count(words: list[str], code: str) -> int:
    return sum(is_common(word, code) for word in words)
