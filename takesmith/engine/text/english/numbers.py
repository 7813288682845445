"""Bare numbers: counts, years, codes, pairs and fractions."""

import unicodedata
from functools import lru_cache

import regex

from takesmith.engine.text.english import dictionary
from takesmith.engine.text.rules import Rule, RuleMatch, Said
from takesmith.engine.text.symbols import LONG_RUN, MAX_DIGITS, WRITE_IT_OUT

INTEGER = rf"(?:\d{{1,3}}(?:,\d{{3}}){{1,20}}+(?!\d)|\d{{1,{MAX_DIGITS}}}+(?!\d))"
NUMBER = rf"(?:{INTEGER}(?:\.\d{{1,30}}+(?!\d))?|(?<![\w.])\.\d{{1,30}}+(?!\d))"
VULGAR = "[¼-¾⅐-⅞]"
WHOLE = rf"(?:(?P<whole>\d{{1,3}})(?:[ -]|(?={VULGAR})))?"  # the start of a mixed number

# What comes before a number that is said digit by digit, and before one that is said in pairs.
_CODE_WORDS = (
    r"\b(?:dial\w*|call(?:s|ed|ing)?|ring|phone\w*|text|fax|tel\.?|enter\w*|type[ds]?|punch\w*"
    r"|key\w*|(?:pass|zip|post)?code|pin|password|combination|combo|extension|ext\.|serial|zip|id"
    r"|account|order|ticket|badge|licen[cs]e|frequency|heading|bearing|plate|ending)"
    r"(?: (?:number|no\.|in|me|us|him|her|them|at|on|is|was|reads|to|for|the \w+))*:? #?"
)
_LABEL_WORDS = (
    r"\b(?:room|rm\.|suite|apartment|apt\.?|flat|flight|route|highway|interstate|cell|unit|locker"
    r"|bus|train|gate|vault|sector|agent|prisoner|subject|model|boeing|error|platform|office|box)"
    r"(?: (?:number|no\.))? #?|\b(?-i:\p{Lu}+)-?"
)
STREET = (
    r"(?i:[a-d]?(?: (?-i:\p{Lu})[\w.]*| \d+\w\w){1,3} (?:st|street|ave|avenue|rd|road|dr|drive"
    r"|lane|ln|blvd|boulevard|way|court|place|terrace)\b)"
)
_YEAR_WORDS = (
    r"\b(?:year(?: of| is| was)?|since|circa|ca?\.|ad|a\.d\.|anno|born|died|dated|early|late|mid"
    r"|(?:class|spring|summer|fall|autumn|winter|vintage) of)[ -]"
)
_COUNT_WORDS = (
    r"\b(?:about|over|under|nearly|almost|roughly|approximately|than|least|most|only|just|exactly"
    r"|all|another|extra|costs?|pay|paid|owes?|needs?|worth|scored?|total(?: of| is)?|plus|minus"
    r"|times|have|has|had|got|earn(?:ed|s)?|gain(?:ed|s)?|lost|deal[ts]?|page|level|number"
    r"|me|you|him):? "
)
_MASS_NOUNS = frozenset(
    """
    gold silver copper damage experience xp exp hp mp gp mana health cash yen percent head strong
    cavalry infantry cattle sheep fish deer aircraft staff police more of
    """.split()
)
_SCORE_WORDS = (
    r"\b(?:w[io]n\w*|lost|los\w+|beat\w*|score\w*|lead\w*|led|drew|tied|ended|vot\w+)\b[\w ]*"
)


@lru_cache(maxsize=4096)
def spell(number: int, language: str = "en", kind: str = "cardinal") -> str:
    from num2words import num2words  # it imports every language that it knows

    return num2words(number, lang=language, to=kind).replace("-", " ").replace(",", "")


def ordinal(number: int) -> str:
    return spell(number, kind="ordinal")


def digits(written: str, zero: str = "zero") -> str:
    return " ".join(spell(int(d)) if d != "0" else zero for d in written if d.isdigit())


def two_digits(number: int) -> str:
    """As in minutes and the ends of years: "oh five", "fifteen"."""
    return f"oh {spell(number)}" if number < 10 else spell(number)


def in_pairs(number: int) -> str:
    """As in years and room numbers: "ten sixty six", "three oh four"."""
    high, low = divmod(number, 100)
    if not 0 < high < 100 or number % 1000 == 0 or 2000 < number < 2010:
        return spell(number)
    return f"{spell(high)} {two_digits(low) if low else 'hundred'}"


def quantity(written: str) -> str:
    """An amount, perhaps with thousands separators and decimals."""
    whole, _, decimals = written.replace(",", "").partition(".")
    before = spell(int(whole)) if whole else ""
    return f"{before} point {digits(decimals)}".strip() if decimals else before


def fraction(top: int, bottom: int) -> str:
    name = {2: "half", 4: "quarter"}.get(bottom) or ordinal(bottom).removeprefix("one ")
    return f"{spell(top)} {name if top == 1 else plural(name)}"


def fraction_parts(written: str) -> tuple[int, int]:
    top, bottom = regex.findall(r"\d+", unicodedata.normalize("NFKC", written))
    return int(top), int(bottom)


def plural(said: str) -> str:
    for ending, replacement in (("y", "ies"), ("x", "xes"), ("lf", "lves")):
        if said.endswith(ending):
            return said.removesuffix(ending) + replacement
    return said + "s"


def counts_something(token: RuleMatch) -> bool:
    """Whether a plural follows, perhaps after adjectives: "1250 armed men"."""
    found = regex.match(r"(?:[ -](\p{L}+))+", token.right)
    for word in found.captures(1)[:3] if found else []:
        if dictionary.is_plural(word) or word.lower() in _MASS_NOUNS:
            return True
        if dictionary.tag(word) not in ("JJ", "VBN", "NN", ""):
            break
    return False


def _year_or_count(token: RuleMatch) -> Said | str:
    number, previous = int(token.text), token.previous.lower()
    year, count = in_pairs(number), spell(number)
    if token.follows(_YEAR_WORDS) or token.precedes(r" ?(?:bce?|b\.c|a\.d|(?-i:AD|CE))\b|'s"):
        return year
    if counts_something(token) and not token.next[:1].isupper():
        # "In 1066 soldiers landed" and "the 1984 elections" count nothing.
        if token.follows(r"(?-i:In|By|Until|Before|After) ") or (
            previous == "the" and number > 1700
        ):
            return Said(year, guess=WRITE_IT_OUT)
        return Said(count, guess=WRITE_IT_OUT if previous == "in" else None)
    if token.follows(_COUNT_WORDS) or (counts_something(token) and previous not in ("the", "in")):
        return count
    if previous in ("in", "until", "till", "before", "after") or 1500 <= number < 2100:
        return year
    return Said(year, guess=WRITE_IT_OUT) if number < 1500 else count


def _is_code(token: RuleMatch) -> bool:
    """Whether the number is said digit by digit."""
    written = token.text
    if len(written) == 5 and token.follows(r"(?-i:\p{Lu}\p{Ll}+, \p{Lu}\p{L}+) "):
        return True  # a postal code
    if token.follows(_CODE_WORDS + r"\p{L}?(?:\d+[ -])+") or token.follows(r"\b0\d+[ -]"):
        return True  # a later group of a code
    if counts_something(token) and not token.precedes(" (?:of|call|operator)"):
        return False
    # An amount this long would have had its comma.
    is_counted = token.follows(_COUNT_WORDS) and token.previous != "number"
    is_long = len(written) > 4 and not (written.endswith("00") or is_counted)
    return is_long or written == "911" or token.follows(_CODE_WORDS)


def _is_label(token: RuleMatch) -> bool:
    """Whether it numbers a room, a flight or a house."""
    if token.follows(f"{_LABEL_WORDS}|(?-i:\\d\\p{{Lu}}+) "):
        return not dictionary.is_plural(token.next)
    is_course = token.follows(r"\w (?-i:\p{Lu}\p{Ll}+) ") and token.text[1:-1] == "0"  # Biology 101
    if token.precedes(r" (?:error|page not|area code)|\(?k\b") or (
        is_course and not counts_something(token)
    ):
        return True
    if token.follows(r"\ban? ") and not dictionary.tag(token.next).startswith(("NN", "JJ")):
        return not token.precedes("-")  # "a 747" is a thing, and no amount
    return token.precedes(STREET)


def _integer(token: RuleMatch) -> Said | str:
    written = token.text
    if written == "007":
        return "double oh seven"
    if "," in written or (len(written) < 3 and not regex.match(r"0\d", written)):
        return quantity(written)
    if written.startswith("0") or _is_code(token):
        return digits(written)
    if len(written) <= 4 and _is_label(token):
        return in_pairs(int(written))
    if 1000 < int(written) < 3000:
        return _year_or_count(token)
    is_amount = len(written) != 4 or written.endswith("0") or counts_something(token)
    if is_amount or token.follows(_COUNT_WORDS):
        return quantity(written)
    return Said(quantity(written), guess=WRITE_IT_OUT, flagged=True)  # it may well be a code


def _telephone(token: RuleMatch) -> str | None:
    groups = regex.findall(r"\d+", token.text)
    if len(groups) == 2 and groups[1][0] != "0" and not token.follows(_CODE_WORDS):
        is_round = all(int(group) % 50 == 0 for group in groups)
        if is_round or counts_something(token):
            return None  # a range, such as 900-1200
    said = ("eight hundred" if group == "800" else digits(group) for group in groups)
    return "plus " * token.text.startswith("+") + ", ".join(said)


def _years(token: RuleMatch) -> str | None:
    first, last = int(token["first"]), int(token["last"])
    if counts_something(token) and not token.follows(r"\b(?:the|in|years) "):
        return None
    if last < 100:
        return f"{in_pairs(first)} to {two_digits(last)}"
    return f"{in_pairs(first)} to {in_pairs(last)}" if first < last else None


def _pair(token: RuleMatch) -> str | None:
    """Two numbers that are said with nothing between them, or a score."""
    first, second = int(token["first"]), int(token["second"])
    is_score = token["mark"] != "/" and token.follows(_SCORE_WORDS)
    is_split = first + second == 100 and (first > second or token.precedes(" (?:split|share|deal)"))
    is_idiom = (first, second) in ((24, 7), (20, 20), (50, 50)) or token.text in (
        "9/11",
        "7-11",
        "10-4",
    )
    if (is_idiom or is_split) and not is_score:
        return f"{spell(first)} {spell(second)}"
    return None


def mixed_number(whole: str, part: str) -> str:
    said = regex.sub("^one (?=[^e])", "a ", fraction(*fraction_parts(part)))
    return f"{spell(int(whole))} and {said}"


def _is_in_a_sum(token: RuleMatch) -> bool:
    return token.follows(r"(?:plus|minus|times|than|[+×=-]) ") or token.precedes(" (?:plus|[+×=])")


def _is_tally(token: RuleMatch, top: int, bottom: int) -> bool:
    """Whether it is a score, such as 7/10 or 45/60, and no fraction."""
    if "/" not in token.text or token["ending"] or token.next == "of":
        return False
    if _is_in_a_sum(token) or dictionary.tag(token.next) == "NN":  # "a 3/5 majority"
        return False
    return bottom in (5, 10, 100) or (bottom > 16 and top > 1)


def _fraction(token: RuleMatch) -> Said | str | None:
    top, bottom = fraction_parts(token["part"])
    if token["whole"]:
        return mixed_number(token["whole"], token["part"]) if 0 < top < bottom else None
    if top > bottom:
        said = f"{spell(top)} over {spell(bottom)}"
        could_be_a_price = top < 100 and bottom < 12 and not _is_in_a_sum(token)  # or a date
        return Said(said, guess=WRITE_IT_OUT, flagged=True) if could_be_a_price else said
    if top in (0, bottom) or _is_tally(token, top, bottom):
        return f"{spell(top)} out of {spell(bottom)}"
    if (top, bottom) == (1, 2) and token.next in ("of", "a", "an", "the", "price", "off"):
        return "half"
    return fraction(top, bottom)


def _version(token: RuleMatch) -> str:
    return " point ".join(map(quantity, token.text.split(".")))


def _ordinal(token: RuleMatch) -> str:
    return ordinal(int(token[1].replace(",", "")))


def _power(token: RuleMatch) -> str | None:
    if token.follows(r"\d{4}|[.,]") or not token.follows(r"\d|\b\p{L}|mc"):
        return None  # a footnote's mark
    power = int(unicodedata.normalize("NFKC", token.text))
    return {2: "squared", 3: "cubed"}.get(power, f"to the power of {spell(power)}")


POWER = Rule(r"[⁰¹²³⁴-⁹]{1,3}+", _power)
ENDLESS = Rule(LONG_RUN, lambda token: digits(token.text))
_TELEPHONE = (
    r"1-8\d\d(?:-\d{1,4})?(?=-[A-Z]{2})|"  # the rest is a word, as in 1-800-FLOWERS
    r"(?:\+\d{1,3}[ .-]?|1[ -])?(?:\(\d{2,4}\) ?\d{3,4}[ .-]|\d{3}[ .-]\d{3}[ .-]|\d{3}[-–])\d{4}\b"
    r"|(?:\+\d{1,3}|0\d{2,4})(?:[ -]\d{2,8}){2,4}\b|\d{3,4}(?:[ -]\d{4}){3}\b|\d{3}-\d\d-\d{4}\b"
)
TELEPHONE = Rule(_TELEPHONE, _telephone)
CODES = [
    Rule(r"\d(?:-\d\b){2,20}", lambda token: digits(token.text)),
    Rule(r"\d{1,4}(?:-\d{1,4}\b){2,8}", lambda t: ", ".join(map(quantity, t.text.split("-")))),
    Rule(r"(?:\d{1,3}\.){3}\d{1,3}\b", lambda t: " dot ".join(map(digits, t.text.split(".")))),
    Rule(r"\d{1,4}(?:\.\d{1,4}\b){2,4}", _version),
]
RULES = [
    Rule(r"(?P<first>1\d{3}|20\d\d)(?:[-–/]| [-–] )(?P<last>\d\d(?:\d\d)?)\b(?![-/.,]\d)", _years),
    Rule(r"(?P<first>\d\d?)(?P<mark>[-–/])(?P<second>\d\d?)\b(?![-/.,]\d)", _pair),
    Rule(
        rf"{WHOLE}(?P<part>{VULGAR}|\d{{1,4}}[/⁄]\d{{1,4}}+(?!\d|/\d))"
        r"(?P<ending>(?i:rd|th|nd)s?\b)?",
        _fraction,
    ),
    Rule(rf"(?i)({INTEGER})(?:st|nd|rd|th|ˢᵗ|ⁿᵈ|ʳᵈ|ᵗʰ)\b", _ordinal),
    Rule(r"(?<=\b[Tt]he )(2?[23])d(?= of\b)", _ordinal),  # as older books write it
    Rule(r"(?<=\b(?:[Vv]ersion |v|\w+ \p{Lu}\p{L}+ ))\d\d?\.[1-9]\d\b(?! ?[%\p{L}]+s\b)", _version),
    Rule(rf"{INTEGER}(?!\.\d)", _integer),
    Rule(NUMBER, lambda token: quantity(token.text)),
    Rule(r"\d{1,5}", lambda token: digits(token.text)),
]
