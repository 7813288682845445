"""What an HTML element is for, by `epub:type`, ARIA, and the classes that common tools write.

Conversions often put such a label on the story's own words, so the text must bear it out.
"""

import re
from typing import Any

import regex

from takesmith.script.books.blocks import BOILERPLATE, CODE, FRONT_MATTER, NOTES
from takesmith.script.books.markup import roles, text_of
from takesmith.script.source import word_set

MAX_MARK_CHARS = 40

MATTER = word_set(
    "cover titlepage title-page halftitlepage copyright-page imprint colophon toc landmarks "
    "page-list loi lot index bibliography other-credits seriespage"
)
NOTE = word_set("footnote footnotes endnote endnotes rearnote rearnotes")
NOTE_MARK = word_set("noteref footnote-ref footnoteref fnanchor")
STANZA = word_set("stanza linegroup lg")
VERSE_LINE = word_set("line verse l i0 i1 i2 i3 i4 i5 i6 i7 i8")
INITIAL = word_set("dropcap drop-cap dropcaps drop-capi initial lettrine")
_OPENINGS = word_set("prologue preface foreword introduction chapter bodymatter")
_PAGE = word_set("pagebreak pagenum pageno pagenumber page-number lnum linenum")

_ROMAN = r"(?=[ivxlc])c{0,3}(?:xc|xl|l?x{0,3})(?:ix|iv|v?i{0,3})"
_PAGE_NUMBER = re.compile(
    r"(?i)\W*(?:(?:(?:pp?|pg|page|p[aá]g(?:ina)?|seite|стр|line)\W*)?"
    rf"(?:(?:[a-z]\W*)?\d+(?:[-–.:]\d+)?[a-z]?|{_ROMAN})\W*)?"
)
_MARK = re.compile(rf"(?i)\W*(?:(?:(?:foot|end)?note|fn|n|注)?\W*\d+[a-z]?|[a-z]|{_ROMAN})?\W*")
_LINKED_MARK = re.compile(r"[\[(]?(?:\d{1,4}|[a-z]|[*†‡§]+)[\])]?")
_RAISED_MARK = re.compile(r"(?i)\[?[a-z*†‡]\]?")
# A raised letter after one of these ends an ordinal or an abbreviation, as in 75e, XIXe and Mr.
_TAKES_AN_ENDING = regex.compile(r"(?r)(?:\d\.?|\b(?:[IVXLC]+|\p{Lu}\p{Ll}?|[nyw]))\Z")
_DECORATION = (
    r"(?i:(?:drop(?:ped)?\W?)?cap(?:ital)?|initial|letter|lettrine|illustrat(?:ion|ed)|illuminated"
    r"|decorat(?:ed|ive)|orna(?:te|mental|mented)|large|fancy|the|an?(?= \w\w))"
)
_DECORATED_LETTER = regex.compile(
    rf"""\[?(?:{_DECORATION}\W+)*([“"‘'«„]?[\p{{L}}\d])(?:\W+{_DECORATION})*[\])]?"""
)


def labels(element: Any) -> set[str]:
    if not element.attrib:
        return set()
    return roles(element) | set(element.get("class", "").lower().split())


def is_page_number(element: Any, labels: set[str]) -> bool:
    if labels.isdisjoint(_PAGE):
        return False
    text = text_of(element, MAX_MARK_CHARS)
    stated = element.get("title") or element.get("aria-label") or ""
    if text == "I":  # more often the pronoun
        return stated.upper().split()[-1:] == ["I"]
    if text.isdecimal() and stated.isdecimal():
        return int(text) == int(stated[:MAX_MARK_CHARS])
    is_punctuation = any(mark in text for mark in ".,!?“”") and not any(map(str.isalnum, text))
    return (
        len(text) < MAX_MARK_CHARS / 2 and not is_punctuation and bool(_PAGE_NUMBER.fullmatch(text))
    )


def is_note_link(link: Any) -> bool:
    """A link to a place, whose text is a raised or bracketed number, or a star."""
    text = text_of(link, MAX_MARK_CHARS)
    if not ("#" in link.get("href", "") and _LINKED_MARK.fullmatch(text)):
        return False
    return not text.isalnum() or link.getparent().tag == "sup" or link.find(".//sup") is not None


def holds_only_a_mark(element: Any) -> bool:
    return bool(_MARK.fullmatch(text_of(element, MAX_MARK_CHARS)))


def is_raised_mark(element: Any, before: str) -> bool:
    """Whether a superscript is a letter or a sign that marks a note."""
    text = "" if len(element) else text_of(element, MAX_MARK_CHARS)
    is_ending = text.isalpha() and _TAKES_AN_ENDING.search(before[-MAX_MARK_CHARS:])
    return bool(_RAISED_MARK.fullmatch(text) and not is_ending)


def initial_of(image: Any) -> str | None:
    """The letter that a decorated initial shows."""
    letter = _DECORATED_LETTER.fullmatch(image.get("alt", "").strip()[:MAX_MARK_CHARS])
    return letter[1] if letter else None


def shows_numbers(ordered_list: Any) -> bool:
    return not re.search(r"list-style(?:-type)?: *none", ordered_list.get("style", ""))


def why_omitted(element: Any, labels: set[str], inherited: str | None) -> str | None:
    if "pg-boilerplate" in labels:
        return BOILERPLATE
    if labels & NOTE:
        return NOTES
    if element.tag == "pre" and element.find("code") is not None:
        return CODE
    kinds = roles(element) if labels else labels
    if kinds & _OPENINGS and inherited in (None, FRONT_MATTER):
        return None
    is_matter = element.tag == "nav" or "frontmatter" in kinds or kinds & MATTER
    return FRONT_MATTER if is_matter else inherited
