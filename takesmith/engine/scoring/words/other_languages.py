"""How writing is said in languages other than English: plain words and plain numbers."""

from contextlib import suppress

import regex

from takesmith.engine.scoring.words import numbers
from takesmith.engine.scoring.words.readings import Grammar, Readings, fold, phrases
from takesmith.engine.text.alphabets import PLAIN_WORD

# What num2words lacks: the forms that a number takes before a noun, and the signs around numbers.
_ALSO_SAID = {
    "de": {"1": "ein|eine|einen|einem|einer", "100": "hundert", "1000": "tausend",
           ",": "komma", "%": "prozent", "€": "euro"},
    "es": {"1": "un|una", ",": "coma", "%": "por ciento", "€": "euros|euro"},
    "fr": {"1": "une", ",": "virgule", "%": "pour cent", "€": "euros|euro"},
    "it": {"1": "un|una", ",": "virgola", "%": "per cento", "€": "euro"},
    "nl": {",": "komma", "%": "procent", "€": "euro"},
    "pt": {"1": "uma", "2": "duas", ",": "vírgula", "%": "por cento", "€": "euros|euro"},
    "zh": {"2": "两", ".": "点"},
}  # fmt: skip
# Letters that writers leave plain, or that capitals cannot tell apart.
_LOOSE_LETTERS = {"ru": str.maketrans("ё", "е", ""), "tr": str.maketrans("ı", "i", "\u0307")}
_CHINESE_DIGITS = "零一二三四五六七八九"
_CHINESE_SCALES = ((10**8, "亿"), (10**4, "万"), (1000, "千"), (100, "百"), (10, "十"))


def grammar(language: str) -> Grammar:
    also = _ALSO_SAID.get(language, {})

    def number(match: regex.Match[str]) -> Readings:
        figures = regex.sub(r"\D", "", fold(match[0]))
        others = phrases(also[figures]) if figures in also else []
        return [*_in_words(figures, language), *others, figures]

    return Grammar(
        (r"\d{1,3}(?:[., ]\d{3})++(?!\d)|\d+", number),
        (r"[%€]|[.,](?<=\d.)(?=\d)", lambda match: phrases(also.get(match[0], match[0]))),
        (PLAIN_WORD, lambda match: [_fold(match[0], language)]),
    )


def _fold(text: str, language: str) -> str:
    return fold(text).translate(_LOOSE_LETTERS.get(language, {}))


def _in_words(figures: str, language: str) -> Readings:
    if len(figures) > numbers.MAX_DIGITS or (figures.startswith("0") and len(figures) > 1):
        return []
    number, readings = int(figures), []
    if language == "zh":
        one_by_one = "".join(_CHINESE_DIGITS[int(digit)] for digit in figures)
        readings = [regex.sub("^一十", "十", _chinese(number)), one_by_one]
    for kind in ("cardinal", "year") if 1100 <= number < 2000 else ("cardinal",):
        with suppress(Exception):  # each of num2words' languages has its own way to decline
            readings.append(_fold(numbers.spell(number, language, kind), language))
    return [" ".join(regex.findall(f"(?V1){PLAIN_WORD}", said)) for said in readings]


def _chinese(number: int) -> str:
    for scale, name in _CHINESE_SCALES:
        if number >= scale:
            count, rest = divmod(number, scale)
            skipped = "零" if rest < scale // 10 else ""
            return _chinese(count) + name + (skipped + _chinese(rest) if rest else "")
    return _CHINESE_DIGITS[number]
