"""The words with which books head their parts and chapters, in several languages."""

import re
import unicodedata
from functools import cache
from typing import Literal, NamedTuple

from num2words import num2words

MAX_CHARS = 200  # no more of a title is looked at
HIGHEST_NUMBER = 100  # of those that are known as words


class Words(NamedTuple):
    """Each is a pattern, without accents."""

    chapter: str
    part: str
    section: str  # those that have no number
    contents: str
    article: str = ""
    ending: str = ""  # of an ordinal, which agrees with its noun
    irregular: str = ""  # ordinals that num2words does not give


_LANGUAGES = {
    "en": Words(
        "chapter|letter|canto|stave",
        "part|book|volume|section",
        "prologue|epilogue|preface|foreword|afterword|introduction|footnotes",
        "(?:brief |table of )?contents",
        article="the",
        irregular="last",
    ),
    "de": Words(
        "kapitel|capitel|brief|gesang",
        "teil|theil|buch|band|abschnitt",
        "prolog|epilog|vorwort|vorrede|nachwort|einleitung",
        "inhalt(?:s-?(?:verzeichnis|verzeichniß|ubersicht))?",
        article="das|der",
        ending="e[rs]?",
        irregular="letzte|siebente",
    ),
    "fr": Words(
        "chapitre|lettre|chant",
        "partie|livre|tome",
        "avant-propos|postface",
        "table des (?:matieres|chapitres)|sommaire",
        article="l[ae]",
        ending="e?",
        irregular="second|dernier",
    ),
    "es": Words(
        "capitulo|carta|canto|tratado",
        "parte|libro|tomo",
        "prologo|epilogo|prefacio|introduccion",
        "indice(?: general| de (?:capitulos|contenidos?))?|(?:tabla de )?contenidos?|sumario",
        article="el|la",
        ending="[oa]?",
        irregular="undecimo|duodecimo|cuadragesimo|ultimo",
    ),
    "it": Words(
        "capitolo|lettera|canto",
        "parte|libro|tomo",
        "prefazione|introduzione|premessa",
        "indice(?: generale| dei capitoli)?|sommario",
        article="il|la",
        ending="[oa]",
        irregular="undecimo|duodecimo|ultimo",
    ),
    "pt": Words(
        "capitulo|carta|canto",
        "parte|livro|tomo",
        "introducao|posfacio",
        "indice(?: geral)?|sumario|conteudo",
        article="[oa]",
        ending="[oa]",
        irregular="undecimo|duodecimo|ultimo",
    ),
    "ru": Words(
        "глава|письмо|песнь",
        "часть|книга|том",
        "пролог|эпилог|предисловие|послесловие|введение|вступление",
        "оглавление|содержание",
        ending="(?:[ыои]и|[аья]я|[оье]е)",
        irregular="последнии",
    ),
}
_FIGURE = r"\d+(?:\.?[oa°]|ere?|re|e|-?я)?|[IVXLC]+(?:er)?"
_THEN_TITLE = r"(?=\W*$|\s*[.:—–-]|\s+(?-i:[A-ZА-Я“\"«„¿¡]))"
_HAN_NUMBER = r"[\d〇零一二三四五六七八九十百千两兩壱弐参]+"
# With no spaces, a title may follow at once, but a sentence such as 第二章では… is no heading.
_HAN_HEADING = re.compile(
    rf"\W?(?:第 ?{_HAN_NUMBER} ?(?:(?P<chapter>[章回話话节節幕])|[部卷巻篇編编])"
    rf"|[卷巻]{_HAN_NUMBER})"
    r"(?=$|\W|(?<=章)[^\u3041-\u309f。，、]+$)(?![^\n]*。)"
)
_HAN_SECTIONS = (
    "プロローグ|エピローグ|[序終终]章|まえがき|あとがき|はじめに|おわりに|序言?|前言|楔子|引子"
    "|[后後][记記]|尾[声聲]"
)
_CONTENTS = re.compile(
    rf"(?i)(?:{'|'.join(words.contents for words in _LANGUAGES.values())}|目\s*[次录錄])\W*"
)
_NUMERAL = re.compile(r"(?:[IVXLC]+|\d{1,3})\.?|[一二三四五六七八九十]{1,3}")
_ACCENTS = re.compile("[\u0300-\u036f]")


class Heading(NamedTuple):
    kind: Literal["part", "chapter"]
    rest: str  # what follows the number


def numbered(title: str) -> Heading | None:
    """Such as "Chapter 2", "Erstes Kapitel" or "第二章", at the start of the title."""
    text = _folded(title[:MAX_CHARS])
    if found := _HAN_HEADING.match(text):
        return Heading("chapter" if found["chapter"] else "part", text[found.end() :])
    for language in _LANGUAGES:
        # Listing a language's number words takes time, so that waits until they are needed.
        if _nouns(language).search(text, 0, 60):
            for pattern in _patterns(language):
                if found := pattern.match(text):
                    return Heading("chapter" if found["chapter"] else "part", text[found.end() :])
    return None


def is_chapter(title: str) -> bool:
    return (heading := numbered(title)) is not None and heading.kind == "chapter"


def is_part(title: str) -> bool:
    return (heading := numbered(title)) is not None and heading.kind == "part"


def lists_chapters(text: str) -> bool:
    """Whether another chapter's heading follows the first, as in a table of contents."""
    rest = heading.rest if (heading := numbered(text)) else ""
    return any(is_chapter(rest[space.end() :]) for space in re.finditer(r"\s+", rest))


def is_numeral(title: str) -> bool:
    return bool(_NUMERAL.fullmatch(title))


def is_named_section(title: str) -> bool:
    return bool(_sections().fullmatch(_folded(title))) or is_contents(title)


def is_contents(title: str) -> bool:
    return bool(_CONTENTS.fullmatch(_folded(title)))


@cache
def _sections() -> re.Pattern[str]:
    names = "|".join([*(words.section for words in _LANGUAGES.values()), _folded(_HAN_SECTIONS)])
    return re.compile(rf"(?i)(?:{names})[.:]?")


@cache
def _nouns(language: str) -> re.Pattern[str]:
    words = _LANGUAGES[language]
    return re.compile(rf"(?i)\b(?:(?P<chapter>{words.chapter})|{words.part})\b")


@cache
def _patterns(language: str) -> list[re.Pattern[str]]:
    """The noun before its number, and an ordinal before its noun."""
    words, noun = _LANGUAGES[language], _nouns(language).pattern.removeprefix("(?i)")
    ordinals = _number_words(language, "ordinal") | set(words.irregular.split("|"))
    stems = {re.sub(f"{words.ending}$", "", word) for word in ordinals}
    ordinal = f"(?:{_either(stems)}){words.ending}"
    word = f"(?:{ordinal}|{_either(_number_words(language, 'cardinal'))})"
    number = rf"{word}(?:[ -]?(?:(?:and|et|y|e)[ -])?{word}){{0,3}}"
    article = f"(?:(?:{words.article}) )?" if words.article else ""
    after = rf"(?i){noun}\s+(?:{_FIGURE}|{article}{number})\b{_THEN_TITLE}"
    first = rf"(?:\d+\.|[IVXLC]+\.|\d+(?:\.?[oa°]|ere?|re|e|-?я)|(?:{word}[ -])?{ordinal})"
    before = rf"(?i){article}{first} ?{noun}(?=\W*$|\s*[.:—–]|\s+[-\n])"
    # In English, "The last letter." is far more often a sentence.
    return [re.compile(after), *[re.compile(before)] * (language != "en")]


def _number_words(language: str, kind: str) -> set[str]:
    numbers = (num2words(n, lang=language, to=kind) for n in range(1, HIGHEST_NUMBER + 1))
    words = {word for number in numbers for word in re.findall(r"\w+", _folded(number))}
    return words - {"et", "y", "e"}


def _either(words: set[str]) -> str:
    return "|".join(sorted(words, key=lambda word: (-len(word), word)))


def _folded(text: str) -> str:
    """Capitals often lose their accents, and figures may be of full width."""
    return text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
