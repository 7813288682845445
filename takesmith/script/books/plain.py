"""Prose in a text file, whose paragraphs may be wrapped over several rows."""

import re
from collections.abc import Iterator
from itertools import pairwise

from takesmith.engine.text.english import dictionary
from takesmith.engine.text.rich_text import without_tags
from takesmith.script.books.blocks import NOTES, Block, Manuscript
from takesmith.script.books.matter import GUTENBERG_START
from takesmith.script.report import FilePlace
from takesmith.script.source import BookDetails, Source, tidy

SAMPLED_CHARS = 200_000
WIDTHS = range(40, 133)  # those that text is wrapped to
FULL_ROW = 0.6  # of the width

_SENTENCE_END = re.compile(r"""[.!?…:。！？][\s"'”’»)\]_*]*$""")
_PAGE_NUMBER = re.compile(r"(?i)\[(?:pg|page|p\.) ?[\divxlc]+\]|^(?:page \d+|[-–—] ?\d+ ?[-–—])$")
_NOTE_OR_IMAGE = re.compile(r"\[(Illustration|Footnote|Sidenote)\b(?:[^\[\]]|\[[^\[\]]*+\])*+\]?")
_BROKEN_WORD = re.compile(r"(?<![^\W\d_])([^\W\d_]++)[-\xad]\n([^\W\d_]++)")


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
    for place, rows in _paragraphs(source):
        text = tidy(without_tags(_BROKEN_WORD.sub(_rejoin, "\n".join(rows))))
        if text.startswith("[Footnote"):
            blocks.append(Block(place, "paragraph", text, omitted=NOTES))
        elif text := _without_insertions(text, source):
            blocks.append(Block(place, "paragraph", text))
    fields = dict(re.findall(r"(?m)^(Title|Author): *(.+)", source.text[:2000]))
    return Manuscript(blocks, BookDetails(fields.get("Title"), fields.get("Author")))


def _paragraphs(source: Source) -> Iterator[tuple[FilePlace, list[str]]]:
    """A paragraph ends at an empty row, or with a sentence that stops short of the margin."""
    wrapped = is_book(source.text)
    width = _width(source.text[:SAMPLED_CHARS].split("\n"))
    start, rows, indent = source.place(1), list[str](), 0
    for place, row in source.rows():
        last_indent, indent, row = indent, len(row) - len(row.lstrip()), row.strip()
        is_set_off = rows and (len(rows[-1]) < FULL_ROW * width or indent > last_indent)
        if rows and (not row or not wrapped or (is_set_off and _SENTENCE_END.search(rows[-1]))):
            yield start, rows
            rows = []
        if _PAGE_NUMBER.fullmatch(row):
            source.report.omissions.add("page and line numbers")
        elif row:
            start = start if rows else place
            rows.append(row)
    if rows:
        yield start, rows


def _width(rows: list[str]) -> int:
    lengths = sorted(len(row.strip()) for row in rows if row.strip()) or [0]
    return lengths[len(lengths) * 9 // 10]


def _rejoin(broken: re.Match[str]) -> str:
    """The hyphen goes from "sen-sible", and stays in "well-known"."""
    first, second = broken.groups()
    are_words = dictionary.is_word(first) and dictionary.is_word(second)
    is_compound = second[0].isupper() or (are_words and not dictionary.frequency(first + second))
    return f"{first}-{second}" if is_compound else first + second


def _without_insertions(text: str, source: Source) -> str:
    for found in _NOTE_OR_IMAGE.finditer(text):
        source.report.omissions.add("images" if found[1] == "Illustration" else NOTES, found[0])
    for _ in _PAGE_NUMBER.finditer(text):
        source.report.omissions.add("page and line numbers")
    return tidy(_PAGE_NUMBER.sub("", _NOTE_OR_IMAGE.sub("", text)))
