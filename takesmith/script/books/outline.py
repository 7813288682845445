"""Dividing a book's blocks into chapters."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from takesmith.script.books.blocks import FRONT_MATTER, Block, Mark

MAX_HEADING_CHARS = 100
MAX_SUBTITLE_WORDS = 8
LONG_CHAPTER_WORDS = 30_000  # over three hours; a longer one is divided at its subheadings

_NUMBER = (
    r"(?:\d+|[IVXLC]+|(?:the )?(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[ -]\w+)?"
    r"|first|second|third|\w+th|last))"
)
_THEN_TITLE = r"(?:\W*$|\s*[.:—–-]|\s+(?-i:[A-Z“\"]))"
_PART = re.compile(rf"(?i)(?:part|book|volume|section|teil|partie|parte) {_NUMBER}{_THEN_TITLE}")
_CHAPTER = re.compile(
    rf"(?i)(?:chapter|letter|canto|stave|chapitre|kapitel|cap[ií]tulo|capitolo) "
    rf"{_NUMBER}{_THEN_TITLE}"
)
_NUMERAL = re.compile(r"(?:[IVXLC]+|\d{1,3})\.?")
_NAMED_SECTION = re.compile(
    r"(?i)(?:prologue|epilogue|preface|foreword|afterword|introduction"
    r"|(?:table of )?contents|footnotes)[.:]?"
)


class Chapter(NamedTuple):
    title: str  # empty for what comes before the first one
    blocks: list[Block]


def is_chapter(title: str) -> bool:
    """Whether it starts with "Chapter 2" or the like."""
    return bool(_CHAPTER.match(title))


def find_headings(blocks: list[Block]) -> None:
    """In a book with no markup for them, take "Chapter 2" and the like as headings."""
    if sum(bool(block.mark) for block in blocks) > 1:
        return
    short = [b for b in blocks if not b.omitted and len(b.text) <= MAX_HEADING_CHARS]
    has_chapters = any(is_chapter(block.text) for block in short)
    for block in short:
        title = block.text.strip("_*")
        if level := _heading_level(title, has_chapters):
            block.kind, block.mark = "heading", block.mark or Mark(level, title)
    for block, following in pairwise(blocks):
        if block.mark and _CHAPTER.fullmatch(block.mark.title) and _is_subtitle(following):
            following.kind = "heading"
            block.mark = Mark(block.mark.level, f"{block.mark.title} {following.text}")
    _omit_listed_headings(blocks)


def _heading_level(text: str, has_chapters: bool) -> int | None:
    if _PART.match(text):
        return 1
    if chapter := _CHAPTER.match(text):
        return None if _CHAPTER.search(text, chapter.end()) else 2  # two of them make a list
    if _NUMERAL.fullmatch(text):
        return 3 if has_chapters else 2
    return 2 if _NAMED_SECTION.fullmatch(text) else None


def _is_subtitle(block: Block) -> bool:
    """A chapter's title may stand under its number."""
    is_title = (block.text[-1:].isalnum() and ". " not in block.text) or block.text.isupper()
    is_short = block.text.count(" ") < MAX_SUBTITLE_WORDS
    return is_title and is_short and not (block.mark or block.omitted)


def _omit_listed_headings(blocks: list[Block]) -> None:
    """A run of headings with nothing between them, which all come again, is the contents."""
    to_come = Counter(_label(block) for block in filter(_is_like_a_heading, blocks))
    for is_heading, group in groupby(blocks, _is_like_a_heading):
        listed = []
        for block in group if is_heading else ():
            to_come[_label(block)] -= 1
            listed += [block] * (to_come[_label(block)] > 0)
        for block in listed if len(listed) > 2 else ():
            block.omitted, block.mark = FRONT_MATTER, None


def _is_like_a_heading(block: Block) -> bool:
    """Several rows of the contents may have been joined into one paragraph."""
    return block.kind == "heading" or is_chapter(block.text)


def _label(block: Block) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", block.text.lower())[:2])


def sections(blocks: list[Block], level: int = 100) -> list[list[Block]]:
    """The blocks, cut before every mark of this level or a more important one."""
    found: list[list[Block]] = []
    for block in blocks:
        if not found or (block.mark and block.mark.level <= level):
            found.append([])
        found[-1].append(block)
    return found


def divide(blocks: list[Block], title: str = "") -> Iterator[Chapter]:
    """Cut at the most important marks, and again within each piece that holds chapters."""
    levels = [block.mark.level for block in blocks[bool(title) :] if block.mark]
    if not levels:
        yield Chapter(title, blocks)
        return
    pieces = sections(blocks, min(levels))
    is_alone = sum(bool(piece[0].mark and count_words(piece)) for piece in pieces) == 1
    for piece in pieces:
        name = piece[0].mark.title if piece[0].mark else title
        if len(piece) == len(blocks) and title:
            yield Chapter(name, piece)
        elif not name or _holds_chapters(name, piece, is_alone):
            yield from divide(piece, name)
        else:
            yield Chapter(name, piece)


def _holds_chapters(title: str, blocks: list[Block], is_alone: bool) -> bool:
    """Whether it is the book's own title, a part, or too long for one file."""
    inner = (block.mark.title for block in blocks[1:] if block.mark)
    is_group = is_alone or _PART.match(title) or any(map(is_chapter, inner))
    return bool(is_group and not is_chapter(title)) or count_words(blocks) > LONG_CHAPTER_WORDS


def count_words(blocks: list[Block]) -> int:
    return sum(block.text.count(" ") + 1 for block in blocks if not block.omitted)
