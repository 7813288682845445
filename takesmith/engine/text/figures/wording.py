"""The words and the grammar that the shared rules need of a language."""

from collections.abc import Mapping
from decimal import Decimal
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple

import regex
from babel.numbers import get_decimal_symbol, get_territory_currencies

from takesmith.engine.text import cldr
from takesmith.engine.text.alphabets import primary_language
from takesmith.engine.text.cldr import Noun
from takesmith.engine.text.rules import Rule, RuleMatch

Gender = Literal["masculine", "feminine", "neuter"]
Table = Mapping[str, str]  # see `text.abbreviations`

_SIGNS = {"€": "EUR", "$": "USD", "US$": "USD", "U$S": "USD", "£": "GBP", "¥": "JPY", "R$": "BRL",
          "₹": "INR", "₩": "KRW", "₽": "RUB", "₺": "TRY", "₴": "UAH", "zł": "PLN",
          "r$": "BRL", "₡": "CRC", "₪": "ILS", "₫": "VND", "฿": "THB", "₦": "NGN", "₲": "PYG",
          "us$": "USD", "MX$": "MXN", "Mex$": "MXN", "mex$": "MXN", "kr": "SEK", "Rs": "INR",
          "rs": "INR", "Fr": "CHF", "fr": "CHF", "₧": "ESP"}  # fmt: skip
# A code with no vowel is never a word, as TOP and ALL are, so only these others are read as money.
_CODES = "ARS AUD BOB CAD COP EUR HUF ILS INR NIO NOK PAB PEN RON RUB SEK TRY UAH USD UYU VES ZAR"
_WITH_CENTS = "ARS AUD BRL CAD CHF COP DEM EUR FRF GBP MXN USD"
_WORDS_AFTER = regex.compile(r"(?: (\p{L}+)(?![\p{L}'])){1,3}")


class Currency(NamedTuple):
    name: Noun
    cent: Noun | None


def noun(forms: str) -> Noun:
    """From "Million/Millionen", or from "Euro" if the plural is the same."""
    singular, _, plural = forms.partition("/")
    return singular, plural or singular


class Wording:
    """A language sets the attributes, and overrides the methods that do not suit it.

    Attributes that end in `_words` are lists in small letters, with spaces between.
    """

    regions: tuple[str, ...] = ()  # those that spell numbers or name money in other words
    signs: Table  # "/" is per, the en dash is a range, and ":" is a score
    of = ""  # links a million to what it counts
    elides = False
    merges_vowels = False  # the last vowel of "empurrara" and an "a" after it are one sound
    with_cents = ""
    cents: Table  # by currency, and "" for the rest
    own_currencies: ClassVar[Mapping[str, str]] = {}  # signs of its own, and their codes
    own_units: ClassVar[Mapping[str, str]] = {}
    scales: Table  # "Mio." for "Million/Millionen"
    ordinal_endings: ClassVar[Mapping[str, Gender]] = {}
    date_format = "{day} {month} {year}"
    first_day_is_ordinal = True
    hour_marks = "h"  # what may follow a time of day
    spoken_times: tuple[str, ...] = ()  # other ways to say {h} and {m}, for the word check
    clock_quarters: ClassVar[Mapping[int, str]] = {}  # and other words for some minutes
    declined_halves: tuple[str, ...] = ()  # and for a half in other cases
    last_regnal_ordinal = 0  # a later king has a plain number

    genders: ClassVar[Mapping[str, Gender]]  # patterns of nouns, of which the first match decides
    likely_gender: Gender = "masculine"
    plural = r".*s"
    capital_noun = "(?!)"  # a pattern for a word whose capital does not start a sentence
    adjectives = ""  # a pattern of those that stand before a noun and hide its gender
    feminine_words = ""  # articles
    feminine_partitive = "(?!)"  # a pattern, as for the "das" of "duas das meninas"
    function_words: str  # they cannot be what a number counts
    label_words: str  # a number after one names a thing, and counts nothing
    between_words: str  # after one, a range has "and"
    date_words: str  # after one, 3/4 is a day
    time_words: str  # after one, 9.30 is a time
    king_words: str
    queen_words: str

    abbreviations: Table  # they never end a sentence
    closing_abbreviations: Table  # they may
    before_names: Table
    before_numbers: Table

    def __init__(self, code: str) -> None:
        self.locale = cldr.locale(code)
        self.speller = primary_language(code)
        self.decimal_mark = get_decimal_symbol(self.locale)

    @property
    def tables(self) -> list[Mapping[str, str]]:
        return [
            self.abbreviations,
            self.closing_abbreviations,
            self.before_names,
            self.before_numbers,
        ]

    def own_rules(self) -> list[Rule]:
        """They are tried before the shared ones."""
        return []

    def cardinal(self, number: int, gender: Gender | None = None) -> str:
        """With no gender, the number is said as in counting."""
        return cldr.spell(number, self.speller, f"cardinal-{gender}" if gender else "numbering")

    def ordinal(self, number: int, gender: Gender = "masculine", before_noun: bool = False) -> str:
        return cldr.spell(number, self.speller, f"ordinal-{gender}")

    def count(self, number: int, counted: str, gender: Gender, token: RuleMatch) -> str:
        """The number as it is said before the noun that it counts."""
        return self.cardinal(number, gender)

    def year(self, number: int) -> str:
        return self.cardinal(number)

    def day(self, number: int, token: RuleMatch) -> str:
        is_ordinal = number == 1 and self.first_day_is_ordinal
        return self.ordinal(number) if is_ordinal else self.cardinal(number)

    def time(self, hour: int, minute: int, has_mark: bool) -> str:
        raise NotImplementedError

    def fraction(self, above: int, below: int) -> str:
        raise NotImplementedError

    def half(self, gender: Gender) -> str:
        """As it stands before a noun."""
        raise NotImplementedError

    def count_half(self, gender: Gender, token: RuleMatch) -> str:
        """A language with cases overrides this and `shows_case`."""
        return self.half(gender)

    def shows_case(self, counted: str, token: RuleMatch) -> bool:
        return True

    def mixed(self, whole: str, fraction: str) -> str:
        return f"{whole} {self.signs['&']} {fraction}"

    def percent(self, number: str, name: str) -> str:
        return f"{number} {name}"

    def decimals(self, digits: str) -> str:
        """A few are said as a number, after their zeros."""
        rest = digits.lstrip("0")
        if not 0 < len(rest) <= 3:
            return self.digits(digits)
        return f"{self.digits(digits.removesuffix(rest))} {self.cardinal(int(rest))}".strip()

    def digits(self, digits: str) -> str:
        return " ".join(self.cardinal(int(digit)) for digit in digits)

    def regnal(self, number: int, gender: Gender) -> str:
        is_ordinal = number <= self.last_regnal_ordinal
        return self.ordinal(number, gender) if is_ordinal else self.cardinal(number)

    def numbered(self, number: int, label: str) -> str:
        """A Roman numeral after a word such as "chapter"."""
        return self.cardinal(number)

    def join(self, *words: str) -> str:
        """A language that elides overrides this."""
        return " ".join(filter(None, words))

    def other_spellings(self, word: str) -> list[str]:
        """What else a recogniser may write for this word, which is in small letters."""
        return []

    def head(self, name: str) -> str:
        """The noun of a name such as "libra esterlina"."""
        return regex.split("[ -]", name)[0]

    def gender(self, word: str) -> Gender | None:
        """None if its spelling does not show it."""
        word = word.lower()
        return next((gender for kind, gender in self._genders if kind.fullmatch(word)), None)

    def is_noun(self, word: str) -> bool:
        return len(word) > 1 and not is_among(word, self.function_words)

    def noun_after(self, token: RuleMatch) -> str:
        """The word that the token may count or describe, if there is one."""
        found = _WORDS_AFTER.match(token.right)
        words = found.captures(1) if found else []
        while len(words) > 1 and self._is_adjective(words[0]):
            words = words[1:]
        return words[0] if words and self.is_noun(words[0]) else ""

    def _is_adjective(self, word: str) -> bool:
        fits = regex.fullmatch(self.adjectives, word)
        return bool(fits) and not is_among(word, self.function_words)

    def inflect(self, name: Noun, amount: Decimal) -> str:
        return name[self.locale.plural_form(amount) != "one"]

    @cached_property
    def _genders(self) -> list[tuple[regex.Pattern[str], Gender]]:
        return [(regex.compile(kind), gender) for kind, gender in self.genders.items()]

    @cached_property
    def units(self) -> dict[str, Noun]:
        return cldr.units(self.locale) | {s: noun(name) for s, name in self.own_units.items()}

    @cached_property
    def scale_nouns(self) -> dict[str, Noun]:
        """By each way to write them."""
        short = {written.rstrip("."): noun(name) for written, name in self.scales.items()}
        return short | {
            f: name for name in short.values() for form in name for f in (form, form.lower())
        }

    @cached_property
    def currencies(self) -> dict[str, Currency]:
        """A sign has the currency's short name, and a code has its full one."""
        signs = {**_SIGNS, **self.own_currencies}
        for local in get_territory_currencies(self.locale.territory or "ZZ"):
            if self.locale.currency_symbols.get(local) == "$":
                signs["$"] = local
        unworded = [code for code in cldr.currencies() if not regex.search("[AEIOU]|PHP", code)]
        found = {code: self._currency(code) for code in (*_CODES.split(), *unworded)}
        found |= {code.lower(): found[code] for code in (*unworded, "USD", "NIO", "PAB")}
        for sign, code in {**signs, "EUR": "EUR", "eur": "EUR"}.items():
            (singular, plural), cent = self._currency(code)
            found[sign] = Currency((self.head(singular), self.head(plural)), cent)
        return found

    def _currency(self, code: str) -> Currency:
        singular, plural = cldr.currency(code, self.locale)
        if not self.months[1][0].isupper():  # CLDR has them as headings in some languages
            singular, plural = (name[0].lower() + name[1:] for name in (singular, plural))
        cent = noun(self.cents.get(code, self.cents[""])) if code in _WITH_CENTS.split() else None
        return Currency((singular, plural), cent)

    @cached_property
    def months(self) -> Mapping[int, str]:
        return dict(self.locale.months["format"]["wide"])

    @cached_property
    def month_numbers(self) -> dict[str, int]:
        """By their names and abbreviations, in small letters and with no full stop."""
        short = self.locale.months["format"]["abbreviated"].items()
        cut = [(n, name[:size]) for n, name in self.months.items() for size in (3, 4)]
        return {name.lower().rstrip("."): n for n, name in [*cut, *short, *self.months.items()]}


def is_among(word: str, listed: str) -> bool:
    return bool(word) and f" {word.lower()} " in f" {listed} "
