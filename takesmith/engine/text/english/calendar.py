"""Dates, decades and times of day."""

import regex

from takesmith.engine.text.alphabets import is_british
from takesmith.engine.text.english import dictionary
from takesmith.engine.text.english.numbers import in_pairs, ordinal, plural, spell, two_digits
from takesmith.engine.text.rules import Rule, RuleMatch, Said, any_of

MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
MONTH_NAMES = {short: name for name in MONTHS for short in (name, name[:3])} | {"sept": "september"}
DAY_NAMES = {
    "mon": "monday", "tue": "tuesday", "tues": "tuesday", "wed": "wednesday", "thu": "thursday",
    "thur": "thursday", "thurs": "thursday", "fri": "friday", "sat": "saturday", "sun": "sunday",
}  # fmt: skip

# Without its capital, "may" or "march" is a verb.
_MONTH = (
    rf"(?P<month>(?!may|mar|august)(?i:{any_of(MONTH_NAMES)})"
    r"|(?:may|march|mar|august)(?=[ ,.]+(?:\d\d?,? )?\d{4}))\b"
)
_SHORT_NAMES = any_of(name for name in DAY_NAMES | MONTH_NAMES if name not in MONTHS)
_ALSO_WORDS = ("Wed", "Sat", "Sun", "Mar", "Jan", "Jun", "Mon", "Dec", "Aug", "WED", "SAT", "SUN")
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?\b(?![:.,]\d)"
_DAYS = rf"(?P<day>{_DAY})(?:[-–](?P<last>{_DAY}))?"
_YEAR = r"(?:(?P<comma>,?)[ -](?P<year>[12]\d{3})\b(?![-–,.]\d))?"
_BEFORE_DECADE = r"(?:\b(?:the|his|her|my|your|their|our|early|late|mid)|0s(?: and| or| to)?)[ ,-]+"
_MERIDIEM = r"(?= ?[AaPp]\.?[Mm]\b)"


def _number(written: str) -> int:
    return int(regex.sub(r"\D", "", written))


def _year(written: str) -> str:
    return two_digits(int(written)) if len(written) == 2 else in_pairs(int(written))


def _day_first(day: str, month: str, token: RuleMatch) -> str:
    return f"{'' if token.previous.lower() == 'the' else 'the '}{day} of {month}"


def _named_date(token: RuleMatch) -> str:
    month = MONTH_NAMES[token["month"].lower()].title()
    days = " to ".join(ordinal(_number(token[name])) for name in ("day", "last") if token[name])
    if token.text[0].isdigit():
        said = _day_first(days, month, token)
    else:
        said = f"{month} {'the ' * is_british(token.language)}{days}" if days else month
    return f"{said}{token['comma']} {_year(token['year'])}" if token["year"] else said


def _date(token: RuleMatch, month: int, day: int, year: str) -> str | None:
    if not (1 <= month <= 12 and 1 <= day <= 31):
        return None
    name = MONTHS[month - 1].title()
    said = (
        _day_first(ordinal(day), name, token)
        if is_british(token.language)
        else f"{name} {ordinal(day)}"
    )
    return f"{said}, {_year(year)}" if year else said


def _either_way_round(token: RuleMatch) -> Said | None:
    """The line's accent decides between 3 April and March 4, and the take is flagged for it."""
    first, second = int(token["first"]), int(token["second"])
    readings = [_date(token, *order, token["year"]) for order in ((first, second), (second, first))]
    if is_british(token.language) or "." in token.text:
        readings.reverse()
    possible = list(dict.fromkeys(filter(None, readings)))
    if len(possible) == 2:
        return Said(possible[0], guess="write the month's name", flagged=True)
    return Said(possible[0]) if possible else None


def _is_many(number: int, token: RuleMatch) -> bool:
    """As in "10s of thousands", but not in "10s of silence"."""
    found = regex.match(r" (?:and 10+s )?of (\w+)(?: (\w+))?", token.right)
    words = found.groups("") if found and number in (10, 100) else ()
    return any(word in ("them", "people") or dictionary.is_plural(word) for word in words)


def _decade(token: RuleMatch) -> str | None:
    number = int(token["number"])
    is_period = token.follows(_BEFORE_DECADE) or token.precedes(r" (?:music|style|fashion)\b")
    if number < 1000 and not (is_period or "'" in token.text or _is_many(number, token)):
        return None  # "30s" is thirty seconds
    return plural(in_pairs(number).removeprefix("one "))


def _clock(token: RuleMatch) -> str:
    hour, minute = int(token["hour"]), int(token["minute"])
    if minute:
        is_military = token["hour"].startswith("0") and not token.precedes(_MERIDIEM) and hour
        return f"{'oh ' if is_military else ''}{spell(hour or 12)} {two_digits(minute)}"
    if token.precedes(rf"{_MERIDIEM}| o'clock| (?:noon|midnight)"):
        return spell(hour)
    if not hour % 24:
        return "midnight"
    return f"{spell(hour)} hundred" if hour > 12 else f"{spell(hour)} o'clock"


def _military(token: RuleMatch) -> str:
    minute = int(token.text[2:])
    return f"{two_digits(int(token.text[:2]))} {two_digits(minute) if minute else 'hundred'}"


def _duration(token: RuleMatch) -> str:
    counts = zip(map(int, token.text.split(":")), ("hour", "minute", "second"), strict=True)
    parts = [f"{spell(count)} {unit}{'s' * (count != 1)}" for count, unit in counts if count]
    return " ".join([*parts[:-1], "and", parts[-1]] if len(parts) > 1 else parts or ["zero"])


def _short_name(token: RuleMatch) -> Said | None:
    names = DAY_NAMES | MONTH_NAMES
    beside = token.precedes(rf"[., ]* \d|\.?[-–, ]+(?:to )?(?:{any_of(names)})")
    in_date = beside or token.follows(rf"\b(?:{any_of(names)})\.?(?:[-–]| to | and )")
    is_name = in_date or token[1] not in _ALSO_WORDS
    return Said(names[token[1].lower()].title(), "plain") if is_name else None


NAMED_DATES = [
    Rule(rf"{_MONTH}(?:\.?[ -]{_DAYS}|\.?(?=,? [12]\d{{3}}\b)){_YEAR}", _named_date),
    Rule(
        rf"((?=\p{{Lu}})(?i:{_SHORT_NAMES}))\b(?:\.(?=[,–-]| [\d\p{{Ll}}]| {_MONTH}))?", _short_name
    ),
]
_PAIR = r"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)"
_AT = r"(?<=\b(?i:at|by|until|till) )"
_HOURS = r"(?= ?(?:hours|hrs)\b)"
RULES = [
    Rule(rf"{_DAYS}(?:[ -]| of ){_MONTH}(?:\.(?= [\d\p{{Ll}}]))?{_YEAR}", _named_date),
    Rule(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)\b", lambda t: _date(t, int(t[3]), int(t[4]), t[1])),
    Rule(rf"{_PAIR}(?P=mark)(?P<year>\d{{4}}|(?<=/)\d\d)\b", _either_way_round),
    Rule(rf"(?<=\b(?i:on|due|until) )(?=\d+/){_PAIR}\b(?!/| of)(?P<year>)", _either_way_round),
    Rule(r"['‘]?(?P<number>\d{1,3}0)'?[sS]\b", _decade),
    Rule(r"\d\d?:[0-5]\d:[0-5]\d\b", _duration),
    Rule(r"(?P<hour>2[0-4]|[01]?\d):(?P<minute>[0-5]\d)(?!\d)", _clock),
    Rule(rf"{_AT}(?P<hour>1[0-2]|[1-9])\.(?P<minute>[0-5][05])\b(?!%| \p{{L}}+s\b)", _clock),
    Rule(rf"(?P<hour>1[0-2]|0?[1-9])\.(?P<minute>[0-5]\d){_MERIDIEM}", _clock),
    Rule(rf"{_AT}0\d[0-5]\d\b|(?:0|{_AT}[12])\d[0-5]\d{_HOURS}", _military),
]
