"""Abbreviations and initials. Their full stops are no pause, unless they end the sentence too."""

from collections.abc import Callable

import regex

from takesmith.engine.text.english import dictionary
from takesmith.engine.text.english.capitals import letters
from takesmith.engine.text.english.numbers import STREET
from takesmith.engine.text.rules import Rule, RuleMatch, Said, any_of

# These stand before a name.
TITLES = {
    "mr": "mister", "mrs": "missus", "ms": "miz", "mx": "mix", "messrs": "messers", "dr": "doctor",
    "mme": "madame", "mlle": "mademoiselle", "prof": "professor", "st": "saint", "mt": "mount",
    "ft": "fort", "rev": "reverend", "fr": "father", "hon": "honorable", "gov": "governor",
    "sen": "senator", "rep": "representative", "pres": "president", "capt": "captain",
    "cpt": "captain", "lt": "lieutenant", "lieut": "lieutenant", "sgt": "sergeant",
    "cpl": "corporal", "col": "colonel", "gen": "general", "maj": "major", "cmdr": "commander",
    "cdr": "commander", "adm": "admiral", "pvt": "private", "pte": "private", "brig": "brigadier",
    "det": "detective", "insp": "inspector", "supt": "superintendent", "ens": "ensign",
    "msgr": "monsignor", "drs": "doctors", "sr": "sister",
}  # fmt: skip
# These follow a name.
SUFFIXES = {
    "st": "street", "dr": "drive", "rd": "road", "ave": "avenue", "blvd": "boulevard", "ln": "lane",
    "ct": "court", "pl": "place", "sq": "square", "hwy": "highway", "pkwy": "parkway",
    "jr": "junior", "sr": "senior", "esq": "esquire", "co": "company", "corp": "corporation",
    "inc": "incorporated", "ltd": "limited", "bros": "brothers", "univ": "university",
    "assn": "association", "mtn": "mountain",
}  # fmt: skip
# These stand before a number.
LABELS = {
    "no": "number", "nos": "numbers", "vol": "volume", "vols": "volumes", "ch": "chapter",
    "chap": "chapter", "p": "page", "pg": "page", "pp": "pages", "fig": "figure", "figs": "figures",
    "sec": "section", "para": "paragraph", "art": "article", "apt": "apartment", "rm": "room",
    "ext": "extension", "tel": "telephone", "mk": "mark", "pt": "part", "ep": "episode",
    "lv": "level", "lvl": "level", "v": "version", "ver": "version", "c": "circa", "ca": "circa",
    "est": "established", "ref": "reference", "rte": "route", "hwy": "highway", "ste": "suite",
    "op": "opus",
}  # fmt: skip
# These mean the same wherever they stand.
ANYWHERE = {
    "etc": "et cetera", "vs": "versus", "approx": "approximately", "dept": "department",
    "govt": "government", "misc": "miscellaneous", "bldg": "building", "asst": "assistant",
    "e.g": "for example", "i.e": "that is", "cf": "compare", "viz": "namely", "et al": "et al",
    "ok": "okay", "o.k": "okay", "tbsp": "tablespoon", "tsp": "teaspoon", "lbs": "pounds",
    "hrs": "hours", "mins": "minutes", "secs": "seconds", "yrs": "years", "pts": "points",
    "mph": "miles per hour", "km": "kilometers", "kg": "kilograms", "oz": "ounces", "ft": "feet",
    "w/o": "without", "c/o": "care of", "b/c": "because", "qty": "quantity", "avg": "average",
    "dmg": "damage", "pls": "please", "plz": "please", "thx": "thanks", "ppl": "people",
    "incl": "including", "esp": "especially", "appt": "appointment", "attn": "attention",
}  # fmt: skip
# These are ordinary words, unless a full stop shows otherwise within the sentence.
_WITH_A_STOP = {"min": "minimum", "max": "maximum", "temp": "temperature", "info": "info"}
_ALSO_WORDS = frozenset(
    """
    gen col sen rep hon rev det brig ens pres gov fr sr art fig op ref chap
    """.split()
)
_ALSO_IN_CAPITALS = ("ok", "o.k", "vs", "etc", "mph", "dmg", "e.g", "i.e")
_NEVER_LAST = ("vs", "e.g", "i.e", "cf", "viz", "approx", "incl", "esp")

_INITIALS = r"(?:(?:[A-Za-z]\.){1,20}[A-Za-z]|Ph\.? ?D|[BM]\.?Sc|(?<=\d ?)[ap]m|[Nn]/[Aa])"

FORMS = frozenset(
    regex.split(r"\W", form)[0] for form in (*TITLES, *SUFFIXES, *LABELS, *ANYWHERE, *_WITH_A_STOP)
)


def _next_word(token: RuleMatch) -> str:
    found = regex.match(r"\.?[ \"'“”‘)]*([\w']+)", token.right)
    return found[1] if found else ""


def _ends_sentence(token: RuleMatch) -> bool:
    """Whether the full stop at the end of the token is the sentence's too."""
    if not regex.search(r"[\w,;:!?—]", token.right):
        return True
    before_word = token.precedes("[\"'”)]* ") and not token.precedes(r" \w\.")
    following = _next_word(token)
    if token.text.lower() in ("a.m.", "p.m.", "etc.") and following.istitle():
        return before_word and not following.endswith(("day", "ern"))  # "9 a.m. Monday", "Eastern"
    return before_word and dictionary.opens_sentence(following)


def _unless_last(token: RuleMatch, said: Said) -> Said | None:
    """Declining a token with its full stop leaves it to the same rule without one."""
    return None if token.text.endswith(".") and _ends_sentence(token) else said


def _like(written: str, words: str) -> Said:
    return Said(words.capitalize() if written[0].isupper() else words, "plain")


def _follows_name(token: RuleMatch) -> bool:
    found = regex.search(r"(?r)([\w']+)(?:,| &| and)? \Z", token.left)
    if not found or found[1].lower() in TITLES:
        return False
    if regex.fullmatch(r"\d+(?:st|nd|rd|th)", found[1]):
        return True
    is_first = not regex.search(r"[\w,] \Z", token.left[: found.start()])
    is_order = is_first and dictionary.tag(found[1]).startswith("VB")  # "Visit St. Paul's"
    return found[1][0].isupper() and not (is_order or dictionary.opens_sentence(found[1]))


def _precedes_name(token: RuleMatch) -> bool:
    following = _next_word(token)
    return following[:1].isupper() and token.precedes(r" ?\w")


def _is_suffix(token: RuleMatch) -> bool:
    """As in "Baker St. He left" and "7 Maple Dr. North", but not "Mount St. Helens"."""
    if token[1].lower() not in SUFFIXES or not _follows_name(token):
        return False
    is_address = token.follows(r"\d\w* (?:\w+ ){1,2}")
    ends_here = not _precedes_name(token) or dictionary.opens_sentence(_next_word(token))
    return is_address or ends_here or token[1].lower() == "sr"


def _title(token: RuleMatch) -> Said | None:
    form = token[1].lower()
    said, before_name = _like(token[1], TITLES[form]), _precedes_name(token)
    if form == "mrs":
        said = said._replace(ipa="mˈɪsɪz")
    if _is_suffix(token):
        return None
    if form in _ALSO_WORDS or (token[1].isupper() and form not in ("mr", "mrs")):
        is_title = before_name and token.text.endswith(".") and not _ends_sentence(token)
        return said if is_title else None
    if before_name:
        return said
    return None if form in ("ft", "mt") else _unless_last(token, said)


def _suffix(token: RuleMatch) -> Said | None:
    if not _follows_name(token) or token[1] in ("CO", "CT"):  # these are states too
        return None
    return _unless_last(token, _like(token[1], SUFFIXES[token[1].lower()]))


def _label(token: RuleMatch) -> Said | None:
    form = token[1].lower()
    if (
        form == "no"
        and not token.previous
        and token.precedes(r" \d+ (?:of|more|are|\w+s(?<!is|as))\b")
    ):
        return None  # "No. 3 of them left."
    is_version = form == "v" and token.precedes(r"\d")
    needs_stop = (dictionary.is_word(form) or len(form) == 1) and not is_version
    return _like(token[1], LABELS[form]) if token.text.endswith(".") or not needs_stop else None


def _anywhere(token: RuleMatch) -> Said | None:
    form = token[1].lower()
    is_initialism = token[1].isupper() and form not in _ALSO_IN_CAPITALS
    if is_initialism or token.text.lower() == "ok.":
        return None
    said = _like(token[1], ANYWHERE[form])
    return said if form in _NEVER_LAST else _unless_last(token, said)


def _possessive(token: RuleMatch) -> Said:
    return _like(token[1], SUFFIXES[token[1].lower()] + "'s")


def _compass(token: RuleMatch) -> Said:
    return Said({"N": "North", "S": "South", "E": "East", "W": "West"}[token[1]], "plain")


def _cut_short(token: RuleMatch) -> Said:
    return Said(_WITH_A_STOP[token[1]], "plain")


def _initials(token: RuleMatch) -> Said | None:
    """As in "U.S.A.", "p.m." and "Ph.D."."""
    said = letters(token.text, token.language)
    is_name = token.text.isupper() and not token.follows(r"\b(?:the|an?|in|\d+) ?")
    return said if is_name and not _ends_sentence(token) else _unless_last(token, said)


def _initial(token: RuleMatch) -> Said | None:
    """As in "J. Smith", but not "plan B. Then" or "so do I. Mara agrees"."""
    beside_another = token.precedes(r" ?(?-i:\p{Lu})\.") or token.follows(r"\b(?-i:\p{Lu})\. ?")
    if not beside_another and (
        token.text == "I."
        or token.follows(r"\b(?:plan|vitamin|option|grade|type|press|letter|an?) ")
    ):
        return None
    return _unless_last(token, letters(token.text, token.language))


def _with_and_without_stop(pattern: str, read: Callable[[RuleMatch], Said | None]) -> list[Rule]:
    return [Rule(rf"{pattern}\.(?!\.)", read), Rule(rf"{pattern}(?![\p{{L}}'])", read)]


RULES = [
    Rule(rf"([NSEW])\.?(?={STREET})(?<=(?:\d|\b(?:on|at|to)) ..?)", _compass),
    Rule(r"(?i)([js]r|inc|co)\.'s\b", _possessive),
    *_with_and_without_stop(rf"(?=\p{{Lu}}|mrs?\b|dr\.)((?i:{any_of(TITLES)}))", _title),
    Rule(rf"((?i:{any_of(LABELS)}))(?:\.(?= ?\d| [IVX]+\b(?<! I))|(?= ?\d))(?<!\b[CP]\.?)", _label),
    *_with_and_without_stop(rf"(?=\p{{Lu}})((?i:{any_of(SUFFIXES)}))", _suffix),
    *_with_and_without_stop(rf"((?i:{any_of(ANYWHERE)}))", _anywhere),
    Rule(rf"({any_of(_WITH_A_STOP)})\.(?= [\p{{Ll}}\d])", _cut_short),
    Rule(r"(?<=\w )v\.?(?= \p{Lu})", lambda token: Said("versus", "plain")),
    Rule(r"w/(?= ?\w)", lambda token: Said("with", "plain")),
    *_with_and_without_stop(_INITIALS, _initials),
    Rule(r"[A-Z]\.(?= ?\p{Lu})", _initial),
]  # fmt: skip
