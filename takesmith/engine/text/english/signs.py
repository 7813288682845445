"""Signs that stand for words, and addresses on the web."""

from collections.abc import Callable

import regex

from takesmith.engine.text.english import dictionary
from takesmith.engine.text.english.numbers import digits, two_digits
from takesmith.engine.text.rules import Rule, RuleMatch, Said

_BETWEEN_NUMBERS = {
    "-": "minus", "–": "minus", "−": "minus", "*": "times", "x": "times", "×": "times",
    "/": "divided by", "<": "is less than", ">": "is greater than", "^": "to the power of",
}  # fmt: skip
_ANYWHERE = {
    "&": "and", "+": "plus", "=": "equals", "@": "at", "%": "percent", "×": "times", "π": "pi",
    "÷": "divided by", "±": "plus or minus", "≈": "about", "≠": "is not", "≤": "is at most",
    "≥": "is at least", "§": "section", "¶": "paragraph", "°": "degrees", "№": "number",
    "∞": "infinity", "√": "the square root of", "‰": "per thousand",
}  # fmt: skip
_IN_ADDRESSES = {".": "dot", "@": "at", "/": "slash", "-": "dash", "_": "underscore", ":": "colon"}
_ENDINGS = "com|org|net|edu|gov|io|co|uk|de|ai|tv|gg|dev|info|txt|exe|pdf|png|jpg|zip|html?|csv|wav"
_ADDRESS = (
    r"(?<![\w.])(?:(?:https?://|www\.)[^\s<>\"]{1,300}(?<![.,!?)\]'])"
    r"|[\w.+-]{1,64}+@[\w-]+(?:\.[\w-]+)+"
    rf"|[\w-]{{2,64}}+(?:\.[\w-]+){{0,3}}\.(?:{_ENDINGS})\b(?:/[\w/-]*)?)"
)
_AMOUNT = r"[$£€]?\.?\d"
_DAY = r"\p{Lu}\p{Ll}+day|Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan"


def _address(token: RuleMatch) -> Said:
    address = regex.sub(r"^https?://|/$", "", token.text)
    said = " ".join(filter(None, map(_part_of_address, regex.findall(r"\p{L}+|\d+|\S", address))))
    if regex.search(r"[?=&%#]", address):
        return Said(said, guess="write it as it is said", flagged=True)
    return Said(said)


def _part_of_address(part: str) -> str:
    if part.isdecimal():
        return digits(part)
    if not part.isalpha():
        return _IN_ADDRESSES.get(part, "")
    is_sayable = len(part) > 3 and regex.search("[aeiou]", part)
    is_word = dictionary.is_word(part) or part in ("co", "org", "dev")
    return part if is_word or is_sayable else " ".join(part.upper())


def _code(token: RuleMatch) -> Said:
    said = " ".join(map(_part_of_address, regex.findall(r"\p{L}+|\d+", token.text)))
    return Said(said, guess="write it as it is said, or as a {placeholder}", flagged=True)


def _hash(token: RuleMatch) -> str | None:
    if token.follows(r"\b(?-i:[A-G])"):
        return "sharp"
    if token.precedes(r" ?\d"):
        return "number"
    return "hashtag" if token.precedes(r"\p{L}") else None


def _between(token: RuleMatch) -> str | None:
    """A sign with a number on either side."""
    is_sum = token.precedes(r"[^=;,\p{L}]*(?:=|equals|is )") or token.follows(r"=[^;,\p{L}]*")
    if is_sum or token.text not in "-–x×":
        return _BETWEEN_NUMBERS[token.text]
    if token.text in "-–" and token.precedes(r"0\d(?![:.])") and not token.follows(r"\b\d\d"):
        return "dash"  # within a code such as 4471-09
    if token.text in "x×":
        is_size = token.precedes(r" ?[\d.]+(?:[ -]?\p{L}|[\"'x×])") or not token.follows(" ")
        return "by" if is_size and not token.precedes(r"[ \d]+(?:is|make|for|and)") else "times"
    return None if token.follows(" ") and not token.precedes(" ") else "to"  # "from 5 -3"


def _short_year(token: RuleMatch) -> str:
    return two_digits(int(token[1]))


def _says(words: str) -> Callable[[RuleMatch], str]:
    return lambda token: words


RULES = [
    Rule(_ADDRESS, _address),
    Rule(r"(?<!\w)\p{L}[\p{L}\d]*+(?:_[\p{L}\d]++){1,12}", _code),
    Rule(rf"(?<=\d(?:st|nd|rd|th|[%°s]| ?[ap]\.?m\.?)? ?)[-–](?= ?{_AMOUNT})", _between),
    Rule(rf"(?<=\d ?)[−*x×/<>^](?= ?{_AMOUNT})", _between),
    Rule(rf"(?<=\b(?:{_DAY}|[IVX]+)\.?)[-–](?=(?:{_DAY}|(?!I\b)[IVX]+)\b)", _says("to")),
    Rule(r"(?<=\d):(?=\d)", _says("to")),
    Rule(rf"(?<![\w.-])[-−–](?={_AMOUNT})|(?<=\ban? [A-F])[-−](?=[ .,!?]|$)", _says("minus")),
    Rule(rf"(?<!\w)~(?= ?{_AMOUNT})", _says("about")),
    Rule(rf"<(?= ?{_AMOUNT})", _says("less than")),
    Rule(rf">(?= ?{_AMOUNT})", _says("more than")),
    Rule(r"(?<=\d)x\b|(?<!\w)x(?=\d)", _says("times")),
    Rule(r"(?<=\b(?i:he|him|his|yes|sir|male|true|mom|mother))/(?=\p{L})", _says("or")),
    Rule(r"#(?!#)(?<!##)", _hash),
    Rule(rf"(?<![=@&%])[{''.join(_ANYWHERE)}](?![=@&%>])", lambda token: _ANYWHERE[token.text]),
    Rule(r"(?<!\w)['‘](\d\d)\b(?![s'])", _short_year),
]
