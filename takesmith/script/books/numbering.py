"""The numbers that a word processor or a browser puts before headings and items."""

from functools import lru_cache
from string import ascii_uppercase

from num2words import num2words

_ROMAN = {
    "M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40,
    "X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1,
}  # fmt: skip
MAX_NUMBER = 3999  # that is written other than in digits


@lru_cache(4096)
def written(number: int, style: str, language: str = "en") -> str:
    """`style` is one of Word's number formats. Digits stand in for those that sound the same."""
    if not 0 < number <= MAX_NUMBER:
        return str(number)
    if style == "upperRoman":
        return _roman(number)
    if style in ("upperLetter", "lowerLetter"):
        return ascii_uppercase[(number - 1) % 26]  # a small "a" would be read as the article
    if style in ("cardinalText", "ordinalText", "ordinal"):
        kind = "cardinal" if style == "cardinalText" else "ordinal"
        try:
            return str(num2words(number, lang=language, to=kind)).capitalize()
        except NotImplementedError:
            return str(number)
    return str(number)


def _roman(number: int) -> str:
    numeral = ""
    for letters, value in _ROMAN.items():
        count, number = divmod(number, value)
        numeral += letters * count
    return numeral
