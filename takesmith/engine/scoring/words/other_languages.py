"""How writing is said in a language that has no wording: plain words and plain numbers."""

from contextlib import suppress

import regex
from unicode_rbnf.engine import RbnfError

from takesmith.engine.scoring.words.readings import Grammar, Readings, fold, phrases
from takesmith.engine.text import cldr
from takesmith.engine.text.alphabets import PLAIN_WORD
from takesmith.engine.text.symbols import MAX_DIGITS

_ALSO_SAID = {"nl": {",": "komma", "%": "procent", "€": "euro"}, "zh": {"2": "两", ".": "点"}}
# Letters that writers leave plain, or that capitals cannot tell apart, and marks of stress.
_LOOSE_LETTERS = {
    "ru": str.maketrans("ё", "е", "\u0301"),
    "uk": str.maketrans("", "", "\u0301"),
    "tr": str.maketrans("ı", "i", "\u0307"),
}
_WORD = regex.compile(rf"(?V1){PLAIN_WORD}")


def grammar(language: str) -> Grammar:
    also = _ALSO_SAID.get(language, {})

    def number(match: regex.Match[str]) -> Readings:
        figures = regex.sub(r"\D", "", fold(match[0]))
        is_code = len(figures) > MAX_DIGITS or (figures.startswith("0") and len(figures) > 1)
        said = [] if is_code else in_words(int(figures), language, "numbering", "cardinal")
        others = phrases(also[figures]) if figures in also else []
        return [*(plain_words(form, language) for form in said), *others, figures]

    return Grammar(
        (r"\d{1,3}(?:[., ]\d{3})++(?!\d)|\d+", number),
        (r"[%€]|[.,](?<=\d.)(?=\d)", lambda match: phrases(also.get(match[0], match[0]))),
        (PLAIN_WORD, lambda match: [_fold(match[0], language)]),
    )


def plain_words(said: str, language: str) -> str:
    """The words as the check compares them."""
    return " ".join(_WORD.findall(_fold(said, language)))


def in_words(number: int, language: str, *kinds: str) -> Readings:
    """The number in every gender and case that CLDR has for these kinds, such as `ordinal`."""
    forms = sorted(cldr.number_forms(language), key=len)
    readings = []
    for form in (form for kind in kinds for form in forms if form.startswith(kind)):
        with suppress(RbnfError):  # some forms end at a small number
            readings.append(cldr.spell(number, language, form))
    return [said for said in dict.fromkeys(readings) if not regex.search(r"\d", said)]


def _fold(text: str, language: str) -> str:
    return fold(text).translate(_LOOSE_LETTERS.get(language, {}))
