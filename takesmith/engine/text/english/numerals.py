"""Roman numerals, which count ("Rocky three"), rank ("Henry the eighth") or are letters."""

import unicodedata
from itertools import pairwise

import regex

from takesmith.engine.text.english import dictionary
from takesmith.engine.text.english.numbers import in_pairs, ordinal, spell
from takesmith.engine.text.rules import Rule, RuleMatch, Said
from takesmith.engine.text.symbols import WRITE_IT_OUT

_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
WELL_FORMED = regex.compile(r"M{0,3}(?:C[MD]|D?C{0,3})(?:X[CL]|L?X{0,3})(?:I[XV]|V?I{0,3})")
_HEADING = (
    r"\b(?:(?:chapter|part|act|scene|book|volume|canto|section|article|title|phase|stage|level|type"
    r"|class|grade|tier|rank|episode|season|psalm|sonnet|plate|figure|table|appendix|round|sector"
    r"|schedule|category|division|legion|number)s?|war|mark|bowl|vatican|(?:vol|ch|mk|pt|no)\.?) "
    # "Parts I, II and III"
    r"(?:(?-i:[IVXL]+)(?:,? (?:and|or|to|through) |[-–]|, ))*"
)
_ADDRESSED = (
    r"\b(?:tell|told|ask\w*|promis\w+|assur\w+|show\w*|\w+ (?:to|for|with)|dear|oh|yes|no) "
    r"(?:\w+ ){1,2}"
)
_TITLE = (
    r"\b(?:king|queen|pope|emperor|empress|tsar|czar|kaiser|sultan|pharaoh|prince|princess|duke"
    r"|count|earl|lord|baron|shah|patriarch|sir) (?:(?-i:\p{Lu})\w+ ){1,2}"
)
_RULERS = frozenset(
    """
    Albert Alexander Alfonso Amenhotep Baldwin Benedict Boniface Carlos Casimir Catherine Charles
    Christian Clement Cleopatra Constantine Cyrus Darius David Edward Elizabeth Emmanuel Felipe
    Ferdinand Francis Frederick George Gregory Gustaf Gustav Haakon Harald Harold Henri Henry
    Innocent Isabella Ivan James John Joseph Juan Julius Justinian Leo Leopold Louis Ludwig
    Margrethe Mary Maximilian Mehmed Murad Napoleon Nicholas Olaf Otto Paul Pedro Peter Philip
    Philippe Pius Ptolemy Rameses Ramesses Ramses Richard Robert Rudolf Selim Seti Sixtus Stephen
    Suleiman Thutmose Urban Vlad Wilhelm Willem William Xerxes
    """.split()
)
# Without a name or a heading before them, these are likelier to be abbreviations or words.
_LABELS = frozenset({"C", "D", "M", "L", "MIX", "CD", "DC", "MD"})
_ALSO_LETTERS = frozenset({"IV", "XL", "XX", "XXX", "LV", "LX", "LI", "LIV", "XI", "VI"})


def value(numeral: str) -> int:
    values = [*(_VALUES[letter] for letter in numeral), 0]
    return sum(-this if this < then else this for this, then in pairwise(values))


def _stands_alone(token: RuleMatch) -> bool:
    """As the number of a chapter or of an item does."""
    return not token.left.strip("([ ") and token.precedes(
        r"[.:)](?: (?-i:\p{Lu})|$)|$| [-–—] | (?-i:The) "
    )


def _is_pronoun(token: RuleMatch) -> bool:
    """Whether "I" is the speaker, as in "the part I like" and "tell Henry I am here"."""
    following = dictionary.tag(token.next)
    is_broken_off = not token.previous and token.precedes(r" [-–—] (?-i:I\b|\p{Ll})")
    if is_broken_off or token.follows(r"\bno\. "):
        return True
    if _stands_alone(token) or not token.next:
        return False
    if following in ("CC", "IN", "TO", "VBZ") and token.next != "like":
        return False
    is_named = token.previous[:1].isupper() and not token.follows(_ADDRESSED)
    if token.previous.istitle() and token.follows(_HEADING) and token.follows(r"\w \w+ "):
        return False  # "a Division I school"
    return not is_named or following in ("VB", "VBP", "MD")


def _is_initial(token: RuleMatch) -> bool:
    before_name = len(token[1]) == 1 and token.precedes(r"\. (?-i:\p{Lu})")
    return before_name and not dictionary.opens_sentence(token.right.split()[1])


def _ranks_a_person(token: RuleMatch, number: int) -> bool:
    """As in "King Aldric IV" and "John Smith III", but not "Final Fantasy III"."""
    if token.previous.title() in _RULERS or token.follows(_TITLE):
        return number < 40 and token.previous[:1].isupper()
    names = regex.search(r"(?r)(\p{Lu}\p{Ll}+)(?: \p{Lu}\.)? \p{Lu}\w+,? \Z", token.left)
    first = names[1] if names and 1 < number < 5 else ""
    is_only_a_name = dictionary.tag_as_written(first) == "NNP" and not dictionary.tag(first)
    return first in _RULERS or is_only_a_name


def _in_capitals(token: RuleMatch) -> Said | str | None:
    numeral = unicodedata.normalize("NFKC", token[1]).upper()
    is_certain = not token[1].isascii()  # Unicode has characters for numerals, such as Ⅳ
    if not WELL_FORMED.fullmatch(numeral) or (token[1] == "I" and _is_pronoun(token)):
        return None
    number, ending = value(numeral), token[2]
    if token.follows(_HEADING) and numeral not in _LABELS:
        return spell(number) + ending
    if _is_initial(token):
        return None
    if _ranks_a_person(token, number):
        return f"the {ordinal(number)}{ending}"
    if number > 1400 and len(numeral) > 3:
        return in_pairs(number)
    if token.match.string.strip() in ("I", "L"):  # far likelier a heading than a word or a letter
        return Said(spell(number), guess=WRITE_IT_OUT)
    if is_certain or (_stands_alone(token) and numeral not in _LABELS):
        return spell(number) + ending
    return _without_cue(token, numeral)


def _without_cue(token: RuleMatch, numeral: str) -> Said | str | None:
    if numeral == "I" or (len(numeral) < 4 and regex.search("[CDM]", numeral)):
        return None
    said = spell(value(numeral)) + token[2]
    after_name = token.previous[:1].isupper() and not dictionary.opens_sentence(token.previous)
    if after_name and numeral not in ("L", "X", "XL", "XXX"):
        # An unknown name may be a ruler's, and then it would be "the fourth".
        is_known = dictionary.is_word(token.previous)
        return said if is_known else Said(said, guess=WRITE_IT_OUT, flagged=True)
    if token.precedes(" century"):
        return ordinal(value(numeral))
    return None if len(numeral) == 1 or numeral in _ALSO_LETTERS else said


def _in_small_letters(token: RuleMatch) -> str | None:
    numeral = token.text.upper()
    is_clear = "II" in numeral or token.follows(_HEADING) or _stands_alone(token)
    return spell(value(numeral)) if is_clear and WELL_FORMED.fullmatch(numeral) else None


def _world_war(token: RuleMatch) -> str:
    return "World War " + ("two" if token[1] in ("II", "2") else "one")


RULES = [
    Rule(r"WW(II?|[12])\b", _world_war),
    Rule(r"([IVXL]{2,7}|[VX])(?:st|nd|rd|th)\b", lambda token: ordinal(value(token[1]))),
    Rule(r"(?<!\w)([IVXLCDM]{1,15}+|[Ⅰ-ⅿ]{1,8}+)('s)?(?![\w']|-(?!(?!I\b)[IVX]+\b))", _in_capitals),
    Rule(r"(?<!\w)[ivx]{2,7}\b", _in_small_letters),
]
