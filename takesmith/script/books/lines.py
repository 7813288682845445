"""From a book's blocks to its lines: one for each heading and paragraph, in chapters."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from textwrap import wrap

from takesmith.engine.line import MAX_CHAPTER_CHARS, Break
from takesmith.engine.text.alphabets import primary_language
from takesmith.script.books import matter, outline
from takesmith.script.books.blocks import Block, Manuscript
from takesmith.script.books.outline import Chapter
from takesmith.script.source import Row, Source, tidy

MAX_PARAGRAPH_CHARS = 5000  # a longer one is several lines, so that a retake stays affordable
MAX_OPENING_WORDS = 50  # such as the title and the author
EARLY_SECTIONS = 4  # a copyright page is among the first

_SENTENCES = re.compile(
    rf"(?s).{{1,{MAX_PARAGRAPH_CHARS}}}(?:$|(?<=[.!?。！？])[\"”’]?(?: |(?=[^\0-\x7f])))"
)


def book_rows(book: Manuscript, source: Source) -> Iterator[Row]:
    """An id is the number of the chapter and of the paragraph, as in `012-0034`."""
    source.book = book.details
    # Many tools write "en" or "und" whatever the language, so only other codes are believed.
    language = primary_language(book.language or "en")
    is_believed = len(language) == 2 and language != "en" and not source.language
    stated = {"language": language} if is_believed else {}
    for number, chapter in enumerate(_chapters(book, source), 1):
        for position, (block, text, before) in enumerate(_paragraphs(chapter.blocks), 1):
            fields = {"id": f"{number:03}-{position:04}", "text": text, "chapter": chapter.title}
            yield Row(block.place, fields | stated | {"break_before": before})


def _chapters(book: Manuscript, source: Source) -> Iterator[Chapter]:
    """Their titles are all different.

    A heading with nothing under it opens the next chapter, and so do a few words before the first.
    """
    seen: Counter[str] = Counter()
    waiting: list[Block] = []
    chapters = [c for c in outline.divide(_readable_blocks(book, source)) if _has_words(c.blocks)]
    for chapter in chapters:
        waiting += (block for block in chapter.blocks if not block.omitted)
        body = [block for block in chapter.blocks if block.kind == "paragraph"]
        is_opening = not chapter.title and outline.count_words(body) < MAX_OPENING_WORDS
        if chapter is chapters[-1] or (_has_words(body) and not is_opening):
            title = chapter.title or book.details.title or source.path.stem
            title = tidy(title)[: MAX_CHAPTER_CHARS - 10]
            seen[title] += 1
            yield Chapter(title if seen[title] == 1 else f"{title} ({seen[title]})", waiting)
            waiting = []


def _readable_blocks(book: Manuscript, source: Source) -> list[Block]:
    blocks = list(matter.without_page_numbers(book.blocks, source.report.omissions))
    matter.omit_boilerplate(blocks)
    outline.find_headings(blocks)
    for index, section in enumerate(outline.sections(blocks)):
        matter.omit_matter(section, index < EARLY_SECTIONS and len(section) < len(blocks))
        _report_or_keep(section, source)
    return blocks


def _report_or_keep(section: list[Block], source: Source) -> None:
    """`--keep` names a kind of omission, or words from the start of one."""
    for kind, group in groupby(section, attrgetter("omitted")):
        blocks = [block for block in group if block.text]
        if not (kind and blocks):
            continue
        title = blocks[0].mark.title if blocks[0].mark else blocks[0].text
        if source.keeps(f"{kind}: {title}"):
            for block in blocks:
                block.omitted = None
        else:
            source.report.omissions.add(kind, title)


def _paragraphs(blocks: list[Block]) -> Iterator[tuple[Block, str, Break]]:
    """A rule, or a paragraph with no words such as `* * *`, is a break between scenes."""
    before: Break = "scene"
    for block in blocks:
        if not _has_words([block]):
            before = "heading" if before == "heading" else "scene"
            continue
        if block.kind == "heading" and before != "heading":
            before = "scene"
        for text in _pieces(block.text):
            yield block, text, before
            before = "heading" if block.kind == "heading" else "paragraph"


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        found = _SENTENCES.match(text, start)
        piece = (
            found[0]
            if found
            else wrap(text[start : start + 2 * MAX_PARAGRAPH_CHARS], MAX_PARAGRAPH_CHARS)[0]
        )
        yield piece
        start += len(piece)


def _has_words(blocks: list[Block]) -> bool:
    return any(not block.omitted and any(map(str.isalnum, block.text)) for block in blocks)
