"""HTML into blocks. EPUB, Markdown and DOCX all come through here."""

import re
from typing import Any
from urllib.parse import unquote, urldefrag, urljoin

from takesmith.engine.text.markup import as_plain_text
from takesmith.engine.text.rich_text import without_tags
from takesmith.errors import InputError
from takesmith.script.archive import MAX_DEPTH
from takesmith.script.books.blocks import BOILERPLATE, CODE, FRONT_MATTER, NOTES, Block, Mark
from takesmith.script.report import FilePlace
from takesmith.script.source import Source, tidy, word_set

MAX_ELEMENTS = 1_000_000  # in one document
MAX_STRESSED_WORDS = 4  # longer runs of italics are thoughts, letters and the like

_HEADINGS = word_set("h1 h2 h3 h4 h5 h6")
_BLOCKS = _HEADINGS | word_set(
    "address article aside blockquote body caption center dd details div dl dt figcaption figure "
    "footer header hgroup hr li main nav ol p pre section summary table tr ul"
)
_UNSEEN = word_set("head script style template rt rp epub:case button select textarea noscript")
_MEDIA = {
    "img": "images",
    "svg": "images",
    "math": "formulas",
    "audio": "recordings",
    "video": "recordings",
}

# The roles that `epub:type` and ARIA give, and the classes that common tools write.
MATTER_TYPES = word_set(
    "cover titlepage title-page halftitlepage copyright-page imprint colophon toc landmarks "
    "page-list loi lot index bibliography other-credits seriespage"
)
_OPENINGS = word_set("prologue preface foreword introduction chapter bodymatter")
_NOTE_ROLES = word_set("footnote footnotes endnote endnotes rearnote rearnotes")
_NOTE_MARK_ROLES = word_set("noteref footnote-ref footnoteref fnanchor")
_PAGE_ROLES = word_set("pagebreak pagenum pageno pagenumber page-number lnum linenum")
_STANZA_ROLES = word_set("stanza linegroup lg")

_NOTE_MARK = re.compile(r"\s*[\[(]?(?:\d{1,4}|[a-z]|[*†‡§]+)[\])]?\s*")
_RESPELLING = re.compile(r"/[^/]*[^\0-\x7f][^/]*/|[^\W\d_]+")
# Emphasis is marked with private characters until the paragraph's own text has been escaped.
_STRESS, _END_STRESS = "\ue000", "\ue001"
_STRESSED = re.compile(
    rf"(?<![\w*]){_STRESS}(\w[\w'’-]*+(?: [\w'’-]++){{0,{MAX_STRESSED_WORDS - 1}}}[.,!?]?)"
    rf"{_END_STRESS}(?![\w*])"
)


def parse(markup: str) -> Any:
    import lxml.etree

    if markup.count("<") > 2 * MAX_ELEMENTS:
        raise InputError(f"its markup has more than {MAX_ELEMENTS:,} elements; split it")
    parser = lxml.etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    root = lxml.etree.fromstring(f"{markup}<p></p>".encode(), parser)
    # The parser stops at its own limits without raising, which would lose the rest in silence.
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise InputError(f"its markup is nested more than {MAX_DEPTH} deep, or is too large")
    return root


def roles(element: Any) -> set[str]:
    given = f"{element.get('epub:type', '')} {element.get('role', '')}"
    return {role.removeprefix("doc-") for role in given.lower().split()}


def text_of(element: Any) -> str:
    return tidy("".join(element.itertext()))


class HtmlReader:
    """Reads the documents of one book in turn.

    In a manuscript, the author may write Takesmith's markup. In a published book, brackets and
    braces are text.
    """

    def __init__(self, source: Source, *, is_manuscript: bool) -> None:
        self._source, self._is_manuscript = source, is_manuscript
        self._omissions = source.report.omissions
        self._note_targets: set[str] = set()
        self._anchors: list[str] = []  # seen since the last block
        self._pieces: list[str] = []  # of the text of the block that is being read
        self._blocks: list[Block] = []
        self._name, self._row, self._in_stanza = "", 1, False

    def read(self, root: Any, name: str = "") -> list[Block]:
        """`name` is the document's path within its book, which its anchors start with."""
        self._name, self._blocks = name, []
        self._anchors.append(name)
        self._walk(root, None, 0)
        self._end_block("p", None)
        return self._blocks

    def _walk(self, element: Any, omitted: str | None, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise InputError(f"its markup is nested more than {MAX_DEPTH} deep")
        tag, kinds = element.tag, roles(element)
        labels = kinds | set(element.get("class", "").lower().split())
        is_block = tag in _BLOCKS and not self._in_stanza
        if is_block:
            self._end_block("p", omitted)
            self._row = int(element.get("data-takesmith-row", element.sourceline or 1))
        for name in filter(None, (element.get("id"), element.get("name"))):
            self._anchors.append(f"{self._name}#{name}")
        if tag in _UNSEEN or self._replace(element, labels, omitted):
            return
        if is_block:
            omitted = _why_omitted(element, kinds, labels, omitted)
        is_stanza = is_block and not labels.isdisjoint(_STANZA_ROLES)
        self._in_stanza |= is_stanza
        self._pieces += [_STRESS * (tag == "em"), element.text or ""]
        for child in element:
            self._walk(child, omitted, depth + 1)
            self._pieces.append(child.tail or "")
        self._pieces.append(_END_STRESS * (tag == "em") + " " * (tag in _BLOCKS or tag == "br"))
        if (
            tag in ("td", "th")
            and element.getnext() is not None
            and text_of(element)[-1:].isalnum()
        ):
            self._pieces.append(",")
        self._pieces.append(" " * (tag in ("td", "th")))
        self._in_stanza &= not is_stanza
        if is_block:
            self._end_block(tag, omitted)

    def _replace(self, element: Any, labels: set[str], omitted: str | None) -> bool:
        """Deal with an element whose content is not read as it stands. Says if it was one."""
        tag, kind, target = element.tag, None, unquote(element.get("href", ""))
        if tag == "img" and len(element.get("alt", "")) == 1:  # a decorated initial
            self._pieces.append(element.get("alt"))
        elif tag in _MEDIA:
            kind = _MEDIA[tag]
        elif element.get("hidden") is not None and not labels & (_NOTE_ROLES | MATTER_TYPES):
            kind = "hidden passages"
        elif labels & _PAGE_ROLES and len(text_of(element)) < 20:
            kind = "page and line numbers"
        elif labels & _NOTE_MARK_ROLES or (tag == "a" and _is_note_link(element)):
            kind = "footnote marks"
            self._note_targets.add(resolve(self._name, element.get("href", "")))
        elif tag == "sup" and not len(element):
            self._pieces.append(without_tags(f"<sup>{text_of(element)}</sup>"))
        elif tag == "a" and self._is_manuscript and _RESPELLING.fullmatch(target):
            self._pieces.append(f"[{text_of(element)}]({target})")
        else:
            return False
        if kind and not omitted:
            self._omissions.add(kind)
        return True

    def _end_block(self, tag: str, omitted: str | None) -> None:
        text, self._pieces = tidy("".join(self._pieces)), []
        plain = text.replace(_STRESS, "").replace(_END_STRESS, "").strip()
        if not plain and tag != "hr":
            return
        name = f"{self._source.path}, {self._name}" if self._name else str(self._source.path)
        block = Block(FilePlace(name, self._row), "paragraph", self._markup(text), omitted=omitted)
        block.anchors, self._anchors = self._anchors, []
        if tag == "hr":
            block.kind = "scene"
        elif tag in _HEADINGS:
            block.kind, block.mark = "heading", Mark(int(tag[1]), plain)
        elif self._note_targets.intersection(block.anchors):
            block.omitted = NOTES
        # A note links back to its mark, and the paragraph around that mark is no note.
        self._note_targets.difference_update(block.anchors)
        self._blocks.append(block)

    def _markup(self, text: str) -> str:
        text = _STRESSED.sub(r"_\1_", text if self._is_manuscript else as_plain_text(text))
        return text.replace(_STRESS, "").replace(_END_STRESS, "").strip()


def resolve(document: str, link: str) -> str:
    """The anchor that a link in this document leads to."""
    path, fragment = urldefrag(urljoin(f"/{document}", link))
    return unquote(path.lstrip("/") + (fragment and f"#{fragment}"))


def _is_note_link(link: Any) -> bool:
    """A link to a place, whose text is a raised or bracketed number, or a star."""
    text = text_of(link)
    is_raised = link.getparent().tag == "sup" or link.find(".//sup") is not None
    is_mark = _NOTE_MARK.fullmatch(text) and (is_raised or not text.isalnum())
    return bool(is_mark) and "#" in link.get("href", "")


def _why_omitted(
    element: Any, kinds: set[str], labels: set[str], inherited: str | None
) -> str | None:
    if "pg-boilerplate" in labels:
        return BOILERPLATE
    if labels & _NOTE_ROLES:
        return NOTES
    if element.tag == "pre" and element.find("code") is not None:
        return CODE
    if kinds & _OPENINGS and inherited in (None, FRONT_MATTER):
        return None
    is_matter = element.tag == "nav" or "frontmatter" in kinds or kinds & MATTER_TYPES
    return FRONT_MATTER if is_matter else inherited
