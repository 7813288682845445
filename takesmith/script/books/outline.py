"""Dividing a book's blocks into chapters."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from takesmith.script.books import headings
from takesmith.script.books.blocks import FRONT_MATTER, Block, Mark, words_in
from takesmith.script.books.headings import is_chapter
from takesmith.script.source import tidy

MAX_HEADING_CHARS = 100
MAX_SUBTITLE_WORDS = 8
LONG_CHAPTER_WORDS = 30_000  # over three hours; a longer one is divided at its subheadings


class Chapter(NamedTuple):
    title: str  # empty for what comes before the first one
    blocks: list[Block]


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
            block.text = tidy(block.text)  # its rows are no verse
    for block, following in pairwise(blocks):
        if block.mark and _is_only_a_number(block.mark.title) and _is_subtitle(following):
            following.kind = "heading"
            block.mark = Mark(block.mark.level, f"{block.mark.title} {following.text}")
    _omit_listed_headings(blocks)


def _heading_level(text: str, has_chapters: bool) -> int | None:
    if headings.is_part(text):
        return 1
    if is_chapter(text):
        return None if headings.lists_chapters(text) else 2
    if headings.is_numeral(text):
        return 3 if has_chapters else 2
    return 2 if headings.is_named_section(text) else None


def _is_only_a_number(title: str) -> bool:
    heading = headings.numbered(title)
    return bool(heading and heading.kind == "chapter" and not any(map(str.isalnum, heading.rest)))


def _is_subtitle(block: Block) -> bool:
    """A chapter's title may stand under its number."""
    is_title = (block.text[-1:].isalnum() and ". " not in block.text) or block.text.isupper()
    is_short = count_words([block]) <= MAX_SUBTITLE_WORDS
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
    is_group = is_alone or headings.is_part(title) or any(map(is_chapter, inner))
    return bool(is_group and not is_chapter(title)) or count_words(blocks) > LONG_CHAPTER_WORDS


def count_words(blocks: list[Block]) -> int:
    return sum(words_in(block.text) for block in blocks if not block.omitted)
