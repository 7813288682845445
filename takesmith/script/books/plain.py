"""Prose in a text file, whose paragraphs may be wrapped over several rows."""

import re
from collections.abc import Iterator
from itertools import pairwise

from takesmith.script.books import layout
from takesmith.script.books.blocks import NOTES, Block, Manuscript
from takesmith.script.books.matter import GUTENBERG_START
from takesmith.script.report import FilePlace
from takesmith.script.source import BookDetails, Source, tidy
from takesmith.script.tags import read_tags

SAMPLED_CHARS = 200_000
WIDTHS = range(40, 133)  # those that text is wrapped to
FULL_ROW = 0.6  # of the width
VERSE_ROW = 0.8  # of the width, at most

_SENTENCE_END = re.compile(r"""[.!?…:。！？][\s"'”’»)\]_*]*$""")
_PAGE_NUMBER = re.compile(r"(?i)\[(?:pg|page|p\.) ?[\divxlc]+\]|page \d+|[-–—] ?\d+ ?[-–—]")
_NOTE_OR_IMAGE = re.compile(r"\[(Illustration|Footnote|Sidenote)\b(?:[^\[\]]|\[[^\[\]]*+\])*+\]?")


def is_wrapped(text: str) -> bool:
    """Whether rows of much the same length keep stopping in the middle of a sentence.

    A list of lines fails this, whether it is punctuated or not.
    """
    sample = text[:SAMPLED_CHARS]
    rows = [row.strip() for row in sample.split("\n")]
    width = _width(rows)
    pairs = [(row, following) for row, following in pairwise(rows) if row and following]
    wraps = sum(
        len(row) > FULL_ROW * width and not _SENTENCE_END.search(row) and following[0].islower()
        for row, following in pairs
    )
    is_punctuated = len(re.findall(r"""[.!?]["'”’]?(?:\s|$)""", sample)) >= wraps / 10
    return width in WIDTHS and wraps >= max(2, len(pairs) / 3) and is_punctuated


def is_book(text: str) -> bool:
    return is_wrapped(text) or bool(GUTENBERG_START.search(text[:SAMPLED_CHARS]))


def read_prose(source: Source) -> Manuscript:
    blocks: list[Block] = []
    width, omissions = _width(source.text[:SAMPLED_CHARS].split("\n")), source.report.omissions
    with source.reading_as("a book"):
        paragraphs = list(_paragraphs(source, width))
    starts_page = False
    for place, rows in paragraphs:
        starts_page |= rows[0] == layout.PAGE_TURN
        is_verse = layout.looks_like_verse(rows, VERSE_ROW * width)
        text = read_tags("\n".join(rows), omissions)
        text = layout.unbroken(layout.with_page_turns(text, omissions))
        if text.startswith("[Footnote"):
            blocks.append(Block(place, "paragraph", tidy(text), omitted=NOTES))
        elif tidy(text := _without_insertions(text, source)):
            text = layout.stanza([*map(tidy, text.split("\n"))]) if is_verse else tidy(text)
            blocks.append(Block(place, "paragraph", text, starts_page=starts_page))
            starts_page = rows[-1] == layout.PAGE_TURN
    fields = dict(re.findall(r"(?m)^(Title|Author): *(.+)", source.text[:2000]))
    return Manuscript(blocks, BookDetails(fields.get("Title"), fields.get("Author")))


def _paragraphs(source: Source, width: int) -> Iterator[tuple[FilePlace, list[str]]]:
    """A paragraph ends at an empty row, or with a sentence that stops short of the margin."""
    wrapped = is_book(source.text)
    start, rows, indent = source.place(1), list[str](), 0
    for place, row in source.rows():
        last_indent, indent, row = indent, len(row) - len(row.lstrip()), row.strip()
        is_set_off = rows and (len(rows[-1]) < FULL_ROW * width or indent > last_indent)
        if rows and (not row or not wrapped or (is_set_off and _SENTENCE_END.search(rows[-1]))):
            source.budget.spend(source.budget.paragraphs)
            yield start, rows
            rows = []
        if _PAGE_NUMBER.fullmatch(row):
            source.report.omissions.add(layout.PAGE_NUMBERS)
            row = layout.PAGE_TURN
        if row:
            start = start if rows else place
            rows.append(row)
    if rows:
        yield start, rows


def _width(rows: list[str]) -> int:
    lengths = sorted(len(row.strip()) for row in rows if row.strip()) or [0]
    return lengths[len(lengths) * 9 // 10]


def _without_insertions(text: str, source: Source) -> str:
    for found in _NOTE_OR_IMAGE.finditer(text):
        source.report.omissions.add("images" if found[1] == "Illustration" else NOTES, found[0])
    return _NOTE_OR_IMAGE.sub("", text)
