"""Placeholders that say how their number is shown, such as `{p:P0}` and `{p, number, percent}`."""

import decimal
from collections.abc import Mapping
from copy import copy
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple

import regex

from takesmith.engine.text import plurals
from takesmith.engine.text.placeholders import name_of, number_in

if TYPE_CHECKING:
    from babel import Locale

_ESCAPE_OR_FORMATTED = regex.compile(
    r"\\.|(?<!\{)\{ *+(?P<name>[\w.]++) *+"
    r"(?:(?:, *+-?\d++)?:(?![a-z]++\()(?P<format>[^{}|]++)|, *+(?P<icu>[a-z][^{}]*+))\}"
)
_DOT_NET = regex.compile(r"(?i)(?P<kind>[CDFNP])(?P<digits>\d?)")
_PYTHON = regex.compile(r",?\.(?P<digits>\d)(?P<kind>[f%])")
_PICTURE = regex.compile(r"(?=.{1,30}$)(?:[#0]+,)*#*[#0]0*(?:\.(?=[0#])0*#*)?(?: ?%)?")  # #,##0.0
_ICU_CURRENCY = regex.compile(r"number,(?:currency|::currency/(?P<code>[A-Z]{3}))")
# These change nothing that can be heard.
_PLAIN = ("G", "g", ",", ",d", "s", "number", "spellout")
_ICU_STYLES = {"number,integer": "N0", "number,percent": "P0"}


class _Shown(NamedTuple):
    text: str
    is_guess: bool = False


def has_format(text: str) -> bool:
    return "{" in text and any(found["name"] for found in _ESCAPE_OR_FORMATTED.finditer(text))


def fill_numbers(text: str, variables: Mapping[str, str], language: str) -> str:
    """Put in each number as its format shows it. `{name?format}` marks a guess.

    A value that is no bare number, such as "25%", is left to be put in as it was given.
    """

    def filled(match: regex.Match[str]) -> str:
        name = name_of(match["name"] or "")
        number = number_in(variables.get(name, "")) if name else None
        if number is None:
            return match[0]
        # ICU and Python round a half to the even digit, and .NET away from zero.
        is_even = match["icu"] or _PYTHON.fullmatch(match["format"])
        rounding = decimal.ROUND_HALF_EVEN if is_even else decimal.ROUND_HALF_UP
        written = match["format"] or match["icu"].replace(" ", "")
        with decimal.localcontext(rounding=rounding):
            shown = _shown(number, _ICU_STYLES.get(written, written), plurals.locale(language))
        return f"{{{name}?format}}" * shown.is_guess + regex.sub(r"\s", " ", shown.text)

    return _ESCAPE_OR_FORMATTED.sub(filled, text)


def _shown(number: Decimal, written: str, locale: "Locale") -> _Shown:
    from babel.numbers import format_decimal

    if money := _ICU_CURRENCY.fullmatch(written):
        return _money(number, money["code"], None, locale)
    if _PICTURE.fullmatch(picture := written.removeprefix("number,")):
        return _Shown(format_decimal(number, picture, locale))
    if not (standard := _DOT_NET.fullmatch(written) or _PYTHON.fullmatch(written)):
        whole = format_decimal(number, locale=locale, decimal_quantization=False)
        return _Shown(whole, is_guess=written not in _PLAIN)
    kind, digits = standard["kind"].upper(), standard["digits"]
    if kind == "C":
        return _money(number, None, int(digits) if digits else None, locale)
    if kind == "D":
        return _Shown(f"{number:0{digits or 1}f}")
    pattern = copy((locale.percent_formats if kind in "P%" else locale.decimal_formats)[None])
    pattern.frac_prec = (int(digits or 2),) * 2
    return _Shown(pattern.apply(number, locale))


def _money(number: Decimal, code: str | None, digits: int | None, locale: "Locale") -> _Shown:
    """With no code, a game takes its currency from the player's region, which we can only guess."""
    from babel.core import get_global, parse_locale
    from babel.numbers import get_territory_currencies

    likely = get_global("likely_subtags").get(locale.language, "en_US")
    local = get_territory_currencies(locale.territory or parse_locale(likely)[1] or "US")
    pattern = copy(locale.currency_formats["standard"])
    pattern.frac_prec = (digits or 0,) * 2
    currency = code or next(iter(local), "USD")
    text = pattern.apply(number, locale, currency=currency, currency_digits=digits is None)
    return _Shown(text, is_guess=not code)
