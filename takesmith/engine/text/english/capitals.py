"""Capitals, which may be a shouted word, an acronym such as NASA, or letters such as BBC."""

import regex

from takesmith.engine.text.alphabets import is_british
from takesmith.engine.text.english import dictionary
from takesmith.engine.text.ipa import with_s
from takesmith.engine.text.rules import Rule, RuleMatch, Said, any_of
from takesmith.engine.text.symbols import IN_THE_LEXICON

_NAMES = """
    eɪ biː siː diː iː ɛf dʒiː eɪtʃ aɪ dʒeɪ keɪ ɛl ɛm ɛn oʊ piː kjuː ɑːɹ ɛs tiː juː viː dʌbəljuː ɛks
    waɪ ziː
    """
_LETTER_NAMES = dict(zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ", _NAMES.split(), strict=True))
# The consonants that can start and end an English syllable.
_C = "[^aeiou]"
_ONSET = rf"(?:{_C}|[bcfgkps]l|s?[bcdfgkpt]r|[cgpstwrkz]h|s[cmnptkw]|[dt]w|wr|kn|spl|[ts]hr|s?qu)"
_CODA = rf"(?:[lrnmwy]?{_C}[hst]?|ck|ff|zz|s[kp]|[nt]ch|[cs]ts|cks)"
_PRONOUNCEABLE = regex.compile(
    rf"(?!y[^aeiou]){_ONSET}?[aeiouy]{{1,2}}(?:{_CODA}?{_ONSET}[aeiouy]{{1,2}})*{_CODA}?"
)
_WORD = regex.compile(r"[\p{L}']{2,}")
_HOUR = r"\d ?|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirty) "
# These could be pronounced, or are in dictionaries as words, but are said as letters.
_INITIALISMS = frozenset(
    """
    ACLU ADA AI AKA ASAP ATM CEO CPU DIY DOA ETA EU FAQ FYI IBM ID IEEE IMO IOU IP IRA IRS LA MIA
    LAPD NAACP NYPD OMG OS PA PM POW RPG SOS SUV TV UCLA UFO UI UK UN UPS URL USA USAF USB USDA VIP
    """.split()
)
# These are words or letters by their context.
_EITHER = frozenset("US IT WHO AM AD OR ER RIP LED".split())
# These are letters even when they are written small.
SMALL_INITIALISMS = frozenset(
    """
    afk aoe brb btw cc cd diy dj dvd faq fyi gp gps hp idk mp npc omg pc pdf pm psi pvp rpg rpm tv
    uk usb wtf xp
    """.split()
)
_ACRONYMS = frozenset("GIF JPEG RAM ROM PIN SIM LAN SWAT MOD".split())


def letters(written: str, language: str) -> Said:
    """Letters by their names, with the stress on the last."""
    capitals = regex.sub("[^A-Z]", "", written.upper())
    names = ["zɛd" if c == "Z" and is_british(language) else _LETTER_NAMES[c] for c in capitals]
    sounds = "".join(f"ˌ{name}" for name in names[:-1]) + f"ˈ{names[-1]}"
    return Said(" ".join(capitals), "letters", sounds)


def _with_ending(said: Said, ending: str) -> Said:
    return said._replace(words=said.words + "'s", ipa=with_s(str(said.ipa))) if ending else said


def _is_shouted(token: RuleMatch) -> bool:
    """Whether a neighbour in the sentence is an ordinary word in capitals."""
    before = _WORD.findall(regex.split(r"[.!?] ", token.left)[-1])[-2:]
    after = _WORD.findall(regex.split(r"[.!?] ", token.right)[0])[:2]
    return any(word.isupper() and dictionary.is_word(word) for word in before + after)


def _is_letters_here(token: RuleMatch) -> bool:
    """For the strings that are both a word and an abbreviation."""
    word = token[1]
    if word in ("AM", "AD"):
        return token.follows(_HOUR) or token.precedes(r" \d| radio")
    if token.follows(r"\b(?:the|an?) "):
        return True
    if _is_shouted(token) or token[2]:
        return False
    before_name = token.next.istitle() and dictionary.tag(token.next) != "PRP"
    before_noun = before_name or dictionary.tag(token.next).startswith("NN")
    is_department = word == "IT" and token.follows(r"\b(?:in|from|call\w*) ")
    return word == "RIP" or is_department or (word in ("US", "IT", "LED") and before_noun)


def _is_letters(token: RuleMatch, is_word: bool) -> bool:
    word = token[1]
    if not word.isascii() or token[2].lower() not in ("", "s", "'s"):
        return False
    if word in _EITHER:
        return _is_letters_here(token)
    if word in _INITIALISMS:
        return not (word in ("LA", "PA", "MIA", "ADA", "IRA", "POW", "UPS") and _is_shouted(token))
    if is_word or word in _ACRONYMS:
        return False
    is_long = len(word) > 5 and regex.search("[AEIOU].*[AEIOU]", word)
    return len(word) < 4 or not (is_long or _PRONOUNCEABLE.fullmatch(word.lower()))


def _capitals(token: RuleMatch) -> Said:
    word, ending = token[1], token[2].lower()
    is_word = dictionary.is_word(word + ending if ending not in ("s", "'s") else word)
    if _is_letters(token, is_word):
        is_listed = word in _INITIALISMS or dictionary.tag_as_written(word)
        is_sure = is_listed or len(word) < 4 or not regex.search("[AEIOUY]", word)
        said = _with_ending(letters(word, token.language), ending)
        return said if is_sure else said._replace(guess=IN_THE_LEXICON)
    # One word in capitals among small letters is stressed.
    stands_out = not (_is_shouted(token) or token.match.string.isupper() or word in _ACRONYMS)
    usual = word.lower() if is_word and word != "I" else word.title()
    return Said(usual + ending, "plain", stressed=is_word and stands_out)


def _names_something(token: RuleMatch) -> bool:
    """Whether "A" or "I" is a letter: "plan A", "an A in maths", "4A", "[I]"."""
    if token.follows(r"\d-?|[&\[]") and not token.precedes(r" \p{L}+[^\[]*\]"):
        return True
    if token.precedes(r"-?\d|[+&]|-(?:list|team|frame|bomb|beam|ring|level)"):
        return True
    if token[1] == "a":  # in a list of letters
        in_list = token.follows(r"(?<![\w'])(?-i:[b-z]),? (?:and |or )?") and token.precedes(
            r"[,.!?]|$"
        )
        return in_list or token.precedes(r"(?:,| and| or) (?-i:[b-z])(?![\w'-])")
    mid_sentence = token.follows(r"(?-i:\p{Ll}),? ") and not token.precedes(r" (?-i:\p{Lu})")
    has_no_noun = token.precedes(r"[,!?)\]]|\.(?!\.)|$| (?:is|was|and|or|to)\b")
    return token[1] == "A" and (mid_sentence or has_no_noun)


def _single(token: RuleMatch) -> Said | None:
    is_also_word = token[1] in "AaIiOo" and not token[2]
    if is_also_word and not _names_something(token):
        return None
    return _with_ending(letters(token[1], token.language), token[2])


def _spelled(token: RuleMatch) -> Said:
    return letters(token.text, token.language)


# Three letters in a row, all in one case: "c a t", but not "Am I a B student?" or "a a a ghost".
SPELLED_OUT = Rule(
    r"(?<![\w'.-])(?!(.) \1 \1)(?:[a-z](?: [a-z](?![\w'-])){2,40}|[A-Z](?: [A-Z](?![\w'-])){2,40})",
    _spelled,
)
RULES = [
    Rule(r"(?<![\p{L}-])[A-Za-z](?:-[A-Za-z]\b(?!')){2,40}(?!-)", _spelled),
    Rule(r"(\p{Lu}{2,60}+|[A-Z](?='[A-Z]+\b))(s|'\p{L}+)?(?![\p{L}\p{M}])", _capitals),
    Rule(r"([A-Za-z])('s|(?<=[B-HJ-NP-TV-Z])s)?(?![\p{L}\p{M}]|'\p{L})", _single),
    Rule(rf"(?i:{any_of(SMALL_INITIALISMS)})\b(?!')", _spelled),
]
