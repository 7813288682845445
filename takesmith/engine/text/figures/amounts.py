"""Money and measures."""

from functools import partial

import regex

from takesmith.engine.text.abbreviations import INNER_STOP
from takesmith.engine.text.cldr import Noun
from takesmith.engine.text.figures import numbers
from takesmith.engine.text.figures.numbers import FRACTION, NUMBER, SPACE, Fraction, Number
from takesmith.engine.text.figures.wording import Wording, is_among
from takesmith.engine.text.rules import Rule, RuleMatch, Said, any_of
from takesmith.engine.text.symbols import WRITE_IT_OUT

NO_CENTS = r"(?:[,.][-–]{1,2})?"  # as in "5,- €"
NO_BARE_LETTER = rf"(?![A-Z]\.?{SPACE}?\d)"  # "16 F" may be money, but "F 16" is not


def unit_pattern(wording: Wording) -> str:
    units = any_of(wording.units).replace("°C", "[°º] ?[Cc]").replace("°F", "[°º] ?F")
    return rf"(?P<unit>{units})(?:/(?P<per>{units}))?(?![\w'²³]|-\p{{Ll}})"


def unit_name(wording: Wording, written: str) -> Noun:
    return wording.units[regex.sub("[°º] ?(.?)", lambda found: "°" + found[1].upper(), written)]


def _counted(wording: Wording, number: Number, name: Noun, token: RuleMatch) -> str:
    said = numbers.count(wording, number, wording.head(name[0]), token).words
    return wording.join(said, wording.inflect(name, number.value))


def _amount(wording: Wording, name: Noun | None, token: RuleMatch) -> str:
    """The token's number and scale, before the name of what they count."""
    number = numbers.parse(token["number"], wording.decimal_mark)
    if not token["scale"]:
        assert name
        return _counted(wording, number, name, token)
    scale = wording.scale_nouns[token["scale"]]
    if scale[0] == scale[1]:  # "thousand" is part of a number, while a million is a noun
        thousands = Number(f"{number.value * 1000:.0f}")
        if name:
            return _counted(wording, thousands, name, token)
        return numbers.count(wording, thousands, wording.noun_after(token), token).words
    if token["scale"] in scale:  # the writer has chosen its form
        scale = token["scale"], token["scale"]
    link = wording.of if name or wording.noun_after(token) else ""
    return wording.join(_counted(wording, number, scale, token), link, name[1] if name else "")


def _per(wording: Wording, token: RuleMatch) -> str:
    return f"{wording.signs['/']} {unit_name(wording, token['per'])[0]}" if token["per"] else ""


def _money(wording: Wording, token: RuleMatch) -> Said | None:
    """A bare letter, such as the F of francs, may also belong to a seat or a name."""
    if not regex.fullmatch("[A-Z]", token["currency"]):
        return Said(_sum(wording, token))
    is_label = is_among(token.previous, wording.label_words) or regex.match(
        r"\d\d?[A-Z]$", token.text
    )
    is_initial = regex.match(r"[12]\d{3} ", token.text) and token.precedes(r"\. (?-i:\p{Lu})")
    return None if is_label or is_initial else Said(_sum(wording, token), guess=WRITE_IT_OUT)


def _sum(wording: Wording, token: RuleMatch) -> str:
    name, cent = wording.currencies[token["currency"]]
    whole, _, decimals = numbers.parse(token["number"], wording.decimal_mark)
    decimals = token["cents"] or decimals
    if token["scale"] or not cent or not 0 < len(decimals) <= 2:
        return wording.join(_amount(wording, name, token), _per(wording, token))
    cents = int(decimals.ljust(2, "0"))
    large = _counted(wording, Number(whole), name, token) if int(whole) or not cents else ""
    small = _counted(wording, Number(str(cents)), cent, token) if cents else ""
    link = wording.with_cents if large and small else ""
    return wording.join(large, link, small, _per(wording, token))


def _fraction_of(wording: Wording, fraction: Fraction, name: Noun, token: RuleMatch) -> str:
    counted = wording.head(name[0])
    if not (fraction.whole and wording.of):
        return wording.join(
            numbers.say_fraction(wording, fraction, counted, token), name[fraction.whole > 0]
        )
    # As in "dos horas y media", the unit stands between the two parts.
    is_half = fraction[1:] == (1, 2)
    half = wording.half(wording.gender(counted) or "masculine").split()[-1]
    part = half if is_half else wording.fraction(fraction.above, fraction.below)
    whole = _counted(wording, Number(str(fraction.whole)), name, token)
    return wording.join(whole, wording.signs["&"], part)


def _measure(wording: Wording, token: RuleMatch) -> Said | None:
    is_word = is_among(token["unit"], wording.function_words) and token["unit"].islower()
    if is_word and token.next not in ("", wording.of):  # "el 3 ha ganado"
        return None
    name = unit_name(wording, token["unit"])
    if token["fraction"]:
        said = _fraction_of(wording, numbers.parse_fraction(token["fraction"]), name, token)
    elif token["unit"] in "%‰" and not token["scale"]:
        number = numbers.parse(token["number"], wording.decimal_mark)
        said = wording.percent(numbers.say(wording, number), name[0])
    else:
        said = _amount(wording, name, token)
    is_guess = numbers.has_open_case(wording, wording.head(name[0]), token)
    return Said(wording.join(said, _per(wording, token)), guess=WRITE_IT_OUT if is_guess else None)


def _scaled(wording: Wording, token: RuleMatch) -> Said | None:
    """A letter, as in "5 M", is a scale only beside a currency or a unit."""
    return Said(_amount(wording, None, token)) if len(token["scale"]) > 1 else None


def _alone(wording: Wording, token: RuleMatch) -> Said:
    """A sign with no figure beside it, as in "un millón de €"."""
    sign = token["sign"]
    name = wording.currencies[sign].name if sign in wording.currencies else wording.units[sign]
    return Said(name[1], guess=WRITE_IT_OUT if sign == "$" else None)


def rules(wording: Wording) -> list[Rule]:
    short = any_of(written.rstrip(".") for written in wording.scales)
    goes_on = rf"{INNER_STOP}|\.(?= (?:\p{{Sc}}|{wording.capital_noun}))"
    scale = rf"{SPACE}?(?P<scale>{any_of(wording.scale_nouns)})(?!\p{{Ll}}|')"
    scale += rf"(?:(?<={short})(?:{goes_on}))?"
    number, link = f"(?P<number>{NUMBER})", rf"(?: {wording.of} | d'|{SPACE})?"
    currency = rf"(?P<currency>{any_of(wording.currencies)})(?:(?<=\p{{Ll}})(?:{goes_on}))?"
    per = rf"(?:/(?P<per>{any_of(wording.units)})(?!\w))?"
    stop = rf"(?:(?<=\p{{L}}{{3}})(?:{goes_on})|(?<=\p{{L}}){INNER_STOP})?"
    # In "12€90" the sign stands for the comma. With spaces, the 90 might count something else.
    divisible = any_of(sign for sign, (_, cent) in wording.currencies.items() if cent)
    cents = rf"(?:(?P<cents>\d\d)(?![\w%]|[.,]\d)|{SPACE}(?P<cents>\d\d)(?=$|[.,;!?](?!\d)))"
    money = (
        rf"{number}(?<![.,]\d\d?){SPACE}?(?P<currency>{divisible}){cents}{per}"
        rf"|{NO_BARE_LETTER}{currency}{SPACE}?{number}{NO_CENTS}(?:{scale})?{per}"
        rf"|{number}{NO_CENTS}(?:{scale}{link}|{SPACE}?){currency}(?!\w){per}"
    )
    measure = rf"(?:(?P<fraction>{FRACTION})|{number}(?:{scale})?)(?:{SPACE}|-)?"
    return [
        Rule(money, partial(_money, wording)),
        Rule(measure + unit_pattern(wording) + stop, partial(_measure, wording)),
        Rule(
            rf"(?:(?<=\d ?)/|(?<=\w)/(?=\w[\w²³]))(?P<per>{any_of(wording.units)})(?![\w²³])",
            partial(_per, wording),
        ),
        Rule(number + scale, partial(_scaled, wording)),
        Rule(r"(?P<sign>[€£¥%‰]|R?\$|km/h|°C|k?m[²³])(?!\p{L})", partial(_alone, wording)),
    ]
