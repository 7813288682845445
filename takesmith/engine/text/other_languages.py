"""The reading rules of languages other than English. Figures are left for the voice to read."""

from functools import cache

import regex

from takesmith.engine.text import symbols
from takesmith.engine.text.rules import Rule, RuleMatch, Rules, Said

# A full stop after one of these does not end the sentence.
_ABBREVIATIONS = {
    "cs": "např tzv tj str č",
    "da": "bl.a f.eks hr fru nr ca",
    "de": "Hr Fr Nr St Str Abs bzw ca evtl ggf inkl sog vgl usw",
    "es": "Sr Sra Srta Dra Ud Uds Av pág núm Dña",
    "fr": "MM Mme Mlle av cf env",
    "it": "Sig Dott Avv Ing pag",
    "nl": "dhr mevr mr nr bijv blz",
    "pl": "np ul nr tzw tj inż mgr",
    "pt": "Sr Sra Dra Av pág",
    "ru": "ул им тов см стр",
    "sv": "nr ca",
}
# In these languages "3." is "third".
_DOTTED_ORDINALS = frozenset("cs da de et fi hr hu is lb lv nb no pl sk sl sr tr".split())
_RAISED_AFTER_UNIT = r"(?<=\d ?)[ck]?m[²³]"
_INITIAL = r"(?=\p{Lu}|\w\. ?\w\.|(?<=\b\w\. ?))\p{L}"  # as in "J. Roth" and "z. B."
_FIGURE = r"(?:(?<!\S)[-−])?\p{Sc}?\d+(?:(?:[.,:/]|[ \u202f](?=\d{3}\b))\d+){0,5}[ºª]?"
_SIGN = r"[%‰&°§¼-¾⅐-⅞]|(?<=\d ?)[\p{Sc}+=×÷]|[\p{Sc}+=×÷](?= ?\d)"


def _as_written(token: RuleMatch) -> Said:
    return Said(token.text, "plain")


def _digits(token: RuleMatch) -> Said:
    return Said(" ".join(token.text), "plain")


def _is_ordinary(word: regex.Match[str]) -> bool:
    following = word.string[word.end() : word.end() + 1]
    return following in " ,!?" and 2 < len(word[0]) < symbols.MAX_LETTERS


@cache
def rules(language: str) -> Rules:
    listed = "|".join(["Dr", "Prof", *_ABBREVIATIONS.get(language, "").split()])
    ordinals = [Rule(r"\d\d?\.(?= \w)", _as_written)] * (language in _DOTTED_ORDINALS)
    return Rules(
        _is_ordinary,
        [
            Rule(_RAISED_AFTER_UNIT, _as_written),
            *symbols.DECORATION,
            Rule(rf"(?:(?i:{listed})|{_INITIAL})\.(?= ?\w)", _as_written),
            *ordinals,
            Rule(symbols.LONG_RUN, _digits),
            Rule(_FIGURE, _as_written),
            Rule(_SIGN, _as_written),
            symbols.LONG_WORD,
        ],
    )
