"""British money before 1971, in pounds, shillings and pence: £3 10s. 6d."""

import regex

from takesmith.engine.text.english.numbers import INTEGER, VULGAR, mixed_number, quantity
from takesmith.engine.text.english.units import POURED
from takesmith.engine.text.rules import Rule, RuleMatch, Said
from takesmith.engine.text.symbols import WRITE_IT_OUT

_NAMES = {
    "pounds": ("pound", "pounds"),
    "guineas": ("guinea", "guineas"),
    "shillings": ("shilling", "shillings"),
    "pence": ("penny", "pence"),
}
_PAYING = (
    r"\b(?:pa(?:y\w*|id)|costs?|price[ds]?|owe[ds]?|owing|worth|sum|fares?|fined?|fees?|rent|wages?"
    r"|salary|income|fortune|sold|bought|lent|borrowed|charged|marked|ticketed|earn(?:ed|ing)|postage|stamps?)\b"
)
_PRICED = r"(?:to pay|stamp|piece|a head|apiece|per annum)\b"
_AFTER_A_SUM = rf"{_PRICED}|(?:an?|each|per|for|to|in|on|at|and|or|but|more|less)\b"
_OLD_SUM = regex.compile(r"£|\ds\.? ?\d\d?d\b|\d/-|\b(?:shilling|guinea|farthing)|pence\b")


def _said(token: RuleMatch) -> str:
    amounts = token.match.groupdict()
    parts = [
        _amount(amounts[unit], unit) for unit in _NAMES if (amounts.get(unit) or "").strip("0")
    ]
    if len(parts) > 1 and (amounts.get("pence") or "").strip("0"):
        parts.insert(-1, "and")
    return " ".join(parts) or "nothing"


def _amount(written: str, unit: str) -> str:
    one, many = _NAMES[unit]
    if written[-1].isdecimal():
        return f"{quantity(written)} {one if written == '1' else many}"
    if written[:-1]:
        return f"{mixed_number(written[:-1], written[-1])} {many}"
    return {"¼": "a farthing", "¾": "three farthings"}.get(written, "a halfpenny")


def _is_paid(token: RuleMatch) -> bool:
    before = token.follows(rf"{_PAYING}(?: [\p{{L}}']+){{0,3}},? ")
    return before or token.precedes(rf"\.? {_PRICED}")


def _alone(token: RuleMatch) -> Said | str | None:
    """Without a neighbour, "5s" is seconds, "3d" has three dimensions and "5 l" is liters."""
    has_stop = "." in token.text or token.precedes(r"\.")
    is_decade = regex.match(r"\d0s", token.text) and token.follows(r"\b(?:the|his|her|my|late) ")
    is_other = token.precedes(r"\.? (?:of|ago|later)\b") or token.follows(r"\d[hm]\.? |\bthe ")
    has_dimensions = token.text in ("2d", "3d") and token.precedes(rf" (?!{_AFTER_A_SUM})\p{{L}}")
    if is_decade or has_dimensions or token.precedes(POURED) or (is_other and not _is_paid(token)):
        return None
    among_sums = bool(_OLD_SUM.search(f"{token.left} {token.right}"))
    # Nobody now writes a full stop after one of these within a sentence.
    signs = [_is_paid(token), among_sums, token.text.rstrip("_").endswith(".") or "_" in token.text]
    if sum(signs) > 1 or (signs[0] and token["pence"]):
        return _said(token)
    is_likely = any(signs) or token["pence"] not in ("", "2", "3")
    return Said(_said(token), guess=WRITE_IT_OUT, flagged=True) if is_likely and has_stop else None


def _with_a_stroke(token: RuleMatch) -> Said | None:
    """A price such as 7/6 looks like a fraction, a score or a date."""
    is_time = token.text == "24/7" or token.follows(r"\b(?:on|due|by|until|since|before|after) ")
    is_price = _is_paid(token) and not (is_time or token.precedes(r" (?:of|the)\b"))
    is_fraction = int(token["shillings"]) <= int(token["pence"]) != 6
    return (
        Said(_said(token), guess=WRITE_IT_OUT, flagged=True)
        if is_price and not is_fraction
        else None
    )


def _with_a_stroke_and_d(token: RuleMatch) -> Said:
    """4/6d is a price. But 1/2d may be a halfpenny, and older books write "2/3d of" for thirds."""
    figures = f"{token['shillings']}/{token['pence']}"
    if coin := {"1/4": "¼", "1/2": "½", "3/4": "¾"}.get(figures):
        said = _amount(coin, "pence")
        said = said.removeprefix("a ") if token.follows(r"\b(?:a|the) ") else said
        return Said(said, guess=WRITE_IT_OUT, flagged=True)
    if figures in ("1/3", "2/3") and not _is_paid(token):
        return Said(_said(token), guess=WRITE_IT_OUT, flagged=True)
    return Said(_said(token))


def _unit(letter: str) -> str:
    """Books print it in italics, which plain text shows with underscores."""
    return rf" ?_?{letter}(?![\p{{L}}\d'])(?:_?\._?(?=[,;)]| ?\d| [\p{{Ll}}(])|_)?"


_POUNDS = rf"(?:£ ?(?P<pounds>{INTEGER})|(?P<pounds>{INTEGER}){_unit('l')})"
_SHILLINGS = rf"(?P<shillings>\d\d?){_unit('s')}"
_PENCE = rf"(?P<pence>\d\d?{VULGAR}?|[¼½¾]){_unit('d')}"
_IN_COLUMNS = rf"(?P<shillings>1?\d)(?P=mark)(?P<pence>(?:1[01]|\d){VULGAR}?)d?(?!\w)"
RULES = [
    Rule(
        rf"{_POUNDS}(?:\.|,(?= ?\d+ ?_?s_?\.))? ?(?:{_SHILLINGS}(?:,? ?{_PENCE})?|{_PENCE})", _said
    ),
    Rule(rf"{_SHILLINGS},? ?{_PENCE}", _said),
    Rule(rf"£(?P<pounds>{INTEGER})(?P<mark>[-/.:]){_IN_COLUMNS}", _said),
    Rule(r"(?:£(?P<pounds>\d{1,6})/)?(?P<shillings>\d\d?)/[-–](?![\w-])", _said),
    Rule(rf"(?P<guineas>{INTEGER}){_unit('gns?')}", _said),
    Rule(
        rf"(?P<shillings>\d\d?)/(?P<pence>(?:1[01]|\d){VULGAR}?){_unit('d')}", _with_a_stroke_and_d
    ),
    Rule(r"(?P<shillings>\d\d?)/(?P<pence>1[01]|[1-9])(?![\w/])", _with_a_stroke),
    Rule(rf"(?<![\w.])(?:{_SHILLINGS}|{_PENCE}|(?P<pounds>{INTEGER}){_unit('l')})", _alone),
]
