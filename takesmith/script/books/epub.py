"""EPUB 2 and 3. The spine gives the order of reading, and the table of contents the chapters."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from takesmith.errors import InputError
from takesmith.script.archive import Archive, parse_xml
from takesmith.script.books import markup, roles
from takesmith.script.books.blocks import FRONT_MATTER, Block, Manuscript, Mark
from takesmith.script.books.headings import is_chapter
from takesmith.script.books.html import HtmlReader
from takesmith.script.budget import BOOK_BYTES
from takesmith.script.source import BookDetails, Source

CONTAINER = "META-INF/container.xml"
ENCRYPTION = "META-INF/encryption.xml"
MAX_TITLE_CHARS = 1000
ASIDES = "pages outside the reading order"


def read_epub(source: Source) -> Manuscript:
    with source.reading_as("an EPUB"):
        return _Epub(source).book()


class _Epub:
    """The book is an archive, or a folder, which is how Apple Books keeps one."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._archive = None if source.path.is_dir() else Archive(source)
        rootfile = self._xml(CONTAINER).findall(".//{*}rootfile")[0]
        self._path = markup.resolve("", rootfile.get("full-path", ""))
        self._package = self._xml(self._path)
        items = self._package.iterfind("{*}manifest/{*}item")
        self._items = {item.get("id"): item for item in items}

    def book(self) -> Manuscript:
        entries, matter = self._navigation()
        blocks = list(self._spine_blocks(matter))
        _mark_chapters(blocks, entries)
        title, language = (next(self._metadata(name), None) for name in ("title", "language"))
        author = ", ".join(self._metadata("creator")) or None
        return Manuscript(blocks, BookDetails(title, author, self._cover()), language)

    def _spine_blocks(self, matter: set[str]) -> Iterator[Block]:
        references = self._package.iterfind("{*}spine/{*}itemref")
        spine = {self._href(self._items[ref.get("idref")]): ref for ref in references}
        if spine.keys() & self._encrypted():
            raise self._source.refusal(
                "is locked with DRM, so its text cannot be read; "
                "get it as an EPUB without DRM, or as a DOCX manuscript"
            )
        pages = {}  # all are counted before any is read
        for name, reference in spine.items():
            if "html" in self._items[reference.get("idref")].get("media-type", "html"):
                pages[name] = self._page(name)
            else:
                self._source.report.omissions.add("images")
        reader = HtmlReader(self._source, is_manuscript=False)
        for name, page in pages.items():
            blocks, reference = reader.read(markup.parse(page), name), spine[name]
            # A file that opens with the title page may go on to hold the whole book.
            is_matter = name in matter and sum(block.kind == "heading" for block in blocks) <= 2
            reason = (
                FRONT_MATTER if is_matter else ASIDES if reference.get("linear") == "no" else None
            )
            for block in blocks:
                block.omitted = block.omitted or reason
            yield from blocks

    def _navigation(self) -> tuple[list[tuple[str, Mark]], set[str]]:
        """The entries of the contents with their anchors, and the files of front or back matter."""
        guide = self._package.iterfind("{*}guide/{*}reference")
        matter = {self._href(item) for item in guide if item.get("type") in roles.MATTER}
        entries: list[tuple[str, Mark]] = []
        if name := self._find("properties", "nav"):
            for nav in markup.parse(self._page(name)).iter("nav"):
                if "toc" in markup.roles(nav):
                    entries += _nav_entries(nav, name)
                links = (link for link in nav.iter("a") if markup.roles(link) & roles.MATTER)
                matter.update(markup.resolve(name, link.get("href", "")) for link in links)
        if not entries and (name := self._find("media-type", "application/x-dtbncx+xml")):
            entries += _ncx_entries(self._xml(name).findall("{*}navMap/{*}navPoint"), name, 1)
        return entries, matter

    def _cover(self) -> bytes | None:
        meta = self._package.find(".//{*}meta[@name='cover']")
        named = "" if meta is None else meta.get("content", "")
        name = self._find("properties", "cover-image") or self._find("id", named)
        return self._read(name) if name else None

    def _encrypted(self) -> set[str]:
        """Books without DRM list their fonts here too."""
        if not self._has(ENCRYPTION):
            return set()
        references = self._xml(ENCRYPTION).iterfind(".//{*}CipherReference")
        return {markup.resolve("", reference.get("URI", "")) for reference in references}

    def _metadata(self, name: str) -> Iterator[str]:
        return filter(
            None, map(markup.text_of, self._package.iterfind(f"{{*}}metadata//{{*}}{name}"))
        )

    def _find(self, attribute: str, value: str) -> str | None:
        """The first file of the manifest that has this value, and is really there."""
        items = (item for item in self._items.values() if value in item.get(attribute, "").split())
        return next(filter(self._has, map(self._href, items)), None)

    def _href(self, item: Any) -> str:
        return markup.resolve(self._path, item.get("href", ""))

    def _page(self, name: str) -> bytes:
        from bs4.dammit import UnicodeDammit

        decoded = UnicodeDammit(self._document(name), user_encodings=["utf-8"], is_html=True)
        return markup.measured(decoded.unicode_markup or "", self._source.budget)

    def _xml(self, name: str) -> Any:
        return parse_xml([self._document(name)], self._source.budget)[0]

    def _document(self, name: str) -> bytes:
        if not self._has(name):
            raise InputError(f"{name} is missing from it")
        file = self._source.path / name
        size = self._archive.sizes[name] if self._archive else file.stat().st_size
        self._source.budget.spend(BOOK_BYTES, size)
        return self._read(name)

    def _has(self, name: str) -> bool:
        if self._archive:
            return name in self._archive.sizes
        folder = self._source.path.resolve()
        return (folder / name).is_file() and (folder / name).resolve().is_relative_to(folder)

    def _read(self, name: str) -> bytes:
        return self._archive.read(name) if self._archive else Source(self._source.path / name).data


def _nav_entries(nav: Any, document: str) -> Iterator[tuple[str, Mark]]:
    """An entry that is only a label starts where its first link does."""
    for item in nav.iter("li"):
        if len(item) and (link := item.find(".//a[@href]")) is not None:
            level = sum(1 for _ in item.iterancestors("li")) + 1
            yield (
                markup.resolve(document, link.get("href")),
                Mark(level, markup.text_of(item[0], MAX_TITLE_CHARS)),
            )


def _ncx_entries(points: list[Any], document: str, level: int) -> Iterator[tuple[str, Mark]]:
    for point in points:
        title = " ".join(map(markup.text_of, point.findall("{*}navLabel")[:1]))
        for content in point.findall("{*}content"):
            yield markup.resolve(document, content.get("src", "")), Mark(level, title)
        yield from _ncx_entries(point.findall("{*}navPoint"), document, level + 1)


def _mark_chapters(blocks: list[Block], entries: list[tuple[str, Mark]]) -> None:
    """Contents with only one entry say nothing, so the headings keep their marks then."""
    by_anchor = {anchor: index for index, block in enumerate(blocks) for anchor in block.anchors}
    places = ((by_anchor.get(a, by_anchor.get(a.partition("#")[0])), mark) for a, mark in entries)
    marks: dict[int, Mark] = {}
    for index, mark in _without_groups([(at, mark) for at, mark in places if at is not None]):
        marks.setdefault(index, Mark(mark.level, mark.title or blocks[index].text or "Untitled"))
    if len(marks) > 1:
        for index, block in enumerate(blocks):
            block.mark = marks.get(index)


def _without_groups(entries: list[tuple[int, Mark]]) -> Iterator[tuple[int, Mark]]:
    """An entry that starts where its first child does only groups them, so they take its level."""
    groups: list[int] = []  # the levels of those that the entry lies in
    for (index, mark), (next_index, following) in pairwise([*entries, (-1, Mark(0, ""))]):
        groups = [level for level in groups if level < mark.level]
        if index == next_index and following.level > mark.level and not is_chapter(mark.title):
            groups.append(mark.level)
        else:
            yield index, Mark(mark.level - len(groups), mark.title)
