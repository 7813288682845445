"""Hexadecimal numbers, hashes and serial numbers, which are said a character at a time."""

import regex

from takesmith.engine.text.english.capitals import letters
from takesmith.engine.text.english.numbers import digits
from takesmith.engine.text.rules import Rule, RuleMatch, Said

_HEX = "[0-9A-Fa-f]"
_KINDS = (
    rf"0[xX]{_HEX}{{1,64}}|0b[01]{{2,64}}|(?<=U\+){_HEX}{{4,6}}",
    # A colour, but not "#123456" or "#decade".
    rf"(?<=#)(?=\d*[A-Fa-f])(?=\w*\d|(?P<same>\w)(?P=same))(?:{_HEX}{{8}}|{_HEX}{{6}})|(?<=#)0\d{{5}}",
    rf"{_HEX}{{8}}(?:-{_HEX}{{4}}){{3}}-{_HEX}{{12}}|{_HEX}{{2}}(?:[:-]{_HEX}{{2}}){{5}}",
    rf"(?=\d*[A-Fa-f])(?=(?:[A-Fa-f]*\d){{4}}){_HEX}{{7,64}}",
    # A product's key, and a short code that is called one.
    r"(?=[\w-]{0,60}?(?:\d[A-Z]|[A-Z]\d))[A-Z\d]{3,8}(?:-[A-Z\d]{3,8}){2,6}",
    r"(?<=\b(?i:code|serial|password|plate|key|id)(?: number| is)*:? )(?=\d+[A-Z]+\d)[A-Z\d]{3,64}",
    # Letters and digits that take turns, but not in "1h30m", "2x4x8", "5ft10in" or "720p60fps".
    r"(?!(?:\d+(?:[dhmpsx]|fps|ft|in|lbs?|oz|st|min|hrs?))+\d*\b|\w*[a-z]{4})"
    r"(?=\d*[A-Za-z]+\d+[A-Za-z]+\d|\d+[A-Za-z]+\d+[A-Za-z]|[A-Z]+\d+[A-Z]+\d)[A-Za-z\d]{6,64}",
)
# The rule takes a few characters at a time, so it looks back for the start of the code.
_START = r"(?<![\w.])(?=\w{1,66}+\b)"  # tested first, so that an endless word costs little
_WITHIN_A_CODE = rf"(?<=(?={_START}(?:{'|'.join(_KINDS)})\b)(?:[^\W_]|(?<=\w\w)[:-]){{0,66}})"


def _characters(token: RuleMatch) -> Said | str:
    run = token["run"]
    return digits(run) if run.isdecimal() else letters(run, token.language)


def _in_groups(token: RuleMatch) -> str:
    groups = regex.findall(r"\d+|X", token.text.upper())
    return ", ".join(digits(group) or group for group in groups)


_BOOK_NUMBER = r"(?<=\b(?i:e?-?is[bsm]n)(?:[- ]1[03])?(?: is| no\.| number)?:? ?)(?!1[03][: ])"
_DIGIT = r"(?:\d[-‐– ]?)"
# Three groups make no range, and a long group that is not round makes no date or score.
_LONG_GROUP = r"(?=(?:\d{1,9}[-‐–]){0,5}\d{5,9}+(?<!000))"
RULES = [
    Rule(
        rf"{_BOOK_NUMBER}(?:{_DIGIT}{{12}}|{_DIGIT}{{9}}|{_DIGIT}{{7}})[\dXx]\b",
        _in_groups,
    ),
    Rule(rf"{_LONG_GROUP}\d{{1,9}}(?:[-‐–](?:\d{{1,9}}|X)\b){{2,6}}(?![-‐–]\w)", _in_groups),
    Rule(rf"#(?=(?:{_KINDS[1]})\b)", lambda token: "hash"),
    Rule(rf"{_WITHIN_A_CODE}(?P<run>\d{{1,8}}|[A-Za-z]{{1,8}})(?:[:-](?=\w\w))?", _characters),
]
