"""Roman numerals. Most are also letters or words, so their neighbours decide."""

from functools import partial

import regex

from takesmith.engine.text.figures import numbers
from takesmith.engine.text.figures.wording import Wording, is_among
from takesmith.engine.text.rules import Rule, RuleMatch, Said, any_of
from takesmith.engine.text.symbols import WRITE_IT_OUT

ROMAN = r"(?=[MDCLXVI])M{0,3}(?:C[MD]|D?C{0,3})(?:X[CL]|L?X{0,3})(?:I[XV]|V?I{0,3})(?<=[MDCLXVI])"
SMALL_ROMAN = r"(?=[IVX]|L[IVX])(?:XL|L?X{0,3})(?:I[XV]|V?I{0,3})(?<=[LXVI])"
_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
_CENTURY = r"(?:siglos?|si[èe]cles?|s[eé]c[ou]l[oi]s?|s[eé]c\.|(?-i:ss?)\.)"


def value(numeral: str) -> int:
    values = [_VALUES[letter] for letter in numeral.upper()]
    return sum(-v if v < after else v for v, after in zip(values, [*values[1:], 0], strict=True))


def _with_ending(wording: Wording, token: RuleMatch) -> Said | None:
    """As in "XIXe" and "Ier". "Vie", "Ver" and "Ida" are words."""
    numeral, ending = token["numeral"], token["ending"]
    is_sure = ending in "ºª°ᵉʳ" or ending in (
        ("er", "re", "ère") if numeral == "I" else ("e", "ème")
    )
    if not ((is_sure and numeral.isupper()) or token.precedes(f" {_CENTURY}")):
        return None
    return numbers.ordinal(wording, value(token["numeral"]), token)


def _numeral(wording: Wording, token: RuleMatch) -> Said | None:
    numeral, before = token["numeral"], numbers.previous(token)
    number, is_small = value(numeral), regex.fullmatch(SMALL_ROMAN, numeral)
    if token.follows(rf"\b{_CENTURY} (?:[ivx]+(?:,| \p{{L}}{{1,3}}|[–-]) ?)?") and number < 30:
        is_word = numeral.islower() and not token.follows(rf"{_CENTURY} ")
        return None if is_word or numeral == "vi" else Said(wording.numbered(number, ""))
    if numeral.islower() or (len(numeral) == 1 and token.precedes(r"\. ?\p{L}\.|-\p{L}")):
        return None
    if is_among(before, wording.label_words) and (is_small or len(numeral) > 2):
        return Said(wording.numbered(number, before))
    if not (token.left.strip() or regex.search(r"\w", token.right)) and is_small:  # a heading
        return Said(wording.cardinal(number))
    return _in_a_name(wording, number, token) if is_small else None


def _in_a_name(wording: Wording, number: int, token: RuleMatch) -> Said | None:
    before, described = numbers.previous(token), wording.noun_after(token)
    if before[:1].isupper() and is_among(before, f"{wording.king_words} {wording.queen_words}"):
        is_queen = is_among(before, wording.queen_words)
        return Said(wording.regnal(number, "feminine" if is_queen else "masculine"))
    is_name = before[:1].isupper() and not is_among(before, wording.function_words)
    is_letter = len(token["numeral"]) == 1
    has_article = is_among(before, f"{wording.date_words} {wording.feminine_words}")
    is_titled = described[:1].isupper() or token.precedes(f" {_CENTURY}")
    is_titled |= bool(described) and has_article and not is_letter
    if is_titled and not is_name and not (is_letter and not before) and token["numeral"] != "XL":
        is_feminine = is_among(before, wording.feminine_words)
        gender = "feminine" if is_feminine else wording.gender(described) or "masculine"
        if has_article or not is_letter:
            return Said(wording.ordinal(number, gender, before_noun=True))
    if is_letter or (token["numeral"] in ("XL", "XXX", "LI", "VI") and not is_name):
        return None
    return Said(wording.cardinal(number), guess=WRITE_IT_OUT)


def rules(wording: Wording) -> list[Rule]:
    endings = any_of(wording.ordinal_endings) or "(?!)"
    return [
        Rule(
            rf"(?<!\w)(?P<numeral>{SMALL_ROMAN}|[ivx]{{1,6}})(?P<ending>{endings})(?![\w'])",
            partial(_with_ending, wording),
        ),
        Rule(rf"(?<!\w)(?P<numeral>{ROMAN}|[ivx]{{1,6}})(?![\w'])", partial(_numeral, wording)),
    ]
