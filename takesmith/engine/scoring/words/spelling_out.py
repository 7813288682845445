"""Writing out in words the English that espeak would misread, such as "dollar five" for $5."""

import regex

from takesmith.engine.order import primary_language
from takesmith.engine.scoring.words import amounts, calendar, numbers
from takesmith.engine.scoring.words.english import ABBREVIATIONS
from takesmith.engine.scoring.words.readings import Grammar, Readings

_RANKS = "capt|cpt|lt|sgt|cpl|col|gen|maj|cmdr|adm|pvt|prof|rev|gov|mt"
_NOT_PRONOUN = r"(?-i:(?!I \p{Ll}))"
_YEAR = r"1[1-9]\d\d"
_BEFORE = r"(?<![\w/.,:-])"
_AFTER = r"(?![\w%]|[/.,:-]\d)"


def spell_out(text: str, language: str) -> str:
    """Only what has one sensible reading is rewritten, and `Target` accepts each result."""
    return _GRAMMAR.rewrite(text) if primary_language(language) == "en" else text


def _time(match: regex.Match[str]) -> Readings:
    said = calendar.time(match)[0]
    after = match.string[match.end() : match.end() + 5]
    if not match[0].endswith(":00") or regex.match(r"(?i) ?[ap]\.?m\b", after):
        return [said + " " * after[:1].isalpha()]
    return [said + (" hundred" if int(match[0].partition(":")[0]) > 12 else " o'clock")]


def _years(match: regex.Match[str]) -> Readings:
    return [" to ".join(numbers.year(year)[0] for year in regex.split("[-–]", match[0]))]


_GRAMMAR = Grammar(
    # "a five dollar bill"
    (
        rf"(?<=\ban? ){amounts.MONEY}(?= \w)",
        lambda match: [amounts.money(match)[0].removesuffix("s")],
    ),
    (rf"(?<!\w){amounts.MONEY}{_AFTER}", amounts.money),
    (rf"{_BEFORE}(?:2[0-3]|[01]?\d):[0-5]\d(?![\d:])", _time),
    (rf"{_BEFORE}(?:1[1-9]|20)\d0'?s\b", amounts.decade),
    (rf"{_BEFORE}{_YEAR}(?:[-–]{_YEAR})?{_AFTER}", _years),
    (r"[-–](?<=\d.)(?=[$£€]\d)", lambda match: [" to "]),
    (rf"(?=\d)(?<=(?-i:\p{{Lu}}\p{{Ll}}+) ){calendar.DAY_AFTER_MONTH}", calendar.day_after_month),
    (rf"[-–](?<={_BEFORE}\d{{1,3}}.)(?=\d{{1,3}}(?!\d|[/.,:-]\d))", lambda match: [" to "]),
    (
        rf"(?<={amounts.HEADING}){_NOT_PRONOUN}{amounts.ROMAN}",
        lambda match: numbers.cardinal(amounts.roman_value(match[0])),
    ),
    (
        rf"(?<={amounts.MONARCH}){_NOT_PRONOUN}{amounts.ROMAN}",
        lambda match: ["the " + numbers.ordinal(amounts.roman_value(match[0]))[0]],
    ),
    (
        rf"\b(?=(?-i:\p{{Lu}}))(?:{_RANKS})\.(?= (?-i:\p{{Lu}}))",
        lambda match: [ABBREVIATIONS[match[0][:-1].lower()]],
    ),
    (r"\bhm\b(?<=(?-i:m))", lambda match: ["hmm"]),
)
