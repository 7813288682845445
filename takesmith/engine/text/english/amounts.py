"""Money and measures."""

from collections.abc import Callable

import regex

from takesmith.engine.text.english import dictionary
from takesmith.engine.text.english.numbers import (
    NUMBER,
    VULGAR,
    WHOLE,
    counts_something,
    fraction,
    fraction_parts,
    mixed_number,
    quantity,
    spell,
)
from takesmith.engine.text.english.units import (
    CASED_UNITS,
    POURED,
    UNITS,
    inflected,
    unit_here,
    unit_name,
)
from takesmith.engine.text.rules import Rule, RuleMatch, Said, any_of
from takesmith.engine.text.symbols import WRITE_IT_OUT

# The main unit and its hundredth, each in the singular and the plural.
CURRENCIES = {
    "$": ("dollar", "dollars", "cent", "cents"),
    "£": ("pound", "pounds", "penny", "pence"),
    "€": ("euro", "euros", "cent", "cents"),
    "¥": ("yen", "yen", "sen", "sen"),
    "₩": ("won", "won", "jeon", "jeon"),
    "₹": ("rupee", "rupees", "paisa", "paise"),
    "₽": ("ruble", "rubles", "kopek", "kopeks"),
    "₿": ("bitcoin", "bitcoins", "cent", "cents"),
}
SCALES = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion", "tn": "trillion"}
_SHAPES = {"2": "square ", "²": "square ", "3": "cubic ", "³": "cubic "}
_PERIODS = {"d": "day"} | {
    name: name for name in ("second", "minute", "hour", "day", "night", "week", "month", "year")
}

_PART = rf"(?P<part>{VULGAR}|[1-9]/[1-9]\d?+)"
_MODEL = r"\b(?-i:\p{Lu}{1,4})-"  # as in "AN-12M"
_SCALE = rf"(?i:{any_of(SCALES.values())})"
_MEASURES = "cup|teaspoon|tablespoon|pint|quart|inch|mile|pound|ounce|hour|gallon|acre|second|turn"


def _is_attribute(token: RuleMatch) -> bool:
    """Whether the amount describes a noun, which makes its unit singular: "a $5 bill"."""
    noun = dictionary.tag(token.next).startswith(("NN", "JJ")) or token.next[:1].isupper()
    return noun and token.follows(r"\b(?:an?|the|this|that|my|your|his|her|our|their|every|each) ")


def _money(token: RuleMatch) -> str:
    one, many, *small = CURRENCIES[token["currency"]]
    country = {"US": "U S ", "A": "Australian ", "C": "Canadian "}.get(token["country"], "")
    name, scale = country + (one if _is_attribute(token) else many), token["scale"].lower()
    if scale or token["last"]:
        amounts = " to ".join(
            quantity(amount) for amount in (token["amount"], token["last"]) if amount
        )
        return " ".join(filter(None, (amounts, SCALES.get(scale, scale), name)))
    whole, _, decimals = token["amount"].replace(",", "").partition(".")
    if len(decimals.rstrip("0")) > 2:
        return f"{quantity(token['amount'])} {name}"
    units, cents = int(whole or 0), int(decimals.ljust(2, "0")[:2])
    main = f"{spell(units)} {country + one if units == 1 else name}"
    change = f"{spell(cents)} {small[cents != 1 and not _is_attribute(token)]}"
    return main if not cents else f"{main} and {change}" if units else change


def _is_unit(token: RuleMatch) -> bool:
    """Short units are also words, initials and labels: "5 in a row", "flat 2G", "4 m"."""
    unit = token["unit"]
    if unit.lower() in ("in", "ha", "mo") and token["gap"] == " ":
        after_feet = token.follows(r"(?:ft\.?|feet|foot),? ")
        is_size = token.precedes(r" (?:long|wide|tall|thick|deep)\b")
        return token.text.endswith(".") or after_feet or is_size
    if len(unit) == 1 and unit.isascii() and unit.isalpha():
        is_initial = token.precedes(r"\.\w|\. (?-i:\p{Lu}\p{Ll}+ (?:St|Ave|Rd))")
        if token.follows(_MODEL):
            return False
        return unit in "WVLghlmsv" and not (is_initial or token["plural"])
    return not _is_a_person(token)


def _is_a_person(token: RuleMatch) -> bool:
    """As in "In 1984 MJ won" and "At 3 Ms Lee left"."""
    if token["gap"] != " ":
        return False
    if token["unit"] == "Ms":
        return token.precedes(r"\.? (?-i:\p{Lu})")
    is_year = regex.fullmatch(r"(?:1[5-9]|20)\d\d", token["number"]) and token.follows(
        r"\b(?:in|by|since|until|before|after) "
    )
    is_subject = dictionary.tag(token.next) in ("VBD", "VBN", "VBZ", "MD")
    return bool(is_year and is_subject and token["unit"].isupper())


def _measure(token: RuleMatch) -> Said | str | None:
    if not _is_unit(token):
        return None
    amount = quantity(token["number"]) + token["scale"] if token["number"] else _part_of(token)
    unit = unit_here(token)
    is_bare_m = token["unit"] == "m" and unit.name == "meter" and not token["gap"]
    if is_bare_m and token.next != "of" and counts_something(token):
        return f"{amount} million"
    is_one = amount == "one" or (token["part"] and not token["whole"])
    is_plural = not (is_one or token["gap"] == "-" or unit.is_adjective or _is_attribute(token))
    shape = "square " if token["square"] else _SHAPES.get(token["power"], "")
    said = _with_article(f"{amount} {shape}{inflected(unit.name, is_plural)}")
    return Said(said, guess=WRITE_IT_OUT, flagged=True) if unit.is_guess else said


def _counted(name: str) -> Callable[[RuleMatch], str]:
    """For a letter that is a unit only beside certain words."""

    def read(token: RuleMatch) -> str:
        amount = quantity(token["number"]) if token["number"] else _part_of(token)
        is_one = amount == "one" or (token["part"] and not token["whole"])
        return f"{amount} {inflected(name, not is_one)}"

    return read


def _part_of(token: RuleMatch) -> str:
    """A fraction as it is said before a unit."""
    if token["whole"]:
        return mixed_number(token["whole"], token["part"])
    part = fraction(*fraction_parts(token["part"]))
    if token.follows(r"\b(?:an?|the) "):
        return part.removeprefix("one ").removesuffix("s")
    return "half a" if part == "one half" else f"{part} of a"


def _with_article(said: str) -> str:
    return regex.sub(r"(?<=\b(?:half|of)) a (?=[aeio]|hour)", " an ", said)


def _before_measure(token: RuleMatch) -> str:
    return _with_article(f"{_part_of(token)} {token.next}").rpartition(" ")[0]


def _height(token: RuleMatch) -> str:
    return f"{spell(int(token[1]))} foot {spell(int(token[2]))}"


def _feet_or_inches(token: RuleMatch) -> str | None:
    """Quotation marks look the same, so a number that closes a quotation is left alone."""
    amount, mark, before = token[1], token[2], token.match.string[: token.match.start()]
    is_quoted = before.count('"') % 2 if mark == '"' else regex.search(r"(?<!\w)['‘]", before)
    if is_quoted and mark in "'\"":
        return None
    is_plural = amount != "1" and not _is_attribute(token)
    unit = "foot" if mark in "'′" else "inch"
    return f"{quantity(amount)} {inflected(unit, is_plural)}"


def _part_of_inch(token: RuleMatch) -> str:
    return _with_article(f"{_part_of(token)} {inflected('inch', bool(token['whole']))}")


def _scaled(token: RuleMatch) -> str | None:
    if token.follows(_MODEL):
        return None
    if token.text in ("4K", "8K") and not counts_something(token):  # the screens
        return f"{quantity(token[1])} K"
    return f"{quantity(token[1])} {SCALES[token[2].lower()]}"


def _rate(token: RuleMatch) -> str:
    return "per " + (_PERIODS.get(token[1].lower()) or inflected(unit_name(token[1]), False))


MONEY = Rule(
    rf"(?:(?P<country>US) ?|(?P<country>[AC]))?(?P<currency>[{''.join(CURRENCIES)}])"
    rf" ?(?P<amount>{NUMBER})(?:[-–](?P<last>{NUMBER}))?"
    rf"(?:(?: (?={_SCALE}|bn))?(?P<scale>{_SCALE}|(?i:{any_of(SCALES)}))\b)?",
    _money,
)
_AMOUNT = rf"(?:{WHOLE}{_PART}|(?P<number>{NUMBER}))"
_MEASURE = (
    rf"{_AMOUNT}(?P<scale> {_SCALE})?(?P<gap>[ -]?)"
    rf"(?P<square>sq\.? ?)?(?P<unit>{any_of(CASED_UNITS)}|(?i:{any_of(UNITS)}))"
    # A unit of letters may have a plural or a power, and then ends the word, except as in "1h30m".
    r"(?:(?<=\p{L})(?P<plural>s)?(?:(?<=m|ft)(?P<power>[²³]|[23]\b))?(?![\p{L}']|\d(?<![hm].))"
    r"(?:\.(?=[,;]| [\p{Ll}\d]))?|(?<!\p{L})(?!\d))"
)
RULES = [
    Rule(r"(\d)['′] ?(1[01]|\d)(?:[\"″”]|''|\b)", _height),
    Rule(rf"({NUMBER})(['′\"″])(?![\w'])", _feet_or_inches),
    Rule(rf"{WHOLE}{_PART}[\"″](?<!\"[^\"]*\")", _part_of_inch),
    Rule(rf"{_AMOUNT} ?st\b\.?(?= ?\d\d? ?lb)|(?<=\bweigh\w* ){_AMOUNT} ?st\b", _counted("stone")),
    Rule(rf"{_AMOUNT} ?d(?= ?\d\d? ?h(?:rs?)?(?!\p{{L}})| ago\b)", _counted("day")),
    Rule(rf"{_AMOUNT} c\b\.?(?={POURED})", _counted("cup")),
    Rule(_MEASURE, _measure),
    Rule(rf"(?P<whole>){_PART}(?=[ -](?:{_MEASURES})\b)", _before_measure),
    Rule(rf"({NUMBER})([kKM]|bn|(?<=\.\d+)B)\b", _scaled),
    Rule(r"(\d\d?)p\b", lambda token: f"{quantity(token[1])} pence"),
    Rule(rf"(?<=\d ?[\p{{L}}°]{{0,10}})/((?i:{any_of([*_PERIODS, *UNITS])}))\b", _rate),
]
