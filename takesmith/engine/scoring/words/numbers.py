"""Every way in which English speakers say a number."""

from takesmith.engine.scoring.words.readings import Readings, phrases
from takesmith.engine.text.english.numbers import plural, spell
from takesmith.engine.text.symbols import MAX_DIGITS

_SCALES = ((10**12, "trillion"), (10**9, "billion"), (10**6, "million"), (1000, "thousand"))


def cardinal(number: int) -> Readings:
    """With or without "and", with "a" for a leading "one", in hundreds, as "1.5 million"."""
    readings = _in_full(number)
    if number >= 100:
        readings += ["a" + said[3:] for said in readings if said.startswith("one ")]
    if 1000 < number < 10_000 and number // 100 % 10:
        readings += _scaled(number, 100, "hundred")
    for scale, name in _SCALES[:-1]:
        if scale < number < 1000 * scale and number % scale and not number % (scale // 100):
            readings += phrases(quantity(f"{number / scale:g}"), name)
    return readings


def ordinal(number: int) -> Readings:
    last = spell(number, kind="ordinal").split()[-1]
    readings = [" ".join([*said.split()[:-1], last]) for said in cardinal(number)]
    return [*readings, last] if number in (100, 1000, 10**6) else readings


def digits(written: str) -> Readings:
    names = [spell(int(digit)) for digit in written]
    said = " ".join(names)
    return [said, *(said.replace("zero", zero) for zero in ("oh", "nought") if "zero" in said)]


def two_digits(number: int) -> Readings:
    """As in minutes and the ends of years: "oh five", "fifteen"."""
    return phrases("oh|zero", spell(number)) if number < 10 else [spell(number)]


def integer(written: str) -> Readings:
    """A bare run of digits may be a count, a year, a room or a code."""
    if len(written) > MAX_DIGITS:
        return digits(written)
    number = int(written)
    counted = cardinal(number)
    if written.startswith("0"):
        pairs = phrases("oh|zero", _in_pairs(number)) if len(written) == 4 else []
        doubled = [said.replace("oh oh", "double oh") for said in digits(written)]
        return digits(written) + doubled + counted + pairs
    if number < 100:
        return counted
    if 1100 <= number < 2000:
        return _in_pairs(number) + counted + digits(written)
    return counted + _in_pairs(number) + digits(written)


def year(written: str) -> Readings:
    number = int(written)
    return two_digits(number) if number < 100 else _in_pairs(number) + cardinal(number)


def quantity(written: str) -> Readings:
    """An amount, perhaps with thousands separators and decimals."""
    whole, _, decimals = written.replace(",", "").partition(".")
    if len(whole) > MAX_DIGITS:
        return phrases(digits(whole), phrases("point", digits(decimals)) if decimals else "")
    number = int(whole or 0)
    before = cardinal(number) if number else ["zero", "nought", "oh", ""]
    if not decimals:
        return [said for said in before if said]
    short = decimals.rstrip("0")
    after = digits(decimals) + (digits(short) if short and short != decimals else [])
    if len(decimals) == 2 and int(decimals) >= 10:
        after.append(spell(int(decimals)))
    readings = phrases(before, "point", after)
    if not short:
        readings += cardinal(number)
    if short == "5" and number:
        readings += phrases(before, "and a half")
    return readings


def fraction(top: int, bottom: int) -> Readings:
    names = {2: ["half"], 4: ["quarter", "fourth"]}.get(bottom) or ordinal(bottom)
    if top == 1:
        return phrases("one|a|an|", names) if bottom == 2 else phrases("one|a|an", names)
    return phrases(cardinal(top), map(plural, names))


def _in_full(number: int) -> Readings:
    for scale, name in (*_SCALES, (100, "hundred")):
        if number >= scale:
            return _scaled(number, scale, name)
    return [spell(number)]


def _scaled(number: int, scale: int, name: str) -> Readings:
    count, rest = divmod(number, scale)
    if not rest:
        return phrases(_in_full(count), name)
    return phrases(_in_full(count), name, "|and" if rest < 100 else "", _in_full(rest))


def _in_pairs(number: int) -> Readings:
    high, low = divmod(number, 100)
    if not 0 < high < 100 or number % 1000 == 0:
        return []
    return phrases(spell(high), two_digits(low) if low else "hundred")
