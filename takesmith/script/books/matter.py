"""Recognising what is no part of the story, where the file's markup does not say."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from takesmith.script.books.blocks import BOILERPLATE, FRONT_MATTER, NOTES, Block, words_in
from takesmith.script.books.headings import is_contents
from takesmith.script.books.layout import PAGE_NUMBERS
from takesmith.script.omissions import Omissions

MAX_NOTICE_WORDS = 400  # a longer section is no copyright page, whatever it mentions
PROSE_CHARS = 150

GUTENBERG_START = re.compile(r"\*\*\* ?START OF (?:THE|THIS) PROJECT GUTENBERG", re.IGNORECASE)
_GUTENBERG_END = re.compile(r"\W*END OF (?:THE |THIS )?PROJECT GUTENBERG", re.IGNORECASE)
_CREDIT = re.compile(r"(?:Produced|Transcribed|E-?text prepared) (?:by|from) ", re.IGNORECASE)
_ILLUSTRATIONS = re.compile(r"(?i)(?:list of )?illustrations\W*")
_MATTER = re.compile(
    r"(?i)(?:cover|(?:half[ -]?)?title page|copyright(?: page| notice)?|imprint|colophon|index"
    r"|(?:also|other books) by .*|(?:original )?transcriber.?s notes?)\W*"
)
_NOTES = re.compile(r"(?i)(?:foot|end)notes\W*")
_NOTE_START = re.compile(r"\\?[\[*†‡\d]")
_NOTICE = re.compile(r"(?i)all rights reserved|copyright (?:©|\(c\))|© ?\d{4}")
_BARE_NUMBER = re.compile(r"\d{1,4}")


def omit_boilerplate(blocks: list[Block]) -> None:
    start = next((at for at, b in enumerate(blocks) if GUTENBERG_START.search(b.text)), -1) + 1
    if start and start < len(blocks) and _CREDIT.match(blocks[start].text):
        start += 1
    ends = (at for at, block in enumerate(blocks) if _GUTENBERG_END.match(block.text))
    for block in blocks[:start] + blocks[next(ends, len(blocks)) :]:
        block.omitted, block.mark = BOILERPLATE, None


def omit_matter(section: list[Block], is_early: bool) -> None:
    """A section runs from one mark to the next. Only an early one can be a copyright page.

    A real chapter may be called "Cover" or "Footnotes", so the text must bear the title out.
    """
    title = section[0].mark.title if section[0].mark else ""
    texts = [block.text for block in section if block.kind == "paragraph"]
    is_short = sum(map(words_in, texts)) < MAX_NOTICE_WORDS
    is_list = sum(map(_is_prose, texts)) < len(texts) / 10
    is_notice = is_early and is_short and any(map(_NOTICE.search, texts))
    if is_contents(title) or _ILLUSTRATIONS.fullmatch(title):
        # The story may follow the list with no heading of its own.
        _omit(takewhile(lambda block: not _is_prose(block.text), section), FRONT_MATTER)
    elif _NOTES.fullmatch(title) and any(map(_NOTE_START.match, texts)):
        _omit(section, NOTES)
    elif is_notice or (_MATTER.fullmatch(title) and (is_short or is_list)):
        _omit(section, FRONT_MATTER)


def _omit(blocks: Iterable[Block], reason: str) -> None:
    for block in blocks:
        block.omitted = block.omitted or reason


def _is_prose(text: str) -> bool:
    """German has more capitals than English, and Chinese and Japanese have no small letters."""
    words = text.split()
    share = 0.5 if text.rstrip("\"'“”«»").endswith((".", "!", "?")) else 0.7
    is_small = len(text) > PROSE_CHARS and sum(map(str.islower, words)) > share * len(words)
    return is_small or "。" in text


def without_page_numbers(blocks: list[Block], omissions: Omissions) -> Iterator[Block]:
    """Numbers that stand alone count pages if one of them interrupts a sentence.

    Otherwise they number the sections, and stay.
    """
    numbers = {
        at
        for at, b in enumerate(blocks)
        if b.kind == "paragraph" and _BARE_NUMBER.fullmatch(b.text)
    }
    broken = {
        at + 1 for at in numbers if 0 < at < len(blocks) - 1 and blocks[at + 1].text[:1].islower()
    }
    for at, block in enumerate(blocks):
        if broken and at in numbers:
            omissions.add(PAGE_NUMBERS)
        elif at + 2 in broken:
            blocks[at + 2].text = f"{block.text} {blocks[at + 2].text}"
            blocks[at + 2].mark, blocks[at + 2].place = block.mark, block.place
        else:
            yield block
