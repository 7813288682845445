"""The names of units, and which of them a symbol stands for."""

from typing import NamedTuple

from takesmith.engine.text.english import dictionary
from takesmith.engine.text.rules import RuleMatch

# These are read in any case.
UNITS = {
    "mm": "millimeter", "cm": "centimeter", "m": "meter", "km": "kilometer", "nm": "nanometer",
    "µm": "micrometer", "μm": "micrometer", "in": "inch", "ft": "foot", "yd": "yard", "mi": "mile",
    "mg": "milligram", "g": "gram", "kg": "kilogram", "oz": "ounce", "lb": "pound", "ha": "hectare",
    "ml": "milliliter", "cl": "centiliter", "l": "liter", "fl oz": "fluid ounce", "gal": "gallon",
    "fl. oz": "fluid ounce", "qt": "quart", "pt": "point", "tsp": "teaspoon", "tbsp": "tablespoon",
    "ms": "millisecond", "s": "second", "sec": "second", "min": "minute", "h": "hour", "hr": "hour",
    "wk": "week", "mo": "month", "yr": "year", "kb": "kilobyte", "mb": "megabyte", "gb": "gigabyte",
    "tb": "terabyte", "w": "watt", "kw": "kilowatt", "mw": "megawatt", "kwh": "kilowatt hour",
    "v": "volt", "kv": "kilovolt", "mah": "milliamp hour", "db": "decibel", "kcal": "kilocalorie",
    "cal": "calorie", "px": "pixel", "ω": "ohm", "¢": "cent", "°": "degree", "usd": "dollar",
    "gbp": "pound", "eur": "euro", "$": "dollar", "£": "pound", "€": "euro",
    "hz": "hertz", "khz": "kilohertz", "mhz": "megahertz", "ghz": "gigahertz", "%": "percent",
    "°c": "degree| Celsius", "° c": "degree| Celsius", "℃": "degree| Celsius",
    "°f": "degree| Fahrenheit", "° f": "degree| Fahrenheit", "℉": "degree| Fahrenheit",
    "°s": "degree| south", "°e": "degree| east", "°w": "degree| west", "°n": "degree| north",
    "mph": "mile| per hour", "kph": "kilometer| per hour", "kmh": "kilometer| per hour",
    "mpg": "mile| per gallon", "fps": "frame| per second", "bpm": "beat| per minute",
    "mbps": "megabit| per second", "gbps": "gigabit| per second", "kbps": "kilobit| per second",
}  # fmt: skip
_PREFIXES = {
    "n": "nano", "µ": "micro", "μ": "micro", "m": "milli", "k": "kilo", "K": "kilo", "M": "mega",
    "G": "giga", "T": "tera",
}  # fmt: skip
_OF_ANY_SIZE = {
    "W": "watt", "Wh": "watt hour", "V": "volt", "Hz": "hertz", "J": "joule", "Pa": "pascal",
}  # fmt: skip
_OF_DATA = {
    "b": "bit", "bit": "bit", "B": "byte", "bps": "bit| per second", "Bps": "byte| per second",
}  # fmt: skip
# These mean what they do only in this case: "mW" is a billionth of "MW".
CASED_UNITS = {
    **{p + u: size + name for p, size in _PREFIXES.items() for u, name in _OF_ANY_SIZE.items()},
    **{p + u: _PREFIXES[p] + name for p in "kKMGT" for u, name in _OF_DATA.items()},
    **{p + u: _PREFIXES[p] + name for p in "µμm" for u, name in (("A", "amp"), ("s", "second"))},
    "KiB": "kibibyte", "MiB": "mebibyte", "GiB": "gibibyte", "TiB": "tebibyte",
    "Wh": "watt hour", "Nm": "newton meter", "kN": "kilonewton", "mM": "millimolar",
    "kΩ": "kilo ohm", "MΩ": "mega ohm", "mΩ": "milli ohm",
    "mbar": "millibar", "ns": "nanosecond", "µg": "microgram", "μg": "microgram",
}  # fmt: skip
del CASED_UNITS["TV"]
# In the wrong case for either of their meanings.
_UNCLEAR = frozenset({"mw", "Mw", "mb", "mB", "Ml", "NM", "Mm"})
_IRREGULAR = {"foot": "feet", "inch": "inches", "percent": "percent", "stone": "stone"}

POURED = (
    r"(?: of)?(?: \w+){0,2} (?:cream|milk|water|beer|ale|stout|bitter|lager|cider|porter|wine|stock"
    r"|broth|juice|oil|vinegar|blood|rum|gin|whiske?y|brandy|syrup|gravy|custard|\w*berries|flour"
    r"|sugar|rice|butter|oats|yogh?urt|sauce|soup|paint)\b"
)
_PRINTED = r" (?:type|font|text|bold|italic|size|line|lead\w*|margin|(?-i:\p{Lu}))"
_GUN = r" (?:rifle|pistol|revolver|round|bullet|machine|gun|ammo)"
_SCORED = r"(?: of)? (?:damage|health|mana|armou?r|experience|xp|\w+(?:th|ity|ence|ina|dom))\b"


class Unit(NamedTuple):
    name: str  # a plural takes an s at the end, or in the place of a bar
    is_guess: bool = False
    is_adjective: bool = False  # "12 pt type"


def inflected(name: str, is_plural: bool) -> str:
    name, _, rest = name.partition("|")
    if is_plural and not name.endswith(("hertz", "molar")):
        name = _IRREGULAR.get(name, name + "s")
    return name + rest


def unit_names(written: str) -> list[str]:
    """All that a symbol may stand for, if its case is not to be trusted."""
    names = [name for symbol, name in CASED_UNITS.items() if symbol.lower() == written.lower()]
    return list(dict.fromkeys(filter(None, (UNITS.get(written.lower()), *names))))


def unit_name(written: str) -> str:
    return CASED_UNITS.get(written) or UNITS[written.lower()]


def unit_here(token: RuleMatch) -> Unit:
    """What the token's `unit` stands for, going by its neighbours."""
    written = token["unit"]
    if written.lower() == "pt":
        return _pint_or_point(token)
    if written == "m":
        return _meter_or_minute(token)
    if written == "cal" and (token["number"].startswith(".") or token.precedes(_GUN)):
        return Unit("caliber", is_adjective=True)
    if written in ("mb", "mB") and token.follows(r"\b(?:pressure|barometer|hurricane|storm)\b.*"):
        return Unit("millibar")
    return Unit(unit_name(written), is_guess=written in _UNCLEAR)


def _pint_or_point(token: RuleMatch) -> Unit:
    if token.precedes(_PRINTED) and not token["plural"] and not token.precedes(POURED):
        return Unit("point", is_adjective=True)
    if token.precedes(_SCORED) or token.follows(
        r"\b(?:font|scor\w+|w[io]n\w*|lead\w*|gain\w*)\b.*"
    ):
        return Unit("point")
    if token.precedes(POURED) or token.follows(r"\b(?:dr[aiu]nk\w*|pour\w*|boil\w*) (?:\w+ )?"):
        return Unit("pint")
    if token["part"] or token.next == "of":
        return Unit("pint", is_guess=True)
    return Unit("point", is_guess=token["number"] in ("1", "2") and not token["plural"])


def _meter_or_minute(token: RuleMatch) -> Unit:
    if token.follows(r"\dh ?") or token.precedes(r" ?\d+s\b"):
        return Unit("minute")
    if token.precedes(r" (?:ago|later|earlier|late)\b") and not token.follows(r"\bthe "):
        return Unit("minute")
    is_length = token.next == "of" or dictionary.tag(token.next) in ("NN", "NNS")
    if not is_length and token.follows(
        r"\b(?:wait\w*|last(?:s|ed)|t(?:ook|akes?)|back in|cooldown:?|ETA:?)(?: for)? "
    ):
        return Unit("minute", is_guess=True)
    return Unit("meter")
