"""The rules of a language that has no wording: figures and abbreviations are left to the voice.

Each reaches the voice whole and as it was written, since espeak knows "1:a" but not "1" and "a".
Each is also a guess, so that a dry run lists it.
"""

from functools import cache

import regex

from takesmith.engine.text import symbols
from takesmith.engine.text.abbreviations import INNER_STOP
from takesmith.engine.text.alphabets import LETTER
from takesmith.engine.text.rules import Rule, RuleMatch, Rules, Said

# A full stop after one of these does not end the sentence, even before a capital.
_ABBREVIATIONS = {
    "cs": "např tzv tj str č ul sv ing mgr",
    "da": "hr fru nr ca",
    "el": "κ κα αρ οδ",
    "hi": "डॉ प्रो",
    "nl": "dhr mevr mr ir drs nr bijv blz st",
    "pl": "np ul nr tzw tj inż mgr św al ks godz",
    "ru": "им тов см стр проф пер пр пл г",
    "sv": "nr ca",
    "tr": "av doç sn cad mah sok",
    "uk": "вул ім проф див м",
}
# These may end one.
_CLOSING = {"nl": "enz", "pl": "itd itp tys proc w r", "ru": "руб коп тыс в г", "sv": "osv"}
# In these languages "3." is "third".
_DOTTED_ORDINALS = frozenset("bs cs da et fi hr hu is lb lv nb nn no pl sk sl sr tr".split())
_SIGN = r"[%‰&°§№@±×÷¼-¾⅐-⅞\p{Sc}]"
_PIECE = rf"(?:{LETTER}|[\d²³]|{_SIGN})"
_FIGURE = (
    rf"(?:(?<!\S)[-−+])?(?=(?:{LETTER}{{0,20}}['-]?|{_SIGN})\d|{_SIGN}){_PIECE}{{1,30}}"
    rf"(?:(?:[:/'-]|[.,](?=\d)|[ \u202f](?<=\d.)(?=\d{{3}}\b)){_PIECE}{{1,30}}){{0,5}}"
)
# Marks that are part of a word's spelling in Catalan, Persian, Hebrew and Armenian.
_JOINED = rf"{LETTER}{{1,30}}(?:[·\u200c\u200d׳״՛՜՞]{LETTER}{{1,30}}){{1,5}}"
_CONSONANT = r"[b-df-hj-np-tvxzłśźżčšžбвгджзклмнпрстфхцчшщ]"
_VOWEL = regex.compile(rf"(?V1)[\p{{Ll}}--{_CONSONANT}]")


def _as_written(token: RuleMatch) -> Said:
    return Said(token.text, "plain")


def _left_to_the_voice(token: RuleMatch) -> Said:
    return Said(token.text, "plain", guess=symbols.WRITE_IT_OUT)


def _digits(token: RuleMatch) -> Said:
    return Said(" ".join(token.text), "plain")


def _initialism(token: RuleMatch) -> Said | None:
    """Among other capitals, a word is only being shouted."""
    is_shouted = token.previous.isupper() or token.next.isupper()
    return None if is_shouted else _left_to_the_voice(token)


def _is_ordinary(word: regex.Match[str]) -> bool:
    text, (start, end) = word.string, word.span()
    is_alone = (
        text[end : end + 1] in " ,!?" and not text[max(start - 2, 0) : start].strip().isdigit()
    )
    return is_alone and 2 < end - start < symbols.MAX_LETTERS and bool(_VOWEL.search(word[0]))


def unlisted(language: str, function_words: str = "") -> list[Rule]:
    """For the abbreviations that no table has. A function word's capital starts a sentence."""
    listed = "|".join(["dr", "prof", *_ABBREVIATIONS.get(language, "").split()])
    opener = rf" (?=\p{{Lu}})(?i:{function_words.replace(' ', '|') or '(?!)'})\b(?!\.)"
    dotted = rf"{LETTER}{{1,20}}(?:\.{LETTER}{{1,20}}){{1,5}}(?<!\p{{Ll}}\.\p{{Lu}}\p{{Ll}}+)"
    # Few abbreviations end in a vowel, while a sentence in a chat often starts with a small letter.
    small = rf"{LETTER}{{1,6}}(?<!\w\w[aeiouyáéíóúàèìòùãаеиоуыэюя])\.(?= \p{{Ll}}|[,;])"
    small += rf"|(?i:{LETTER}|{_CONSONANT}{{2,4}})\.(?= ?\d)"
    return [
        Rule(rf"{dotted}(?!\w)(?:{INNER_STOP})?", _left_to_the_voice),
        Rule(rf"\p{{Lu}}\.(?=[ -]?\p{{L}})(?!{opener})", _as_written),  # an initial
        Rule(
            rf"(?i:{listed})\.(?= ?'?\w)|{small}|(?<=\b\w\. ?)\p{{L}}\.(?= ?\w)", _left_to_the_voice
        ),
        Rule(rf"(?i:{_CONSONANT}{{2,5}})(?:/{LETTER}{{1,3}})?(?![\w'])", _left_to_the_voice),
        Rule(r"\p{Lu}{2,6}(?![\w'])", _initialism),
    ]


@cache
def rules(language: str) -> Rules:
    ordinal = r"(?:\d{1,3}|[IVX]{2,6})\.(?= \w)|\d{4}\.(?= \p{Ll})"
    closing = _CLOSING.get(language, "(?!)").replace(" ", "|")
    return Rules(
        _is_ordinary,
        [
            *symbols.DECORATION,
            *[Rule(ordinal, _left_to_the_voice)] * (language in _DOTTED_ORDINALS),
            Rule(symbols.LONG_RUN, _digits),
            Rule(rf"{_FIGURE}|(?<=\w ?)[+=](?= ?\w)", _left_to_the_voice),
            Rule(rf"(?<=\d ?){LETTER}{{1,3}}(?:[²³]|/{LETTER}{{1,3}}(?!\w))", _left_to_the_voice),
            Rule(rf"{_JOINED}|(?<!\w)'[nst](?= )", _as_written),  # as in the Dutch "'s avonds"
            Rule(r"(?<=\p{Lu}\p{Ll}{2,20} )[IVX](?![\w.'])", _left_to_the_voice),  # a ruler's
            *unlisted(language),
            Rule(rf"(?:{closing})(?=\.)", _left_to_the_voice),
            symbols.LONG_WORD,
        ],
    )
