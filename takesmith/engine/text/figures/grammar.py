"""The rules of a language that has a wording, in the order in which they are tried."""

import regex

from takesmith.engine.text import abbreviations, other_languages, symbols
from takesmith.engine.text.abbreviations import BEFORE_NAME, BEFORE_NUMBER, INNER_STOP
from takesmith.engine.text.figures import amounts, calendar, numbers, numerals
from takesmith.engine.text.figures.wording import Wording
from takesmith.engine.text.rules import Rule, RuleMatch, Rules, Said

_PLAIN = regex.compile(r"(?!(?i:[ivx]+(?:e|er|re|ème|ère|es)?)$)(?:\p{L}')?\p{L}\p{Ll}{1,28}")


def rules(wording: Wording) -> Rules:
    short = [
        *wording.month_numbers,
        *wording.currencies,
        *(f for table in wording.tables for f in table),
    ]
    special = {regex.split(r"[. ]", form.lower())[0] for form in short}

    def is_ordinary(word: regex.Match[str]) -> bool:
        is_alone = word.string[word.end() : word.end() + 1] in " ,!?"
        return is_alone and word[0].lower() not in special and bool(_PLAIN.fullmatch(word[0]))

    own = [
        *wording.own_rules(),
        *calendar.rules(wording),
        numbers.telephone_rule(wording),
        numbers.ordinal_rule(wording),
        *amounts.rules(wording),
        abbreviations.rule(wording.closing_abbreviations, INNER_STOP),
        abbreviations.rule(wording.abbreviations),
        abbreviations.rule(wording.before_numbers, before=BEFORE_NUMBER),
        *numerals.rules(wording),
        abbreviations.rule(wording.before_names, before=BEFORE_NAME),
        *numbers.rules(wording),
    ]
    return Rules(
        is_ordinary,
        [
            *symbols.DECORATION,
            *(map(_after_elision, own) if wording.elides else own),
            *other_languages.unlisted(wording.speller, wording.function_words),
            symbols.LONG_WORD,
        ],
    )


def _after_elision(rule: Rule) -> Rule:
    """In "l'8 marzo" the article must stay joined to its word, or the voice would spell it."""

    def read(token: RuleMatch) -> Said | None:
        if (reading := rule.read(token)) is None:
            return None
        said = Said(reading) if isinstance(reading, str) else reading
        return said._replace(words=token["elided"] + said.words)

    return Rule(rf"(?P<elided>\p{{L}}{{1,6}}')?(?:{rule.pattern.pattern})", read)
