"""What Unicode's CLDR knows of a language: its numbers, units, currencies and months."""

from contextlib import suppress
from functools import cache, lru_cache
from typing import Literal

import regex
from babel import Locale, localedata
from babel.core import get_global
from babel.numbers import get_currency_name
from babel.units import format_unit
from unicode_rbnf import RbnfEngine

from takesmith.engine.text.alphabets import primary_language

Noun = tuple[str, str]  # its singular and its plural

# International symbols, and CLDR's names for them. Case matters: mW is not MW.
_UNITS = {
    "length": "km kilometer, m meter, dm decimeter, cm centimeter, mm millimeter, µm micrometer, "
    "μm micrometer, nm nanometer, ft foot, yd yard",
    "area": "km² square-kilometer, m² square-meter, cm² square-centimeter, ha hectare",
    "volume": "km³ cubic-kilometer, m³ cubic-meter, cm³ cubic-centimeter, hl hectoliter, l liter, "
    "L liter, dl deciliter, cl centiliter, ml milliliter, mL milliliter",
    "mass": "t tonne, kg kilogram, Kg kilogram, g gram, mg milligram, µg microgram, "
    "μg microgram, lb pound, lbs pound, oz ounce",
    "duration": "h hour, min minute, s second, ms millisecond, ns nanosecond",
    "speed": "km/h kilometer-per-hour, kph kilometer-per-hour, mph mile-per-hour",
    "temperature": "°C celsius, ℃ celsius, °F fahrenheit",
    "angle": "° degree",
    "concentr": "% percent, ‰ permille",
    "power": "mW milliwatt, W watt, kW kilowatt, MW megawatt, GW gigawatt",
    "energy": "kWh kilowatt-hour, kwh kilowatt-hour, kcal kilocalorie, cal calorie, kJ kilojoule",
    "electric": "V volt, mA milliampere, Ω ohm",
    "frequency": "Hz hertz, kHz kilohertz, MHz megahertz, GHz gigahertz, hz hertz, "
    "khz kilohertz, ghz gigahertz",
    "pressure": "hPa hectopascal, mbar millibar, atm atmosphere",
    "digital": "kB kilobyte, KB kilobyte, MB megabyte, GB gigabyte, TB terabyte, Mb megabit, "
    "Mbit megabit, Gb gigabit, Gbit gigabit",
}


def locale(code: str) -> Locale:
    """A region that CLDR does not know is read as the bare language."""
    name = code.replace("-", "_")
    return Locale.parse(name if localedata.exists(name) else primary_language(code))


@cache
def _speller(language: str) -> RbnfEngine | None:
    with suppress(ValueError):
        return RbnfEngine.for_language(language)
    return None


def number_forms(language: str) -> list[str]:
    """The names of its ways to say a number, such as `cardinal-feminine`. There may be none."""
    speller = _speller(language)
    public = [r.name for r in speller.rulesets.values() if not r.is_private] if speller else []
    return [name.removeprefix("spellout-") for name in public if name.startswith("spellout-")]


@lru_cache(maxsize=50_000)
def spell(number: int, language: str, form: str) -> str:
    speller = _speller(language)
    assert speller  # only then does the language have a form
    return speller.format_number(number, ruleset_names=[f"spellout-{form}"]).text


def units(place: Locale) -> dict[str, Noun]:
    """The names of units, by their international symbols and by the language's own."""

    def name(unit: str, count: int, length: Literal["short", "long"] = "long") -> str:
        return " ".join(format_unit(count, unit, length, locale=place).lstrip("12").split())

    found = {}
    for kind, listed in _UNITS.items():
        for symbol, unit in map(str.split, listed.split(", ")):
            noun = name(f"{kind}-{unit}", 1), name(f"{kind}-{unit}", 2)
            found[symbol] = found[symbol.translate(str.maketrans("²³", "23"))] = noun
            own = name(f"{kind}-{unit}", 2, "short").rstrip(".")
            if own not in noun and regex.fullmatch(r"\p{L}{2,3}", own):
                found.setdefault(own, noun)
    return found


def currencies() -> list[str]:
    """The codes of those in use today. Old ones mean other things now, as PLZ does in German."""
    used = (row for rows in get_global("territory_currencies").values() for row in rows)
    return sorted({code for code, _, end, is_tender in used if is_tender and not end})


def currency(code: str, place: Locale) -> Noun:
    return get_currency_name(code, 1, place), get_currency_name(code, 2, place)
