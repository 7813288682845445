"""How a recogniser's figures and abbreviations may have been said, in a language with a wording.

Only the language's words are shared with the rules of reading. Nothing here looks at the context:
a figure passes in every gender and case.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TypeAlias

import regex

from takesmith.engine.scoring.words.other_languages import in_words, plain_words
from takesmith.engine.scoring.words.readings import Grammar, Reader, Readings, phrases
from takesmith.engine.text import abbreviations
from takesmith.engine.text.alphabets import PLAIN_WORD
from takesmith.engine.text.figures import amounts, calendar, numbers, numerals
from takesmith.engine.text.figures.numbers import FRACTION, NUMBER
from takesmith.engine.text.figures.wording import Currency, Gender, Wording
from takesmith.engine.text.rules import any_of
from takesmith.engine.text.symbols import MAX_DIGITS

Match: TypeAlias = regex.Match[str]
_GENDERS: tuple[Gender, ...] = ("masculine", "feminine")
_GERMAN_ARTICLES = "der|die|dem|den|des|"


def _integer(wording: Wording, digits: str) -> Readings:
    one_by_one = wording.digits(digits)
    if len(digits) > MAX_DIGITS:
        return [one_by_one]
    number = int(digits)
    own = [wording.cardinal(number, gender) for gender in (None, *_GENDERS)]
    said = [*own, *in_words(number, wording.speller, "numbering", "cardinal")]
    short = [regex.sub("^ein(?=hundert|tausend)", "", form) for form in said]
    return [*dict.fromkeys([*said, *short, one_by_one])]


def _ordinal(wording: Wording, number: int) -> Readings:
    own = [wording.ordinal(number, gender) for gender in _GENDERS]
    return [*own, *in_words(number, wording.speller, "ordinal")]


def _quantity(wording: Wording, written: str) -> Readings:
    """A recogniser may use either decimal mark, whichever word was said."""
    readings = []
    for whole, mark, decimals in dict.fromkeys(numbers.parse(written, mark) for mark in ",."):
        marks = [wording.signs[","], wording.signs["."]]
        tail = phrases(marks, _decimals(wording, decimals)) if mark else [""]
        readings += phrases(_integer(wording, whole), tail)
    return readings


def _decimals(wording: Wording, digits: str) -> Readings:
    counted = [] if digits.startswith("0") else _integer(wording, digits)[:1]
    return [*dict.fromkeys([wording.decimals(digits), wording.digits(digits), *counted])]


def _number(wording: Wording, match: Match) -> Readings:
    """In German "3." is an ordinal, and in any language a bare 1 may be the first of a month."""
    written = match["number"]
    is_dotted = match.string.startswith(".", match.end()) and not wording.ordinal_endings
    has_month = regex.match(r" (?:de )?(\w+)", match.string[match.end() : match.end() + 20])
    is_day = has_month and has_month[1].lower() in wording.month_numbers
    could_be_ordinal = (is_dotted or is_day) and written.isdecimal() and len(written) < 5
    ordinals = _ordinal(wording, int(written)) if could_be_ordinal else []
    said = _quantity(wording, written)
    takes_of = is_day or regex.search(r"(?:\D?000){2}$", written)
    linked = phrases(said, [wording.of]) if takes_of else []
    return said + ordinals + linked


def _with_ending(wording: Wording, match: Match) -> Readings:
    number = int(match["number"]) if match["number"] else numerals.value(match["numeral"])
    said = _ordinal(wording, number)
    degrees = phrases(_integer(wording, str(number)), wording.units["°"])
    word = [match[0]] if match["numeral"] else []
    return [*word, *said, *(degrees if match[0][-1] in "°º" else [])]


def _numeral(wording: Wording, match: Match) -> Readings:
    number = numerals.value(match[0])
    articles = "" if wording.ordinal_endings else _GERMAN_ARTICLES
    return [match[0], wording.cardinal(number), *phrases(articles, _ordinal(wording, number))]


def _fraction(wording: Wording, match: Match) -> Readings:
    fraction = numbers.parse_fraction(match["fraction"])
    halves = [wording.half(gender) for gender in _GENDERS] if fraction == (0, 1, 2) else []
    halves += wording.declined_halves if halves else ()
    said = numbers.say_fraction(wording, fraction)
    _, first, last = fraction
    years = phrases([wording.year(first)], [wording.cardinal(last)]) if first > 1000 else []
    return [*phrases([said], ["", wording.of]), *halves, *years]  # "1939/40"


def _counted(wording: Wording, match: Match, name: Iterable[str]) -> Readings:
    scale = wording.scale_nouns[match["scale"]] if match["scale"] else [""]
    named = [wording.join(link, form) for form in name for link in ("", wording.of)]
    said = _fraction(wording, match) if match["fraction"] else _quantity(wording, match["number"])
    return phrases(said, scale, named)


@cache
def _currencies(wording: Wording) -> dict[str, Currency]:
    """By their signs, and by the names that a recogniser writes after "3,50"."""
    usual = map(wording.currencies.__getitem__, ("$", "€", "£", "R$"))
    return {form: each for each in usual for form in each.name} | wording.currencies


def _money(wording: Wording, match: Match) -> Readings:
    name, cent = _currencies(wording).get(match["currency"]) or wording.currencies["$"]
    forms = {*name, *map(wording.head, name), *regex.findall("^[A-Z]$", match["currency"])}
    whole, _, decimals = numbers.parse(match["number"], wording.decimal_mark)
    readings = [] if match["cents"] else _counted(wording, match, sorted(forms))
    decimals = match["cents"] or decimals
    if cent and 0 < len(decimals) <= 2:
        large = phrases(_integer(wording, whole), name)
        cents = _integer(wording, str(int(decimals.ljust(2, "0"))))
        links = {"", wording.with_cents, wording.signs["&"]}
        readings += phrases(large, sorted(links), cents, ["", *cent]) if int(decimals) else large
        readings += [] if int(whole) else phrases(cents, cent)
    return readings


def _measure(wording: Wording, match: Match) -> Readings:
    name = amounts.unit_name(wording, match["unit"])
    per = wording.signs["/"], amounts.unit_name(wording, match["per"] or "h")[0]
    hourly = [wording.join(form, *per) for form in wording.units["km"]] * (match["unit"] == "km/h")
    said = _counted(wording, match, [*name, *map(wording.head, name), *hourly, match["unit"]])
    if match["fraction"]:  # "una hora y media"
        whole, above, below = numbers.parse_fraction(match["fraction"])
        parts = [*(wording.half(g).split()[-1] for g in _GENDERS)] * (below == 2)
        parts.append(wording.fraction(above, below))
        said += phrases(_integer(wording, str(whole)), name, [wording.signs["&"]], parts)
    return [wording.join(form, *per) if match["per"] else wording.join(form) for form in said]


def _per(wording: Wording, match: Match) -> Readings:
    return [wording.join(wording.signs["/"], wording.units[match["per"]][0])]


def _date(wording: Wording, match: Match) -> Readings:
    day, month = int(match["day"]), int(match["month"])
    days = [wording.cardinal(day), *_ordinal(wording, day)]
    year = match["year"]
    named = [calendar.say_date(wording, said, month, year) for said in days]
    months = [wording.cardinal(month), *_ordinal(wording, month)]
    return named + phrases(days, ["", wording.of], months, _integer(wording, year))


def _time(wording: Wording, match: Match) -> Readings:
    hour, minute = int(match["hour"]), int(match["minute"])
    own = [wording.time(hour, minute, has_mark) for has_mark in (False, True)]
    hours = [wording.cardinal(hour, gender) for gender in (None, *_GENDERS)]
    minutes = [wording.cardinal(minute), *wording.clock_quarters.get(minute, "").split("|")]
    others = [
        layout.format(h=h, m=m)
        for layout in wording.spoken_times
        for h in hours
        for m in filter(None, minutes)
    ]
    # "9.30" may be a decimal, and "3:16" a score.
    score = phrases(hours, [wording.signs[":"]], minutes[:1])
    plain = _quantity(wording, match[0]) if regex.fullmatch(r"\d+\.\d+", match[0]) else score
    is_day = match["hour"] + "." in match[0] and hour and 0 < minute <= 12  # "24.12."
    days = phrases(_ordinal(wording, hour), [wording.months[minute]]) if is_day else []
    return own + others + plain + days


def _half_day(wording: Wording, match: Match) -> Readings:
    start = 12 * (match[0][0] in "pP")
    return [match[0], *(calendar.day_period(wording, start + hour) for hour in range(12))]


def _suffixed(wording: Wording, match: Match) -> Readings:
    """As in the German "80er"."""
    return [said + match["rest"] for said in _integer(wording, match["number"])]


def _sign(wording: Wording, match: Match) -> Readings:
    """A dash or a colon between figures may also have been silent."""
    sign = match[0].translate(str.maketrans("-−xX", "–-××"))
    if match["minus"]:
        return [wording.signs["-"], ""]
    others = ["", wording.signs["&"]] if sign in "–:." else []
    return [wording.signs[sign], *others]


def grammar(wordings: Sequence[Wording]) -> Grammar:
    """The first wording is the usual one, and the others are its regions'."""
    usual = wordings[0]

    def each(read: Callable[[Wording, Match], Readings]) -> Reader:
        return lambda match: _plain(said for wording in wordings for said in read(wording, match))

    def _plain(readings: Iterable[str]) -> Readings:
        return [plain_words(said, usual.speller) for said in dict.fromkeys(readings)]

    meanings = _abbreviations(usual)
    number = f"(?P<number>{NUMBER})"
    amount = rf"{number}(?: ?(?P<scale>{any_of(usual.scale_nouns)})\.?(?!\p{{L}})(?: de| di)?)?"
    currency = f"(?P<currency>{any_of(_currencies(usual))})"
    money = (
        rf"(?-i:{number}(?P<currency>[€$£])(?P<cents>\d\d)(?!\d)"
        rf"|{amounts.NO_BARE_LETTER}{currency}\.? ?{amount}|{amount} ?{currency}(?!\w))"
    )
    endings = any_of(usual.ordinal_endings) or "(?!)"
    clock = rf"{calendar.HOUR}(?:[:.]| ?h ?){calendar.MINUTE}(?!\d)(?: ?(?:{usual.hour_marks})\b)?"
    short = abbreviations.pattern({form: "" for table in usual.tables for form in table})
    elided = rf"\p{{L}}{{1,6}}'(?=\d|(?-i:[IVX]+\b)|{short}\.)"

    def word(match: Match) -> Readings:
        written = match[0].lower()
        said = [*meanings.get(abbreviations.key(written), []), *usual.other_spellings(written)]
        return [form for form in _plain([written, *said]) if form]

    return Grammar(
        (elided, lambda match: [match[0].lower()]),
        (calendar.DATE, each(_date)),
        (money, each(_money)),
        (
            rf"(?-i:(?:(?P<number>\d{{1,6}})\.?|\b(?P<numeral>{numerals.SMALL_ROMAN}))"
            rf"(?:{endings}))(?!\w| ?C\b)",
            each(_with_ending),
        ),
        (rf"{clock}(?! ?(?:%|\p{{Sc}}))", each(_time)),
        (r"(?<=\d ?)[ap]\.? ?m\b", each(_half_day)),
        (
            rf"(?-i:(?:(?P<fraction>{FRACTION})|{amount}) ?{amounts.unit_pattern(usual)})",
            each(_measure),
        ),
        (rf"(?-i:/(?P<per>{any_of(usual.units)})(?![\w²³]))", each(_per)),
        (f"(?P<fraction>{FRACTION})", each(_fraction)),
        (r"(?P<number>\d{1,4})(?P<rest>ern?)\b", each(_suffixed)),
        (rf"{number}|(?P<number>\d+)", each(_number)),
        (r"(?P<minus>(?<!\S)[-−](?=\d))|(?<=\d)[-–:.x](?=\d)|[+=×÷&§@±]", each(_sign)),
        (r"(?<=\p{L}\.)[-–](?=\p{L})", each(_sign)),  # as in "Mo.-Fr."
        (rf"(?-i:\b{numerals.SMALL_ROMAN}(?![\w']))", each(_numeral)),
        (f"{short}|[%€]|{PLAIN_WORD}", word),
    )


def _abbreviations(wording: Wording) -> dict[str, Readings]:
    listed = [(written, said) for table in wording.tables for written, said in table.items()]
    listed += [(short, said) for short in wording.scales for said in wording.scale_nouns[short]]
    listed += [(short, wording.months[month]) for short, month in wording.month_numbers.items()]
    days = wording.locale.days["format"]
    listed += [(short, days["wide"][day]) for day, short in days["abbreviated"].items()]
    listed += [("%", wording.units["%"][0]), *(("€", said) for said in wording.currencies["€"][0])]
    meanings: dict[str, Readings] = {}
    for written, said in listed:
        meanings.setdefault(abbreviations.key(written), []).append(said)
    return meanings
