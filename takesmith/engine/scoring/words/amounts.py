"""How English speakers say money, measures and other numbers with something attached."""

import unicodedata
from itertools import pairwise

import regex

from takesmith.engine.scoring.words import numbers
from takesmith.engine.scoring.words.readings import Readings, phrases

NUMBER = r"(?:(?:\d{1,3}(?:,\d{3})++(?!\d)|\d++)(?:\.\d++)?|(?<![\w.])\.\d++)"

# The main unit and its hundredth, each in the singular and the plural.
_CURRENCIES = {
    "$": ("dollar", "dollars", "cent", "cents"),
    "£": ("pound", "pounds", "penny|pence|p", "pence|p"),
    "€": ("euro", "euros|euro", "cent", "cents|cent"),
    "¥": ("yen|yuan", "yen|yuan", "sen", "sen"),
    "₩": ("won", "won", "jeon", "jeon"),
    "₹": ("rupee", "rupees", "paisa", "paise"),
    "₽": ("ruble", "rubles", "kopek", "kopeks"),
}
_SCALES = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion", "tn": "trillion"}
_MEASURES = {
    "mm": "millimeter", "cm": "centimeter", "m": "meter|minute", "km": "kilometer",
    "in": "inch", "ft": "foot", "yd": "yard", "mi": "mile",
    "mg": "milligram", "g": "gram", "kg": "kilogram|kilo", "oz": "ounce",
    "lb": "pound", "lbs": "pound", "ml": "milliliter", "l": "liter",
    "ms": "millisecond", "s": "second", "sec": "second", "secs": "second",
    "min": "minute", "mins": "minute", "h": "hour", "hr": "hour", "hrs": "hour",
    "kb": "kilobyte", "mb": "megabyte", "gb": "gigabyte", "tb": "terabyte",
    "w": "watt", "kw": "kilowatt", "v": "volt", "¢": "cent", "c": "cent", "°": "degree",
    "usd": "dollar|us dollar", "gbp": "pound", "eur": "euro",
    "m²": "square meter", "km²": "square kilometer", "m³": "cubic meter",
    "$": "dollar", "£": "pound", "€": "euro",
}  # fmt: skip
_INVARIABLE = {
    "mph": "miles per hour|miles an hour",
    "km/h": "kilometers per hour|kilometers an hour",
    "kph": "kilometers per hour|kilometers an hour",
    "°c": "degrees celsius|degree celsius|degrees centigrade|degrees c",
    "°f": "degrees fahrenheit|degree fahrenheit|degrees f",
    "hz": "hertz", "khz": "kilohertz", "mhz": "megahertz", "ghz": "gigahertz",
    "p": "pence", "x": "times|by", **_SCALES,
}  # fmt: skip
_PERIODS = {"h": "hour", "hr": "hour", "d": "day", "wk": "week", "mo": "month", "yr": "year"}
_ANOTHER_SUM = regex.compile(r"(?: (?:to|or|and) |[-–])\p{Sc}")
_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50}


def _any_of(names: set[str]) -> str:
    return "|".join(map(regex.escape, sorted(names, key=len, reverse=True)))


def money(match: regex.Match[str]) -> Readings:
    amount, scale = match["amount"], (match["scale"] or "").lower()
    one, many, *small = _CURRENCIES[match["currency"]]
    # The singular also serves before a noun: "a five dollar bill".
    names = phrases("us|" if match["country"] else "", f"{many}|{one}")
    if scale:
        return phrases(numbers.quantity(amount), _SCALES.get(scale, scale), names)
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
    names = _MEASURES[unit].split("|") if unit in _MEASURES else []
    plurals = [{"foot": "feet", "inch": "inches"}.get(name, name + "s") for name in names]
    fixed = _INVARIABLE[unit].split("|") if unit in _INVARIABLE else []
    return [*([unit] if unit.isalpha() else []), *plurals, *names, *fixed]


def rate(match: regex.Match[str]) -> Readings:
    period = match[0][1:].lower()
    return phrases("per|a|an", _PERIODS.get(period, period))


def fraction(match: regex.Match[str]) -> Readings:
    top, bottom = map(int, regex.findall(r"\d+", unicodedata.normalize("NFKC", match[0])))
    parts = numbers.fraction(top, bottom) if top and bottom > 1 else []
    after_whole = regex.search(r"\d ?$", match.string[max(match.start() - 2, 0) : match.start()])
    ratio = phrases(numbers.cardinal(top), "|over|out of|slash", numbers.cardinal(bottom))
    return phrases("and|" if after_whole else "", parts) + ratio


def height(match: regex.Match[str]) -> Readings:
    feet, inches = (numbers.spell(int(part)) for part in match[0].split("'"))
    return phrases(feet, "foot|feet|", inches, "|inches")


def decade(match: regex.Match[str]) -> Readings:
    written = match[0].rstrip("sS' ")
    readings = [numbers.plural(said) for said in numbers.integer(written)]
    return readings + phrases(numbers.quantity(written), "seconds")


def ordinal(match: regex.Match[str]) -> Readings:
    return numbers.ordinal(int(match[0][:-2].replace(",", "")))


def roman_value(numeral: str) -> int:
    values = [*(_ROMAN[letter] for letter in numeral), 0]
    return sum(-this if this < then else this for this, then in pairwise(values))


def roman(match: regex.Match[str]) -> Readings:
    number = roman_value(match[0])
    return [match[0].lower(), *numbers.cardinal(number), *phrases("the|", numbers.ordinal(number))]


def number(match: regex.Match[str]) -> Readings:
    return numbers.integer(match[0]) if match[0].isdigit() else numbers.quantity(match[0])


MONEY = (
    rf"(?P<country>US)?(?P<currency>[{''.join(_CURRENCIES)}]) ?(?P<amount>{NUMBER})"
    rf"(?: ?(?P<scale>{_any_of({*_SCALES, *_SCALES.values()})})\b)?"
)
# "in" is a unit only when it touches the number: "5in", not "5 in a row".
MEASURE = (
    rf"(?<=\d ?|illion )(?!(?<= )in\b)(?:{_any_of({*_MEASURES, *_INVARIABLE})})"
    r"(?![\p{L}'])(?!(?<=[$£€]) ?\d)"
)
HEIGHT = r"\d'(?:1[01]|\d)\b"
RATE = rf"/(?:{_any_of({*_PERIODS, *_PERIODS.values()})})\b"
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
