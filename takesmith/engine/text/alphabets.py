"""Writing systems: which ones a language uses, and which put no spaces between words."""

from functools import cache, lru_cache

import regex

# In these scripts every character counts as a word.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]"
LETTER = rf"[[\p{{L}}\p{{M}}]--{UNSPACED}]"  # needs the regex module's V1 syntax
PLAIN_WORD = rf"(?={UNSPACED})[\p{{L}}\p{{N}}]\p{{M}}*|{LETTER}+(?:'{LETTER}+)*"

# Every voice is taken to read the Latin alphabet as well as its own.
_LANGUAGES = {
    "Arabic": "ar ckb fa ku ps sd ug ur", "Armenian": "hy", "Bengali": "as bn",
    "Cyrillic": "ba be bg bs cv kk ky mk mn ru sr tg tt uk uz", "Devanagari": "hi kok mr ne sa",
    "Ethiopic": "am ti", "Georgian": "ka", "Greek": "el grc", "Gujarati": "gu", "Gurmukhi": "pa",
    "Han": "cmn ja ko yue zh", "Hangul": "ko", "Hebrew": "he yi", "Hiragana": "ja", "Kannada": "kn",
    "Katakana": "ja", "Khmer": "km", "Lao": "lo", "Malayalam": "ml", "Myanmar": "my", "Oriya": "or",
    "Sinhala": "si", "Tamil": "ta", "Telugu": "te", "Thaana": "dv", "Thai": "th",
    "Tibetan": "bo dz",
}  # fmt: skip
_UNSPACED = regex.compile(UNSPACED)


def primary_language(code: str) -> str:
    """The language without its region, as in `en`."""
    return code.replace("_", "-").partition("-")[0].lower()


def is_british(language: str) -> bool:
    """Whether this English puts the day before the month, and drops the r of "source"."""
    return language[3:].lower() in ("gb", "au", "nz", "ie", "za", "in")


@lru_cache(maxsize=10_000)
def is_unspaced(character: str) -> bool:
    return bool(_UNSPACED.match(character))


@cache
def foreign_letters(language: str) -> regex.Pattern[str]:
    """Matches a run of letters that a voice of this language cannot read."""
    own = [script for script, languages in _LANGUAGES.items() if language in languages.split()]
    known = "".join(rf"\p{{{script}}}" for script in ("Latin", "Common", "Inherited", *own))
    # A Greek letter on its own is a symbol, as in "3 μm" or "π", and voices know its name.
    return regex.compile(
        rf"(?V1)(?!\p{{Greek}}(?!\p{{Greek}}))[\p{{L}}--[{known}]][\p{{M}}\p{{L}}]*"
    )
