"""Parsing HTML, within the budget of its book."""

import re
from typing import Any
from urllib.parse import unquote, urldefrag, urljoin

from takesmith.errors import InputError
from takesmith.script.budget import ATTRIBUTES, ELEMENTS, MAX_DEPTH, Budget, Limit, too_deep
from takesmith.script.source import tidy, word_set

TAGS = Limit(2 * ELEMENTS.most, "tags")  # counting these takes no parser

HEADINGS = word_set("h1 h2 h3 h4 h5 h6")
BLOCKS = HEADINGS | word_set(
    "address article aside blockquote body caption center dd details div dl dt figcaption figure "
    "footer header hgroup hr li main nav ol p pre section summary table tr ul"
)
# XHTML reads such a section as text, and an HTML parser as a comment.
_CDATA = re.compile(rb"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)


def measured(markup: str, budget: Budget) -> bytes:
    """The document, ready for `parse`. It is counted without building a tree."""
    budget.spend(TAGS, markup.count("<"))
    data = _CDATA.sub(_as_text, markup.encode()) + b"<p></p>"
    _run_parser(data, target=_Meter(budget))
    return data


def parse(data: bytes) -> Any:
    return _run_parser(data, remove_comments=True, remove_pis=True)


def _as_text(section: re.Match[bytes]) -> bytes:
    """Only what an HTML parser would take for markup is escaped, so the text hardly grows."""
    return re.sub(rb"&(?=#?\w+;)", b"&amp;", section[1]).replace(b"<", b"&lt;")


def _run_parser(data: bytes, **options: Any) -> Any:
    import lxml.etree

    parser = lxml.etree.HTMLParser(encoding="utf-8", **options)
    root = lxml.etree.fromstring(data, parser)
    # The parser stops at its own limits without raising, which would lose the rest in silence.
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise InputError(f"its markup is nested more than {MAX_DEPTH} deep, or is too large")
    return root


class _Meter:
    """Receives the parser's events in place of a tree."""

    def __init__(self, budget: Budget) -> None:
        self._budget, self._depth, self._starts_paragraph = budget, 0, False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._budget.spend(ELEMENTS)
        if attributes:
            self._budget.spend(ATTRIBUTES, len(attributes))
        self._starts_paragraph |= tag in BLOCKS
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise too_deep()

    def end(self, tag: str) -> None:
        self._starts_paragraph |= tag in BLOCKS
        self._depth -= 1

    def data(self, text: str) -> None:
        if self._starts_paragraph and not text.isspace():
            self._starts_paragraph = False
            self._budget.spend(self._budget.paragraphs)

    def close(self) -> None:
        pass


def roles(element: Any) -> set[str]:
    given = f"{element.get('epub:type', '')} {element.get('role', '')}"
    return {role.removeprefix("doc-") for role in given.lower().split()}


def text_of(element: Any, max_chars: int | None = None) -> str:
    """With `max_chars`, only the start is read, however much the element holds."""
    if max_chars is None:
        return tidy("".join(element.itertext()))
    text = ""
    for piece in element.itertext():
        text += piece[:max_chars] if not piece.isspace() else " "
        if len(text) >= max_chars:
            break
    return tidy(text)


def resolve(document: str, link: str) -> str:
    """The anchor that a link in this document leads to."""
    path, fragment = urldefrag(urljoin(f"/{document}", link))
    return unquote(path.lstrip("/") + (fragment and f"#{fragment}"))
