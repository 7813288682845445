"""How English speakers say times and dates."""

import regex

from takesmith.engine.scoring.words import numbers
from takesmith.engine.scoring.words.readings import Readings, phrases
from takesmith.engine.text.english.calendar import MONTH_NAMES, MONTHS

_MONTH = rf"\b(?:{'|'.join(MONTH_NAMES)})\b"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?\b(?![:.,]\d)"

TIME = r"(?:2[0-4]|[01]?\d)(?::[0-5]\d(?::[0-5]\d)?(?!\d)|\.[0-5]\d(?= ?[ap]\.?m\b))"
# Without "am" or "pm", 9.15 may be a time by the word before it or by its round minutes.
DOTTED_TIME = (
    r"(?=\d)(?:(?<=\b(?:at|by|until|till|before|after|past|around|it's) )|(?=[1-9]\d?\.\d[05]))"
    r"(?:2[0-4]|[01]?\d)\.[0-5]\d\b(?!%|\.\d)"
)
DATE = (
    r"(?:\d{4}(?P<mark>[-/.])\d\d?(?P=mark)\d\d?|\d\d?(?P<mark>[-/.])\d\d?(?P=mark)(?:\d\d){1,2})\b"
)
DAY_BEFORE_MONTH = rf"{_DAY}(?=[ -]{_MONTH})"
DAY_AFTER_MONTH = rf"(?=\d)(?<={_MONTH}\.?[ -]){_DAY}"
QUARTER = r"[1-4]Q\d\d(?:\d\d)?\b"


def time(match: regex.Match[str]) -> Readings:
    hour, minute, *seconds = map(int, regex.split("[:.]", match[0]))
    if seconds:
        clock = phrases(_clock(hour, minute), "and|", _count(seconds[0], "second"))
        span = phrases(
            _count(hour, "hour"), _count(minute, "minute"), "and|", _count(seconds[0], "second")
        )
        bare = phrases(numbers.spell(hour), *map(numbers.two_digits, (minute, seconds[0])))
        return span + clock + bare + ([] if seconds[0] else _clock(hour, minute))
    readings = _clock(hour, minute) + _by_the_hour(hour, minute)
    if match[0].startswith("0") or hour > 12:
        military = numbers.two_digits(minute) if minute else ["hundred"]
        readings += phrases(numbers.two_digits(hour), military)
    if hour > 12:
        readings += phrases(_clock(hour - 12, minute), "P M" if hour < 24 else "A M")
    return readings


def dotted_time(match: regex.Match[str]) -> Readings:
    return numbers.quantity(match[0]) + time(match)


def date(match: regex.Match[str]) -> Readings:
    """A date in figures. Where day and month could be either way round, both are right."""
    first, second, third = regex.split("[-/.]", match[0])
    orders = [(first, second, third), (second, first, third)]
    readings: Readings = []
    for month, day, year in [(second, third, first)] if len(first) == 4 else orders:
        if 1 <= int(month) <= 12 and 1 <= int(day) <= 31:
            name, nth, years = MONTHS[int(month) - 1], numbers.ordinal(int(day)), numbers.year(year)
            readings += phrases(name, "|the", nth, years) + phrases("the|", nth, "of", name, years)
    parts = [numbers.integer(part)[:2] for part in (first, second, third)]
    for mark in ("", *{"-": ["dash"], "/": ["slash"], ".": ["point", "dot"]}[match["mark"]]):
        readings += phrases(parts[0], mark, parts[1], mark, parts[2])
    return readings


def day_before_month(match: regex.Match[str]) -> Readings:
    return phrases("|the", _day(match[0]), "|of")


def day_after_month(match: regex.Match[str]) -> Readings:
    return phrases("|the", _day(match[0]))


def quarter(match: regex.Match[str]) -> Readings:
    number, years = int(match[0][0]), numbers.year(match[0][2:])
    in_full = phrases("the|", numbers.ordinal(number), "quarter", "of|", years)
    return in_full + phrases(numbers.spell(number), "Q", years)


def _day(written: str) -> Readings:
    number = int(regex.sub(r"\D", "", written))
    return numbers.ordinal(number) + (numbers.cardinal(number) if written.isdigit() else [])


def _clock(hour: int, minute: int) -> Readings:
    return phrases(numbers.spell(hour), numbers.two_digits(minute) if minute else "|o'clock")


def _by_the_hour(hour: int, minute: int) -> Readings:
    """As in "half past nine" and "ten to six"."""
    if not minute:
        return {0: ["midnight"], 12: ["noon", "midday"]}.get(hour, [])
    gap = min(minute, 60 - minute)
    names = {15: "a quarter|quarter", 30: "half"}.get(gap, numbers.spell(gap))
    if minute <= 30:
        return phrases(names, "past|after", numbers.spell(hour % 12 or 12))
    return phrases(names, "to", numbers.spell(hour % 12 + 1))


def _count(number: int, unit: str) -> Readings:
    return phrases(numbers.spell(number), unit if number == 1 else unit + "s")
