"""Russian: stress marks, years and common abbreviations. Other figures are left to the voice."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

import regex

from takesmith.engine.text import abbreviations, cldr, other_languages
from takesmith.engine.text.abbreviations import BEFORE_NAME, BEFORE_NUMBER, INNER_STOP, table
from takesmith.engine.text.language import Language
from takesmith.engine.text.rules import Rule, RuleMatch, Rules, Said
from takesmith.engine.text.speech import SpokenWord
from takesmith.engine.text.symbols import WRITE_IT_OUT

if TYPE_CHECKING:
    from takesmith.engine.scoring.words.readings import Readings

# Speech tools put a plus before the stressed vowel, and espeak wants an accent after it.
_STRESSED = r"(?i)\+([аеёиоуыэюя])"
_LEADING = table("т. е. = то есть; т. к. = так как; напр. = например")
_CLOSING = table("и т. д. = и так далее; и т. п. = и тому подобное; и др. = и другие")
# These are said in the nominative, which the sentence may not want.
_BEFORE_NUMBER = table("д. = дом; кв. = квартира; корп. = корпус; стр. = страница; гл. = глава")
_OF_THE_YEAR = (
    r"с|до|от|после|(?:январ|феврал|апрел|ию[нл]|\w+бр)[яе]|(?:март|август)[ае]|ма[яе]"
    r"|весной|летом|осенью|зимой|начал[ае]|конц[ае]"
)
_YEAR_CASES = [
    ("в", "locative", "м", "году"),
    ("к", "dative", "му", "году"),
    (_OF_THE_YEAR, "genitive", "го", "года"),
]


def _stressed(token: RuleMatch) -> Said:
    accented = regex.sub(_STRESSED, "\\1\u0301", token.text)
    return Said(regex.sub("(?i)(?<=ё)\u0301", "", accented), "plain")


def _year(token: RuleMatch) -> str | None:
    """The word before must show the case, and that the figure is no weight in grams."""
    for before, case, ending, year in _YEAR_CASES:
        if token.follows(rf"\b(?:{before}) "):
            said = cldr.spell(int(token["year"]), "ru", f"ordinal-masculine-{case}")
            # CLDR gives a plain number for some round years.
            return f"{said.removeprefix('одна ')} {year}" if said.endswith(ending) else None
    return None


def _street(token: RuleMatch) -> Said:
    said = "улице" if token.follows(r"\b(?:на|по) ") else "улица"
    return Said(said, "plain", guess=WRITE_IT_OUT)


@cache
def _rules() -> Rules:
    usual = other_languages.rules("ru")
    own = [
        Rule(rf"(?:\p{{Cyrillic}}{{0,30}}(?:{_STRESSED})){{1,3}}\p{{Cyrillic}}{{0,30}}", _stressed),
        Rule(rf"(?P<year>[12]\d{{3}}) ?г(?=\.)(?:{INNER_STOP})?", _year),
        Rule(rf"[уУ]л\.(?={BEFORE_NAME})", _street),
        abbreviations.rule(_CLOSING, INNER_STOP),
        abbreviations.rule(_LEADING),
        abbreviations.rule(_BEFORE_NUMBER, before=BEFORE_NUMBER, guess=WRITE_IT_OUT),
    ]
    return usual._replace(rules=[*own, *usual.rules])


class Russian(Language):
    def rules(self) -> Rules:
        return _rules()

    def spellings(
        self, word: SpokenWord, following: SpokenWord | None, sounds: str | None
    ) -> "Iterable[Readings] | None":
        """A recogniser may abbreviate again what was written out, and puts years in figures."""
        from takesmith.engine.scoring.words.other_languages import plain_words

        if not regex.fullmatch(r"[\p{Cyrillic} ]+", word.said) or word.said == word.written:
            return None
        year = word.written[:4] + " " if word.kind == "figure" else ""
        others = [plain_words(word.written, "ru"), word.said.split()[-1] * bool(year)]
        return [[plain_words(word.said, "ru"), *(year + other for other in others if other)]]


LANGUAGE = Russian("ru")
