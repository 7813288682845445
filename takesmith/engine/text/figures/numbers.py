"""Counts, decimals, fractions, ordinals and the signs between them."""

import unicodedata
from decimal import Decimal
from functools import partial
from typing import NamedTuple

import regex

from takesmith.engine.text import symbols
from takesmith.engine.text.figures.wording import Gender, Wording, is_among
from takesmith.engine.text.rules import Rule, RuleMatch, Said, any_of
from takesmith.engine.text.symbols import MAX_DIGITS, WRITE_IT_OUT

SPACE = r"[ \u202f\u2009]"
_GROUPED = "|".join(rf"[1-9]\d{{0,2}}(?:{mark}\d{{3}}){{1,6}}" for mark in (SPACE, r"\.", ",", "'"))
_DECIMALS = rf",(?:\d{{3}}{SPACE}){{1,4}}\d{{1,3}}|[.,]\d{{1,{MAX_DIGITS}}}"
NUMBER = rf"(?:{_GROUPED}|\d{{1,{MAX_DIGITS}}})(?:{_DECIMALS})?(?![.,]?\d)"
_TERM = r"(?:[1-9]\d{0,2}(?:\.\d{3}){1,3}|[1-9]\d{0,9})"
FRACTION = rf"(?:\d{{1,6}} ?)?[¼-¾⅐-⅞]|(?:\d{{1,3}} )?{_TERM}[/⁄]{_TERM}(?![/.,]?\d)"
_TELEPHONE = r"(?=(?:\D{0,2}\d){7})(?:\+\d{1,15}|0\d{1,5})(?:[ ./-]\d{1,10}){1,7}(?![.,:]?\d)"
_LATER_COUNT = regex.compile(
    rf"(?:[–-]| (?:[aàeouy]|et|ou|de|sur?|(?:de|em) cada) )(?P<number>{NUMBER}) ?(?P<noun>\p{{L}}+)"
)


class Number(NamedTuple):
    whole: str
    mark: str = ""
    decimals: str = ""

    @property
    def value(self) -> Decimal:
        return Decimal(f"{self.whole}.{self.decimals}")


class Fraction(NamedTuple):
    whole: int
    above: int
    below: int


def parse(written: str, decimal_mark: str) -> Number:
    """Its shape shows which mark is the decimal one. Only in "1.234" must the language decide."""
    last = regex.fullmatch(r"(.*)([.,])(\d+)", regex.sub(SPACE, "", written))
    if last:
        whole, mark, rest = last.groups()
        could_group = len(rest) == 3 and regex.fullmatch(r"[1-9]\d{0,2}", whole)
        if mark not in whole and (mark == decimal_mark or not could_group):
            return Number(regex.sub(r"\D", "", whole), mark, rest)
    return Number(regex.sub(r"\D", "", written))


def parse_fraction(written: str) -> Fraction:
    plain = unicodedata.normalize("NFKC", regex.sub(r"(?=[¼-¾⅐-⅞])", " ", written))
    return Fraction(*[0, *map(int, regex.findall(r"\d+", plain.replace(".", "")))][-3:])


def say(wording: Wording, number: Number) -> str:
    """As it is said when it counts nothing."""
    whole, mark, decimals = number
    is_code = len(whole) > MAX_DIGITS or (whole.startswith("0") and len(whole) > 1)
    said = wording.digits(whole) if is_code else wording.cardinal(int(whole))
    return f"{said} {wording.signs[mark]} {wording.decimals(decimals)}" if mark else said


def count(wording: Wording, number: Number, counted: str, token: RuleMatch) -> Said:
    """As it is said before this noun: in its gender, and with the "of" that a million takes."""
    if number.mark or len(number.whole) > MAX_DIGITS:
        return Said(say(wording, number))
    value, gender = int(number.whole), wording.gender(counted)
    said = wording.count(value, counted, gender or wording.likely_gender, token)
    differs = wording.cardinal(value, "masculine") != wording.cardinal(value, "feminine")
    link = wording.of if value and value % 10**6 == 0 else ""
    return Said(wording.join(said, link), guess=WRITE_IT_OUT if differs and not gender else None)


def say_fraction(
    wording: Wording, fraction: Fraction, counted: str = "", token: RuleMatch | None = None
) -> str:
    whole, above, below = fraction
    gender: Gender = wording.gender(counted) or "masculine"
    if (whole, above, below) == (0, 1, 2) and counted and token:
        return wording.count_half(gender, token)
    part = wording.fraction(above, below)
    if whole:
        return wording.mixed(wording.cardinal(whole, gender), part)
    return wording.join(part, wording.of if counted else "")


def has_open_case(wording: Wording, counted: str, token: RuleMatch) -> bool:
    """Whether the token is a half, whose ending depends on a case that nothing shows."""
    is_half = bool(token["fraction"]) and parse_fraction(token["fraction"]) == (0, 1, 2)
    return is_half and bool(counted) and not wording.shows_case(counted, token)


def previous(token: RuleMatch) -> str:
    """The word before, which may be joined to the token, as in "l'8"."""
    return token.match.groupdict().get("elided") or token.previous


def _number(wording: Wording, token: RuleMatch) -> Said:
    written, before = token["number"], previous(token)
    number, counted = parse(written, wording.decimal_mark), wording.noun_after(token)
    is_label = is_among(before, wording.label_words) or token.follows(r"\p{L}|[§#№°º] ?")
    is_dated = before.lower() in wording.month_numbers or token.follows(r"\d{4} ?[–-] ?")
    agrees = number.value == 1 or regex.fullmatch(wording.plural, counted.lower())
    if written.startswith("0"):
        return Said(say(wording, number))
    if counted and agrees and not (is_label or is_dated):
        said = count(wording, number, counted, token)
        could_be_year = _is_year(written) and wording.year(int(written)) != say(wording, number)
        return said._replace(guess=WRITE_IT_OUT) if could_be_year else said
    if _is_year(written):
        return Said(wording.year(int(written)))
    is_feminine = is_among(before, wording.feminine_words)
    is_feminine |= not (is_label or is_dated) and _shares_a_feminine(wording, number, token)
    if is_feminine and written.isdecimal():
        return Said(wording.cardinal(int(written), "feminine"))
    could_be_code = written.isdecimal() and len(written) > 4 and not written.endswith("00")
    return Said(say(wording, number), guess=WRITE_IT_OUT if could_be_code else None)


def _shares_a_feminine(wording: Wording, number: Number, token: RuleMatch) -> bool:
    """Whether it counts a feminine noun further on, as the 200 of "200 o 300 personas" does."""
    later = _LATER_COUNT.match(token.right)
    if not later or parse(later["number"], wording.decimal_mark).value <= number.value:
        return token.precedes(rf" (?:{wording.feminine_partitive})\b")
    name = wording.units.get(later["noun"], (later["noun"],))[0]
    return wording.is_noun(name) and wording.gender(wording.head(name)) == "feminine"


def _is_year(written: str) -> bool:
    return bool(regex.fullmatch(r"1[1-9]\d\d", written))


def _fraction(wording: Wording, token: RuleMatch) -> Said | None:
    fraction = parse_fraction(token["fraction"])
    are_days = token.next.lower() in wording.month_numbers  # "17/18 juin"
    if are_days or fraction.below == 1 or regex.match(r"(?:19|20)\d\d/", token["fraction"]):
        return None
    counted = wording.noun_after(token)
    is_guess = fraction.above >= fraction.below or has_open_case(wording, counted, token)
    said = say_fraction(wording, fraction, counted, token)
    return Said(said, guess=WRITE_IT_OUT if is_guess else None)


def _ordinal(wording: Wording, token: RuleMatch) -> Said | None:
    return ordinal(wording, int(regex.sub(r"\D", "", token["number"])), token)


def ordinal(wording: Wording, number: int, token: RuleMatch) -> Said | None:
    """The token has an `ending`, which shows the gender."""
    ending, described = token["ending"], wording.noun_after(token)
    if ending == "°" and not (described or token.follows(r"^(?:il|el|o) ")):
        return None  # degrees
    gender = wording.ordinal_endings[ending]
    said = wording.ordinal(number, gender, bool(described) or ending in ("er", "ᵉʳ"))
    if ending.endswith(("s", "ˢ")):
        said = regex.sub(r"(?<=[oa])\b|$", "s", said)
    # People type this sign for degrees too.
    could_be_degrees = ending == "º" and number > 10 and not (described or "." in token.text)
    return Said(said, guess=WRITE_IT_OUT if could_be_degrees else None)


def _telephone(wording: Wording, token: RuleMatch) -> str:
    groups = regex.findall(r"\d+", token.text)
    said = [say(wording, Number(g)) if len(g) == 2 else wording.digits(g) for g in groups]
    return wording.join(wording.signs["+"] if "+" in token.text else "", ", ".join(said))


def _chain(wording: Wording, token: RuleMatch) -> str:
    """A version or a section, such as 2.10.1."""
    parts = (say(wording, Number(part)) for part in token["chain"].split("."))
    return f" {wording.signs['.']} ".join(parts)


def _dash(wording: Wording, token: RuleMatch) -> Said | None:
    """Between two numbers it is a range if they rise, and otherwise a score or a code."""
    low = regex.search(r"(?r)(?:(\p{L}+) )?(?<![\d.,:–-])(\d[\d.,:]*) ?[%h]? ?\Z", token.left)
    high = regex.match(r" ?(\d(?:[.,:]?\d)*+)(?![–-]\d)", token.right)
    if not (low and high):
        return Said("")
    first, last = (int(regex.sub(r"[,:].*|\D", "", figure)) for figure in (low[2], high[1]))
    if not (first < last or (first > 1000 and first % 100 < last < 100)):
        return None if " " in token.right[:1] else Said("")
    return Said(wording.signs["&" if is_among(low[1] or "", wording.between_words) else "–"])


def ordinal_rule(wording: Wording) -> Rule:
    endings = any_of(wording.ordinal_endings) or "(?!)"
    number = r"(?P<number>[1-9]\d{0,2}(?:[. ]\d{3}){1,3}|[1-9]\d{0,9})"
    return Rule(rf"{number}\.?(?P<ending>{endings})(?!\w| ?[CF]\b)", partial(_ordinal, wording))


def telephone_rule(wording: Wording) -> Rule:
    return Rule(_TELEPHONE, partial(_telephone, wording))


def rules(wording: Wording) -> list[Rule]:
    def sign(name: str | None = None) -> partial[str]:
        return partial(lambda name, token: wording.signs[name or token.text], name)

    def digits(token: RuleMatch) -> str:
        return wording.digits(regex.sub(r"\D", "", token.text))

    return [
        Rule(f"(?P<fraction>{FRACTION})", partial(_fraction, wording)),
        Rule(symbols.LONG_RUN, digits),
        Rule(r"(?<!\S)\.\d{1,9}\b", lambda token: f"{wording.signs['.']} {digits(token)}"),
        Rule(rf"(?<!\d[.,])(?P<number>{NUMBER})", partial(_number, wording)),
        Rule(r"(?P<chain>\d{1,9}(?:\.\d{1,9}){2,9})", partial(_chain, wording)),
        Rule(rf"(?P<number>\d{{1,{MAX_DIGITS}}})", partial(_number, wording)),
        Rule(r"(?<=\d[%h]?)[–-](?=\d)|(?<=\d )–(?= \d)", partial(_dash, wording)),
        Rule(r"(?:(?<![^\s(])[-−]|(?<=\w )–)(?=\p{Sc}?\d)|(?<=\d ?)−", sign("-")),
        Rule(r"(?<=\d )-(?= \d[\d ,.+×÷-]{0,30}=)", sign()),
        Rule(r"(?<=\d ?)[x×](?= ?\d)|(?<=\d)[x×](?!\w)", sign("×")),
        Rule(r"(?<=\d):(?=\d)", sign()),
        Rule(r"(?<=\d)/(?=\d)", lambda _: Said("")),
        Rule(r"(?<=\w ?)[+=÷](?= ?\w)|\+(?=\d)|(?<=\d)\+|[&§@±]", sign()),
    ]
