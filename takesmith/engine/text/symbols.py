"""Rules that hold in every language: decoration is not named, and nothing is cut short."""

from takesmith.engine.text.alphabets import LETTER
from takesmith.engine.text.rules import Rule, RuleMatch, Said

MAX_DIGITS = 15  # anything longer is a code, said digit by digit
MAX_LETTERS = 60  # voices give up within a longer word
# An endless run of digits is read a few at a time, so that it can be cut into passages.
LONG_RUN = rf"\d{{5}}(?=\d{{{MAX_DIGITS - 4}}})|(?<=\d)\d{{1,5}}"
IN_THE_LEXICON = "say how it sounds in the lexicon"
WRITE_IT_OUT = "write it out in words"

_EMOTICON = (
    r"(?<![\w:;])(?:</?3+|>?[:;=]'?[-^]?(?:[()|/\\*]+|[DPpOo3])|[xX]D+|[()]-?:|\\?o/|[uU]w[uU]|[oO]w[oO]"
    r"|[\^>oOT;xX-][_.]+[\^<>oOT;xX-](?<!\p{L}\.\p{L}|\.\.+.)|\^\^|¯\\?_\(ツ\)_/¯)(?![\w/])"
)
_EMOJI = r"(?:(?![©®™‼⁉])[\p{Extended_Pictographic}\p{Regional_Indicator}♡→←]\p{M}*\u200d?)+"


def _decoration(token: RuleMatch) -> Said:
    """A symbol in mid-sentence may stand for a word, as in "I ♥ you"."""
    is_word = token.follows(r"\w ") and token.precedes(r" (?-i:\p{Ll})") and token.text not in "♪♫"
    return Said("", guess=WRITE_IT_OUT if is_word else None, flagged=is_word)


def _censored(token: RuleMatch) -> Said:
    return Said("", guess="write the word, or a sound to say in its place", flagged=True)


def _long_word(token: RuleMatch) -> Said:
    return Said(token.text, "plain", guess="put spaces or hyphens in it")


DECORATION = [
    Rule(f"{_EMOTICON}|{_EMOJI}", _decoration),
    Rule(
        r"\p{L}{1,9}+[*#@$%&!]{0,9}(?:\*\*|\*(?=\p{L})|[#@$%&][*#@$%&!])[*#@$%&!]*\p{L}*", _censored
    ),
    Rule(r"(?<=\p{L},? )(?:\*{3,}|_{3,}|█+|[*#@$%&][*#@$%&!]{3,})(?![*_])", _censored),
    Rule(r"[⁰¹²³⁴-⁹]+", lambda token: Said("")),  # a footnote's mark
]
LONG_WORD = Rule(rf"{LETTER}{{{MAX_LETTERS // 2}}}(?={LETTER}{{{MAX_LETTERS // 2}}})", _long_word)
