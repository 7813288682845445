"""Every way in which English speakers say money, measures and Roman numerals."""

import unicodedata

import regex

from takesmith.engine.scoring.words import numbers
from takesmith.engine.scoring.words.readings import Readings, phrases
from takesmith.engine.text.english import numerals
from takesmith.engine.text.english.amounts import CURRENCIES, SCALES
from takesmith.engine.text.english.units import CASED_UNITS, UNITS, inflected, unit_names
from takesmith.engine.text.rules import any_of

NUMBER = r"(?:(?:\d{1,3}(?:,\d{3})++(?!\d)|\d++)(?:\.\d++)?|(?<![\w.])\.\d++)"

# Besides the names by which the text stage reads them.
_ALSO_CALLED = {
    "m": "minute|minutes", "kg": "kilo|kilos", "c": "cent|cents", "usd": "U S dollar|U S dollars",
    "lbs": "pounds", "secs": "seconds", "mins": "minutes", "hrs": "hours", "p": "pence",
    "pt": "pint|pints",
    "m²": "square meter|square meters", "km²": "square kilometer|square kilometers",
    "m³": "cubic meter|cubic meters", "mph": "miles an hour", "kph": "kilometers an hour",
    "km/h": "kilometers per hour|kilometers an hour", "m/s": "meters per second", "x": "times|by",
    "°c": "degrees centigrade|degrees C", "°f": "degrees F", **SCALES,
}  # fmt: skip
_OTHER_MONEY = {"penny": "pence|p", "pence": "p", "euros": "euro", "yen": "yuan", "cents": "cent"}
_PERIODS = {"h": "hour", "hr": "hour", "d": "day", "wk": "week", "mo": "month", "yr": "year"}
_ANOTHER_SUM = regex.compile(r"(?: (?:to|or|and) |[-–])\p{Sc}")


def _names(name: str) -> str:
    return "|".join(filter(None, (name, _OTHER_MONEY.get(name))))


def money(match: regex.Match[str]) -> Readings:
    amount, scale = match["amount"], (match["scale"] or "").lower()
    one, many, *small = map(_names, CURRENCIES[match["currency"]])
    # The singular also serves before a noun: "a five dollar bill".
    names = phrases("U S|" if match["country"] else "", f"{many}|{one}")
    if scale:
        return phrases(numbers.quantity(amount), SCALES.get(scale, scale), names)
    whole, _, decimals = amount.replace(",", "").partition(".")
    readings = phrases(numbers.quantity(amount), names)
    if _ANOTHER_SUM.match(match.string, match.end()):  # "twenty or thirty dollars"
        readings += numbers.quantity(amount)
    if len(whole) > numbers.MAX_DIGITS or len(decimals.rstrip("0")) > 2:
        return readings
    units, cents = int(whole or 0), int(decimals.ljust(2, "0")[:2])
    main = phrases("one|a", one) if units == 1 else phrases(numbers.cardinal(units), names)
    if not cents:
        return main + readings
    change = phrases(numbers.spell(cents), small[cents != 1])
    if not units:
        return change + readings
    bare = phrases(main + numbers.cardinal(units), numbers.two_digits(cents))
    return phrases(main, "and|", change) + bare + readings


def measure(match: regex.Match[str]) -> Readings:
    """A unit after a number: by its name, or by its letters."""
    unit = match[0].lower()
    names = [inflected(name, many).lower() for name in unit_names(unit) for many in (True, False)]
    others = phrases(_ALSO_CALLED[unit]) if unit in _ALSO_CALLED else []
    return [*([unit, " ".join(unit.upper())] if unit.isalpha() else []), *names, *others]


def rate(match: regex.Match[str]) -> Readings:
    period = match[0][1:].lower()
    return phrases("per|a|an", _PERIODS.get(period, period))


def fraction(match: regex.Match[str]) -> Readings:
    top, bottom = map(int, regex.findall(r"\d+", unicodedata.normalize("NFKC", match[0])))
    parts = numbers.fraction(top, bottom) if top and bottom > 1 else []
    after_whole = regex.search(r"\d ?$", match.string[max(match.start() - 2, 0) : match.start()])
    ratio = phrases(numbers.cardinal(top), "|over|out of|slash", numbers.cardinal(bottom))
    return phrases("and|" if after_whole else "", parts, "|a|an|of a|of an") + ratio


def height(match: regex.Match[str]) -> Readings:
    feet, inches = (numbers.spell(int(part)) for part in match[0].split("'"))
    return phrases(feet, "foot|feet|", inches, "|inches")


def decade(match: regex.Match[str]) -> Readings:
    written = match[0].rstrip("sS' ")
    readings = [numbers.plural(said) for said in numbers.integer(written)]
    return readings + phrases(numbers.quantity(written), "seconds")


def ordinal(match: regex.Match[str]) -> Readings:
    return numbers.ordinal(int(match[0][:-2].replace(",", "")))


def roman(match: regex.Match[str]) -> Readings:
    number = numerals.value(match[0])
    return [
        " ".join(match[0]),
        match[0].lower(),
        *numbers.cardinal(number),
        *phrases("the|", numbers.ordinal(number)),
    ]


def number(match: regex.Match[str]) -> Readings:
    return numbers.integer(match[0]) if match[0].isdigit() else numbers.quantity(match[0])


MONEY = (
    rf"(?P<country>US)?(?P<currency>[{''.join(CURRENCIES)}]) ?(?P<amount>{NUMBER})"
    rf"(?: ?(?P<scale>{any_of({*SCALES, *SCALES.values()})})\b)?"
)
# "in" is a unit only when it touches the number: "5in", not "5 in a row".
MEASURE = (
    rf"(?<=\d ?|illion )(?!(?<= )in\b)(?:{any_of({*UNITS, *CASED_UNITS, *_ALSO_CALLED} - {'%'})})"
    r"(?![\p{L}'])(?!(?<=[$£€]) ?\d)"
)
HEIGHT = r"\d'(?:1[01]|\d)\b"
RATE = rf"/(?:{any_of({*_PERIODS, *_PERIODS.values()})})\b"
FRACTION = r"[¼-¾⅐-⅞]|(?<!/)\d{1,3}/\d{1,3}(?![\d/])(?:(?:rd|th)s?\b)?"
DECADE = r"\d{1,3}0(?:'|(?<=\d{4}) )?s\b"
ORDINAL = r"(?:\d{1,3}(?:,\d{3}){1,3}|\d{1,12})(?:st|nd|rd|th)\b"
# A lone "I" is a numeral only after a heading or a monarch's name.
HEADING = r"\b(?i:chapter|part|act|scene|book|volume|war|phase) "
MONARCH = r"\b(?i:king|queen|pope) \w{2,20} "
ROMAN = (
    rf"\b(?-i:(?=[IVXL]{{2}}|[VX]|(?=I)(?<={HEADING}|{MONARCH}))"
    r"(?:XL|L?X{0,3})(?:IX|IV|V?I{0,3}))(?<=[IVXL])(?![\w'])"
)
