"""Dates and times of day."""

import datetime
from functools import partial

from babel.dates import format_time

from takesmith.engine.text.abbreviations import INNER_STOP
from takesmith.engine.text.figures import numbers
from takesmith.engine.text.figures.numbers import SPACE, Number
from takesmith.engine.text.figures.wording import Wording, is_among
from takesmith.engine.text.rules import Rule, RuleMatch, Said, any_of
from takesmith.engine.text.symbols import WRITE_IT_OUT

DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])"
MONTH = r"(?P<month>1[0-2]|0?[1-9])"
FIRST = r"(?P<first>(?<=\b0?1)(?:\.?[º°]|er|ᵉʳ))?"  # the ending of the first day, as an ordinal
DATE = (
    rf"(?:{DAY}{FIRST}(?P<mark>[/-]|\. ?){MONTH}(?P=mark)(?P<year>[12]\d{{3}}|(?<! )\d\d)"
    rf"|(?P<year>[12]\d{{3}})(?P<mark>[./-]){MONTH}(?P=mark){DAY})(?![./-]?\d)"
)
HOUR, MINUTE = r"(?P<hour>2[0-4]|[01]?\d)", r"(?P<minute>[0-5]\d)"


def say_date(wording: Wording, day: str, month: int, year: str) -> str:
    said = wording.year(int(year)) if len(year) == 4 else numbers.say(wording, Number(year or "0"))
    layout = (
        wording.date_format if year else wording.date_format.partition("{month}")[0] + "{month}"
    )
    return layout.format(day=day, month=wording.months[month], year=said)


def _say_day(wording: Wording, token: RuleMatch) -> str:
    return wording.ordinal(1) if token["first"] else wording.day(int(token["day"]), token)


def _date(wording: Wording, token: RuleMatch) -> str:
    return say_date(wording, _say_day(wording, token), int(token["month"]), token["year"])


def _short_date(wording: Wording, token: RuleMatch) -> Said | None:
    """As in "le 24/12", which without its article would be a fraction."""
    is_padded = token["day"].startswith("0") or token["month"].startswith("0")
    is_day = token["first"] or int(token["day"]) > 12
    if not (is_padded or is_day or is_among(numbers.previous(token), wording.date_words)):
        return None
    day = _say_day(wording, token)
    return Said(say_date(wording, day, int(token["month"]), ""), guess=WRITE_IT_OUT)


def _day(wording: Wording, token: RuleMatch) -> str:
    said = _say_day(wording, token)
    # "5 febrero" is said with the "de" that the writer left out.
    link = wording.date_format.split()[1]
    return said if link == "{month}" or token.next == link else f"{said} {link}"


def _month(wording: Wording, token: RuleMatch) -> Said | None:
    """Many of the short names are words too, so one needs a day before it or a year after it."""
    name = token["name"].casefold()
    month = wording.months.get(wording.month_numbers.get(name, 0), name)
    has_day = token.follows(rf"\b\d\d?(?:\.|er|[º°])? (?:{wording.of} )?")
    has_day |= token.precedes(r" [1-3]?\d\b(?! \p{L})") and name not in ("mar", "mai", "set")
    has_year = token.precedes(rf" (?:{wording.of} )?[12]\d{{3}}\b")
    is_short = token.text.endswith(".") or token.precedes(r"\.")
    if name != month.lower() and has_day + has_year + is_short > 1:
        return Said(month, "plain")
    return None


def _weekdays(wording: Wording) -> Rule:
    """Only before a date or in a range, since many of the short names are words too."""
    days = wording.locale.days["format"]
    names = {
        short.lower().rstrip("."): days["wide"][day] for day, short in days["abbreviated"].items()
    }
    date = rf"\d\d?(?:[./]\d|\.? (?:{wording.of} )?(?i:{any_of(wording.month_numbers)}))"
    name = rf"(?P<name>(?i:{any_of(names)}))"

    def read(token: RuleMatch) -> Said:
        said = (names.get(short.casefold(), short) for short in token.match.captures("name"))
        return Said(f" {wording.signs['–']} ".join(said), "plain")

    until = rf"\.? ?[–-] ?{name}(?!\w)(?:{INNER_STOP})?"
    return Rule(rf"{name}(?:{until}|\.(?=,? (?:de[nr] )?{date}))", read)


def day_period(wording: Wording, hour: int) -> str:
    """Such as "de la tarde"."""
    return format_time(datetime.time(hour, 1), "B", locale=wording.locale)


def _time(wording: Wording, token: RuleMatch) -> str | None:
    is_marked = token["mark"] or token["half"] or token["between"] != "."
    if not (is_marked or is_among(numbers.previous(token), wording.time_words)):
        return None
    hour, minute, second = (int(token[part] or 0) for part in ("hour", "minute", "second"))
    if second or token["length"]:
        hours = _count(wording, hour, "h") if token["length"] else wording.time(hour, 0, True)
        rest = [_count(wording, *part) for part in ((minute, "min"), (second, "s")) if part[0]]
        said = f" {wording.signs['&']} ".join([hours, *rest])
    else:
        said = wording.time(hour, minute, bool(token["mark"]) or "h" in token["between"].lower())
    if not token["half"]:
        return said
    return wording.join(said, day_period(wording, hour % 12 + 12 * (token["half"] in "pP")))


def _count(wording: Wording, count: int, unit: str) -> str:
    name = wording.units[unit]
    return wording.join(wording.cardinal(count, wording.gender(name[0])), name[count != 1])


def rules(wording: Wording) -> list[Rule]:
    names = any_of(wording.month_numbers)
    named = rf"(?= (?:{wording.of} )?(?i:{any_of(wording.months.values())})\b| (?i:{names})\.)"
    mark = rf"{SPACE}?(?P<mark>{wording.hour_marks})(?![\w'/])"
    half = rf" ?(?P<half>[apAP])(?:\. ?[mM](?:{INNER_STOP})?|[mM](?! \d))(?!\w)"
    between = rf"(?P<between>[:.]|{SPACE}?[hH]{SPACE}?(?=\d))"
    second = r"(?P<second>[0-5]?\d)"
    length = rf"(?P<length>(?<=[hH] ?\d\d) ?m(?:i?n)?(?: ?{second} ?s(?:e[cgk])?)?(?![\w']))"
    minutes = rf"{between}{MINUTE}(?::{second})?(?![.,:]?\d){length}?"
    return [
        _weekdays(wording),
        Rule(rf"{DATE}|{MONTH}/(?=\d\d/){DAY}/(?P<year>[12]\d{{3}})\b", partial(_date, wording)),
        Rule(rf"{DAY}{FIRST}/{MONTH}(?![/.,]?\d)", partial(_short_date, wording)),
        Rule(rf"{DAY}{FIRST}{named}", partial(_day, wording)),
        Rule(rf"(?P<name>(?i:{names}))(?!\w)(?:{INNER_STOP})?", partial(_month, wording)),
        Rule(
            rf"{HOUR}(?:{minutes}(?:{mark})?(?:{half})?|(?= ?[ap]\. ?m\.){half})",
            partial(_time, wording),
        ),
    ]
