"""Books and manuscripts. Each format is read into blocks, which `lines` turns into lines."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from takesmith.script.books import docx, epub, html, layout, markdown, plain
from takesmith.script.books.blocks import Block, Manuscript, Mark
from takesmith.script.books.lines import book_rows
from takesmith.script.books.outline import find_headings
from takesmith.script.budget import Limit
from takesmith.script.source import MAX_BYTES, BookDetails, Row, Source

FORMATS = {
    "epub": (epub.read_epub, (".epub",)),
    "docx": (docx.read_docx, (".docx", ".docm")),
    "markdown": (markdown.read_markdown, (".md", ".markdown")),
    "html": (html.read_html, (".html", ".htm", ".xhtml")),
    "prose": (plain.read_prose, (".txt", ".text")),
}
_BY_SUFFIX = {suffix: read for read, suffixes in FORMATS.values() for suffix in suffixes}
FOLDER_BYTES = Limit(MAX_BYTES, "bytes")
_COVERS = ("cover.jpg", "cover.jpeg", "cover.png")


def reader(read: Callable[[Source], Manuscript]) -> Callable[[Source], Iterator[Row]]:
    def rows(source: Source) -> Iterator[Row]:
        book = read(source)
        book.blocks = layout.mended(book.blocks)
        for row in book_rows(book, source):
            # The pauses go in last, so that a long poem is never cut in the middle of one.
            row.fields["text"] = row.fields["text"].strip().replace("\n", layout.VERSE_PAUSE)
            yield row

    return rows


def read_folder(source: Source) -> Manuscript:
    """An unpacked EPUB, or a file for each chapter, in the order of their names."""
    if (source.path / epub.CONTAINER).is_file():
        return epub.read_epub(source)
    blocks: list[Block] = []
    cover = None
    for path in sorted(source.path.iterdir(), key=_natural_order):
        file = replace(source, path=path)
        if path.name.lower() in _COVERS:
            cover = file.data
        elif path.name.startswith((".", "~$")):  # the second is Word's lock on an open file
            continue
        elif path.suffix.lower() in _BY_SUFFIX and path.is_file() and path.stat().st_size:
            with source.reading_as("a book"):
                source.budget.spend(FOLDER_BYTES, path.stat().st_size)
            blocks += _as_chapter(_BY_SUFFIX[path.suffix.lower()](file), path)
        else:
            source.report.omissions.add("files that are no chapters", path.name)
    return Manuscript(blocks, BookDetails(source.path.resolve().name, cover=cover))


def _as_chapter(book: Manuscript, path: Path) -> list[Block]:
    """The file's first heading names the chapter, or else its own title or name does."""
    book.blocks = layout.mended(book.blocks)
    find_headings(book.blocks)
    if book.blocks:
        first = book.blocks[0]
        name = re.sub(r"^\d+[ ._-]+(?=\D)", "", path.stem).replace("_", " ")
        first.mark = Mark(0, first.mark.title if first.mark else book.details.title or name)
    return book.blocks


def _natural_order(path: Path) -> list[str]:
    """`2.md` comes before `10.md`."""
    return [
        part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", path.stem.lower())
    ]
