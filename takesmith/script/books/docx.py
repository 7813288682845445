"""Word documents, by way of HTML.

Tracked changes count as accepted. Comments, page headers and footers are never read.
"""

import re
from collections.abc import Iterator
from typing import Any

from takesmith.errors import InputError
from takesmith.script.archive import Archive, parse_xml
from takesmith.script.books import markup
from takesmith.script.books.blocks import Manuscript
from takesmith.script.books.html import HtmlReader
from takesmith.script.books.outline import MAX_HEADING_CHARS
from takesmith.script.books.word_styles import Numbering, Styles, attribute, is_on
from takesmith.script.books.word_symbols import symbol
from takesmith.script.budget import BOOK_BYTES, Budget
from takesmith.script.source import BookDetails, Source, tidy

_RELATED_PARTS = ("styles", "numbering", "footnotes", "endnotes")
_HEADING = re.compile(r"heading ?([1-6])?")
_CONTENTS = re.compile(r"(?:toc|contents) ")
_CHARACTERS = {"tab": " ", "ptab": " ", "noBreakHyphen": "-"}
_CONTAINERS = {"tbl": "table", "tr": "tr"}
_UNSPOKEN = dict.fromkeys(("blip", "imagedata", "chart", "relIds", "sym"), "img") | {
    "oMath": "math",
    "altChunk": "iframe",
}
_REMOVED = ("del", "moveFrom")
_UNREAD = (*_REMOVED, "pPr", "rPr", "sdtPr", "sectPr")


def read_docx(source: Source) -> Manuscript:
    with source.reading_as("a Word document"):
        parts = _parts(Archive(source), source.budget)
        page = _Page(parts, source.budget).root
        blocks = HtmlReader(source, is_manuscript=True).read(page)
    title, author = (
        tidy(parts["core"].findtext(f"{{*}}{name}") or "") for name in ("title", "creator")
    )
    title = tidy(page.xpath("string(//h1[@class='title'])")) or title
    return Manuscript(blocks, BookDetails(title or None, author or None))


def _parts(archive: Archive, budget: Budget) -> dict[str, Any]:
    """The root of each part that is read. One that the file lacks is empty."""

    def parse(*names: str) -> list[Any]:
        budget.spend(BOOK_BYTES, sum(archive.sizes.get(name, 0) for name in names))
        return parse_xml(
            (archive.read(n) if n in archive.sizes else b"<a/>" for n in names), budget
        )

    def related(part: str) -> dict[str, str]:
        folder, _, name = part.rpartition("/")
        (links,) = parse(f"{folder}/_rels/{name}.rels".lstrip("/"))
        found = {
            link.get("Type", "").rpartition("/")[2]: markup.resolve(part, link.get("Target", ""))
            for link in links
        }
        return {kind: target for kind, target in found.items() if target in archive.sizes}

    main = related("").get("officeDocument", "word/document.xml")
    given = related(main)
    names = {kind: given.get(kind, f"word/{kind}.xml") for kind in _RELATED_PARTS}
    names |= {"document": main, "core": "docProps/core.xml"}
    parts = dict(zip(names, parse(*names.values()), strict=True))
    if main not in archive.sizes:
        raise InputError(f"{main} is missing from it")
    return parts


class _Page:
    """The document as a tree of HTML. Each note comes once, however often it is referred to."""

    def __init__(self, parts: dict[str, Any], budget: Budget) -> None:
        from lxml.etree import Element, SubElement, strip_tags

        self._add, self.root = SubElement, Element("body")
        self._styles = Styles(parts["styles"])
        self._numbering = Numbering(parts["numbering"], self._styles, budget)
        self._notes: set[str] = set()
        self._row = 0  # messages count paragraphs
        self._unfinished: Any = None  # a paragraph that the next one goes on with
        budget.spend(budget.paragraphs, sum(map(_count_paragraphs, parts.values())))
        self._convert(parts["document"], self.root)
        for note in (*parts["footnotes"], *parts["endnotes"]):
            if (anchor := _note_anchor(note)) in self._notes:
                self._convert(
                    note, self._add(self.root, "div", {"class": "footnote", "id": anchor})
                )
        strip_tags(self.root, "text")

    def _convert(self, element: Any, into: Any) -> None:
        for child in element:
            name = _name(child)
            if name == "p":
                self._paragraph(child, into)
            elif name == "r":
                self._convert(child, self._formatted(child.find("{*}rPr"), into))
            elif name in _UNREAD or (name == "tr" and child.find("{*}trPr/{*}del") is not None):
                continue
            elif name in _CONTAINERS:
                self._convert(child, self._add(into, _CONTAINERS[name]))
            elif name == "AlternateContent":  # the same content in several forms
                self._convert(child[-1:], into)
            elif name == "ruby":
                self._convert(child.iterfind("{*}rubyBase"), ruby := self._add(into, "ruby"))
                self._convert(child.iterfind("{*}rt"), self._add(ruby, "rt"))
            elif name == "tc":
                self._cell(child, self._add(into, "td"))
            elif name == "hyperlink" and (anchor := attribute(child, "anchor")):
                self._convert(child, self._add(into, "a", href=f"#{anchor}"))
            elif not self._add_content(name, child, into):
                self._convert(child, into)

    def _add_content(self, name: str, element: Any, into: Any) -> bool:
        """Says if the element was content itself, and not only a wrapper of some."""
        if name == "t" or name in _CHARACTERS:
            self._add(into, "text").text = _CHARACTERS.get(name, element.text)
        elif name == "sym" and (
            character := symbol(attribute(element, "font"), attribute(element, "char"))
        ):
            self._add(into, "text").text = character
        elif name in ("br", "cr"):
            self._add(into, "span" if attribute(element, "type") == "page" else "br").text = " "
        elif name in ("footnoteReference", "endnoteReference"):
            self._notes.add(anchor := _note_anchor(element))
            self._add(into, "a", role="noteref", href=f"#{anchor}")
        elif name == "bookmarkStart":
            self._add(into, "span", id=attribute(element, "name") or "")
        elif name in _UNSPOKEN:
            self._add(into, _UNSPOKEN[name])
        elif name == "txbxContent":  # it is read after the paragraph that it floats beside
            around = next(into.iterancestors("td", "div"), self.root)
            self._convert(element, self._add(around, "div"))
        else:
            return False
        return True

    def _cell(self, element: Any, cell: Any) -> None:
        """Word puts every cell's text in a paragraph, but a row of such cells is read as one."""
        self._convert(element, cell)
        if [child.tag for child in cell] == ["p"]:
            cell[0].tag = "span"

    def _paragraph(self, element: Any, into: Any) -> None:
        self._row += 1
        properties = self._styles.properties(element)
        block = self._unfinished if self._unfinished is not None else self._add(into, "p")
        self._unfinished = None
        block.set("data-takesmith-row", str(self._row))
        self._convert(element, block)
        # Word keeps a drop cap in a paragraph of its own, and a deleted mark ends no paragraph.
        if properties.get("drop cap") in ("drop", "margin") or _has_lost_its_mark(element):
            self._unfinished = block if _text_follows(element) else None
            return
        style = self._styles.name(properties.get("style", ""))
        text = markup.text_of(block, 2 * MAX_HEADING_CHARS)
        is_short = len(text) <= MAX_HEADING_CHARS
        block.tag = _tag(style, properties.get("outline") if is_short else None)
        block.set("class", "title" if style == "title" else "")
        number = self._numbering.next(properties)
        if number and (text or block.tag != "p" or any(map(str.isalpha, number))):
            block.text = f"{number}{'.' * bool(text and number[-1].isalnum())} "

    def _formatted(self, properties: Any, into: Any) -> Any:
        if properties is not None:
            for tag, attributes in _formats(properties):
                into = (
                    self._add(into, tag, attributes)
                    if not _is_last(tag, into)
                    else next(reversed(into))
                )
        return into


def _has_lost_its_mark(paragraph: Any) -> bool:
    return any(_name(mark) in _REMOVED for mark in paragraph.iterfind("{*}pPr/{*}rPr/*"))


def _text_follows(paragraph: Any) -> bool:
    """A paragraph cannot go on into a table, or out of its cell, note or text box."""
    following = next(paragraph.itersiblings("{*}p", "{*}sdt", "{*}tbl"), None)
    return following is not None and _name(following) != "tbl"


def _is_last(tag: str, parent: Any) -> bool:
    """Word cuts a text into runs anywhere, so one with the format of the last goes on with it."""
    last = next(reversed(parent), None)
    return last is not None and last.tag == tag != "span"


def _formats(properties: Any) -> Iterator[tuple[str, dict[str, str]]]:
    given = {_name(child): child for child in properties}
    if is_on(given.get("vanish")):
        yield "span", {"hidden": ""}
    if is_on(given.get("strike")) or is_on(given.get("dstrike")):
        yield "del", {}
    if is_on(given.get("i")):
        yield "em", {}
    if attribute(given.get("vertAlign"), "val") == "superscript":
        yield "sup", {}


def _tag(style: str, outline_level: str | None) -> str:
    if heading := _HEADING.fullmatch(style):
        return f"h{heading[1] or 1}"
    if _CONTENTS.match(style):
        return "nav"
    if outline_level in tuple("012345"):  # an author's own style for headings
        return f"h{int(outline_level or 0) + 1}"
    return "h1" if style == "title" else "p"


def _count_paragraphs(part: Any) -> int:
    return sum(len(paragraph) > 0 for paragraph in part.iter("{*}p"))


def _note_anchor(element: Any) -> str:
    return f"{_name(element).removesuffix('Reference')}-{attribute(element, 'id')}"


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]
