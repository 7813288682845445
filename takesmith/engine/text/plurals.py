"""Which form of a word goes with a number, by the plural rules of Unicode's CLDR."""

from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING

from takesmith.engine.text.alphabets import primary_language

if TYPE_CHECKING:
    from babel import Locale

_CATEGORIES = ("zero", "one", "two", "few", "many", "other")


def category(number: Decimal, language: str, is_ordinal: bool = False) -> str:
    """In English, 1 is "one" and 2 is "other". As an ordinal, 23 is "few"."""
    rules = locale(language)
    return (rules.ordinal_form if is_ordinal else rules.plural_form)(abs(number))


def position(number: Decimal, language: str, forms: int) -> int:
    """The number's place among forms that have no names, and stand in the order of CLDR's."""
    usual = _usual_categories(language)
    # Where two forms would do, Unity lets one for zero precede them, and one for negatives that.
    extra = min(max(forms - 2, 0), 2) if len(usual) == 2 else 0
    if extra and number == 0:
        return extra - 1
    if extra == 2 and number < 0:
        return 0
    own = category(number, language)
    return min(extra + usual.index(own), forms - 1) if own in usual else forms - 1


@lru_cache(256)
def _usual_categories(language: str) -> list[str]:
    """Without those that only fractions and millions have."""
    used = {category(Decimal(number), language) for number in range(200)}
    return [name for name in _CATEGORIES if name in used]


@lru_cache(256)
def locale(language: str) -> "Locale":
    """A region can matter: 0 is singular in Brazil, and plural in Portugal."""
    from babel import Locale, localedata

    primary = primary_language(language)
    regional = f"{primary}_{language[len(primary) + 1 :].upper()}"
    known = localedata.locale_identifiers()
    return Locale.parse(next(name for name in (regional, primary, "en") if name in known))
