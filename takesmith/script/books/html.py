"""HTML into blocks. EPUB, Markdown and DOCX all come through here."""

import re
from typing import Any
from urllib.parse import unquote

import regex

from takesmith.engine.text.markup import as_plain_text
from takesmith.engine.text.rich_text import without_tags
from takesmith.script.books import layout, markup, numbering, roles
from takesmith.script.books.blocks import NOTES, Block, Manuscript, Mark
from takesmith.script.books.markup import BLOCKS, HEADINGS, resolve, text_of
from takesmith.script.report import FilePlace
from takesmith.script.source import BookDetails, Source, tidy, word_set
from takesmith.script.tags import UNKNOWN_TAGS, is_known_tag

MAX_STRESSED_WORDS = 4  # longer runs of italics are thoughts, letters and the like
WRAPPED_ROW_CHARS = 55  # rows this long may have been broken to fit a page
STRUCK_OUT = "struck-out passages"

_UNSEEN = word_set("head script style template rp epub:case")
_UNSPOKEN = {
    "img": "images",
    "svg": "images",
    "math": "formulas",
    "audio": "recordings",
    "video": "recordings",
    "iframe": "embedded documents",
    **dict.fromkeys(("button", "select", "textarea", "noscript"), "parts of web pages"),
}
_LIST_STYLES = {"a": "lowerLetter", "A": "upperLetter"}

_RESPELLING = re.compile(r"/[^/]*[^\0-\x7f][^/]*/|[^\W\d_]+")
_READING = regex.compile(r"\p{L}[\p{L}\p{M}'’ -]*")
# A Chinese voice reads characters better than the pinyin or bopomofo above them.
_CHINESE_READING = regex.compile(r"[\p{Bopomofo}āáǎàēéěèīíǐìōóǒòūúǔùǖǘǚǜ]")
_HAN = regex.compile(r"\p{Han}")

# Markup is held as private characters until the paragraph's own text has been escaped.
_STRESS, _END_STRESS, _BREAK = "\ue000", "\ue001", "\ue003"
_RUBY, _SAID, _END_RUBY = "\ue004", "\ue005", "\ue006"
_PRIVATE = re.compile(f"{_SAID}[^{_END_RUBY}]*|[{_STRESS}{_END_STRESS}{_RUBY}{_END_RUBY}]")
_WITH_READING = re.compile(rf"{_RUBY}([^\[\]{_RUBY}{_SAID}]+){_SAID}([^{_END_RUBY}]+){_END_RUBY}")
_STRESSED = re.compile(
    rf"(?<![\w*]){_STRESS}(\w[\w'’-]*+(?: [\w'’-]++){{0,{MAX_STRESSED_WORDS - 1}}}[.,!?]?)"
    rf"{_END_STRESS}(?![\w*])"
)


def read_html(source: Source) -> Manuscript:
    with source.reading_as("HTML"):
        root = markup.parse(markup.measured(source.text, source.budget))
        blocks = HtmlReader(source, is_manuscript=False).read(root)
    author = root.xpath("string(//meta[@name='author' or @name='dc.creator']/@content)")
    details = BookDetails(tidy(root.findtext("head/title") or "") or None, tidy(author) or None)
    return Manuscript(blocks, details, root.get("lang"))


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
        self._name, self._file, self._row = "", "", 1
        self._in_stanza = self._in_pre = self._page_turned = self._has_initial = False
        self._item_number = ""  # waits for the item's first words

    def read(self, root: Any, name: str = "") -> list[Block]:
        """`name` is the document's path within its book, which its anchors start with."""
        self._name, self._blocks = name, []
        self._file = f"{self._source.path}, {name}" if name else str(self._source.path)
        self._anchors.append(name)
        self._walk(root, None)
        self._end_block("p", None)
        return self._blocks

    def _walk(self, element: Any, omitted: str | None) -> None:
        tag, labels = element.tag, roles.labels(element)
        is_block = tag in BLOCKS and not self._in_stanza
        if is_block:
            self._end_block("p", omitted)
            self._row = int(element.get("data-takesmith-row", element.sourceline or 1))
        for name in filter(None, (element.get("id"), element.get("name"))):
            self._anchors.append(f"{self._name}#{name}")
        if tag in _UNSEEN or self._replace(element, labels, omitted):
            return
        if is_block:
            omitted = roles.why_omitted(element, labels, omitted)
        outer = self._in_stanza, self._in_pre
        self._in_stanza |= is_block and not labels.isdisjoint(roles.STANZA)
        self._in_pre |= tag == "pre"
        self._has_initial |= not labels.isdisjoint(roles.INITIAL)
        self._pieces.append(_STRESS * (tag == "em"))
        self._walk_children(element, omitted)
        self._pieces.append(self._ending(element, labels, is_block))
        if is_block:
            self._end_block(tag, omitted, is_initial=not labels.isdisjoint(roles.INITIAL))
        self._in_stanza, self._in_pre = outer

    def _walk_children(self, element: Any, omitted: str | None) -> None:
        self._add_text(element.text)
        is_numbered = element.tag == "ol" and not omitted and roles.shows_numbers(element)
        is_reversed = is_numbered and element.get("reversed") is not None
        first = len(element.findall("li")) if is_reversed else 1
        number = _integer(element.get("start"), first) if is_numbered else 0
        for child in element:
            if is_numbered and child.tag == "li":
                number = _integer(child.get("value"), number)
                style = _LIST_STYLES.get(element.get("type"), "decimal")
                self._item_number = numbering.written(number, style)
                number += -1 if is_reversed else 1
            self._walk(child, omitted)
            self._add_text(child.tail)
        if is_numbered:
            self._item_number = ""

    def _add_text(self, text: str | None) -> None:
        if text:
            self._pieces.append(text.replace("\n", _BREAK if self._in_pre else " "))

    def _ending(self, element: Any, labels: set[str], is_block: bool) -> str:
        """What stands between the element's words and those after it."""
        tag = element.tag
        if tag in ("td", "th"):
            goes_on = element.getnext() is not None and self._last_character().isalnum()
            return ", " if goes_on else " "
        is_line = tag in BLOCKS or (self._in_stanza and not labels.isdisjoint(roles.VERSE_LINE))
        if tag == "br" or (is_line and not is_block):
            return _BREAK
        return _END_STRESS * (tag == "em")

    def _last_character(self) -> str:
        pieces = (piece.rstrip(f" {_END_STRESS}") for piece in reversed(self._pieces[-20:]))
        return next(filter(None, pieces), "")[-1:]

    def _replace(self, element: Any, labels: set[str], omitted: str | None) -> bool:
        """Deal with an element whose content is not read as it stands. Says if it was one."""
        tag, kind, quoted = element.tag, None, ""
        if tag == "img" and (letter := roles.initial_of(element)):
            self._add_initial(letter, element, omitted)
        elif tag in _UNSPOKEN:
            kind = _UNSPOKEN[tag]
        elif element.get("hidden") is not None and not labels & (roles.NOTE | roles.MATTER):
            kind, quoted = "hidden passages", text_of(element)
        elif roles.is_page_number(element, labels):
            kind = layout.PAGE_NUMBERS
            self._pieces.append(layout.PAGE_TURN)
        elif self._is_note_mark(element, labels):
            kind = "footnote marks"
        elif self._is_struck_out(tag):
            kind, quoted = STRUCK_OUT, text_of(element)
        elif (text := self._inline_text(element)) is not None:
            self._pieces.append(text)
        else:
            if not is_known_tag(tag) and not omitted:
                self._omissions.add(UNKNOWN_TAGS, f"<{tag}>")
            return False
        if kind and not omitted:
            self._omissions.add(kind, quoted)
        return True

    def _is_note_mark(self, element: Any, labels: set[str]) -> bool:
        """Words may lead to a note too, and those are read."""
        if labels & roles.NOTE_MARK or (element.tag == "a" and roles.is_note_link(element)):
            self._note_targets.add(resolve(self._name, element.get("href", "")))
            return roles.holds_only_a_mark(element)
        return element.tag == "sup" and roles.is_raised_mark(element, "".join(self._pieces[-3:]))

    def _is_struck_out(self, tag: str) -> bool:
        """What a published book shows crossed out is there to be read. A deletion is not."""
        is_struck = tag == "del" or (self._is_manuscript and tag in ("s", "strike"))
        return is_struck and not self._source.keeps(STRUCK_OUT)

    def _inline_text(self, element: Any) -> str | None:
        """For the elements that say how their words are spoken."""
        tag = element.tag
        if tag == "ruby":
            return self._ruby(element)
        if tag == "sup" and not len(element) and (text := text_of(element))[:1].isdigit():
            return without_tags(f"<sup>{text}</sup>")
        if tag == "a" and self._is_manuscript:
            target = unquote(element.get("href", ""))
            return f"[{text_of(element)}]({target})" if _RESPELLING.fullmatch(target) else None
        return None

    def _ruby(self, element: Any) -> str:
        """The word is shown as it is written, and said as the author's reading above it."""
        pairs, base = [], element.text or ""
        for child in element:
            if child.tag == "rt" or (child.tag == "rtc" and base.strip()):
                pairs.append((tidy(base), text_of(child)))
                base = ""
            elif child.tag not in ("rp", "rtc"):
                base += text_of(child)
            base += child.tail or ""
        written = "".join(word for word, _ in pairs)
        said = "".join(reading or word for word, reading in pairs)
        is_chinese = _HAN.search(written) and _CHINESE_READING.search(said)
        if written and _READING.fullmatch(said) and not is_chinese:
            return f"{_RUBY}{written}{_SAID}{said}{_END_RUBY}{base.strip()}"
        if said != written:
            self._omissions.add("notes above words", said)
        return written + base.strip()

    def _add_initial(self, letter: str, image: Any, omitted: str | None) -> None:
        """A picture of a letter. Unless its word goes straight on, `layout` joins the two."""
        following = image.tail or ""
        goes_on = following[:1].isalpha() and following[0] != letter[-1]
        is_first = not "".join(self._pieces[-20:]).strip()
        self._pieces.append(letter)
        self._has_initial |= is_first
        if is_first and not goes_on and next(image.iterancestors(*HEADINGS), None) is None:
            self._end_block("p", omitted, is_initial=True)

    def _end_block(self, tag: str, omitted: str | None, is_initial: bool = False) -> None:
        text, self._pieces = "".join(self._pieces), []
        if not text.strip() and tag != "hr":
            return
        if self._has_initial and tag not in HEADINGS:
            text = layout.without_opening_capitals(text)
        self._has_initial = False
        text = layout.with_page_turns(text, self._omissions)
        starts_page = self._page_turned or text.lstrip().startswith(layout.PAGE_TURN)
        self._page_turned = text.rstrip().endswith(layout.PAGE_TURN)
        text = self._joined(layout.unbroken(text), tag)
        if not (plain := _PRIVATE.sub("", text).strip()) and tag != "hr":
            return
        block = Block(FilePlace(self._file, self._row), "paragraph", self._markup(text))
        if self._item_number and not plain[:1].isdigit():
            block.text = f"{self._item_number}. {block.text}"
        block.omitted, block.starts_page, self._item_number = omitted, starts_page, ""
        block.anchors, self._anchors = self._anchors, []
        if tag == "hr":
            block.kind = "scene"
        elif tag in HEADINGS:
            block.kind, block.mark = "heading", Mark(int(tag[1]), plain)
        elif is_initial and len(plain) <= 3:
            block.kind = "initial"
        elif self._note_targets.intersection(block.anchors):
            block.omitted = NOTES
        # A note links back to its mark, and the paragraph around that mark is no note.
        self._note_targets.difference_update(block.anchors)
        self._blocks.append(block)

    def _joined(self, text: str, tag: str) -> str:
        """A break between rows is heard, unless the rows are prose that was wrapped."""
        rows = list(filter(None, map(tidy, text.split(_BREAK))))
        if len(rows) < 2 or tag in HEADINGS:
            return " ".join(rows)
        is_long = sum(map(len, rows[:-1])) > WRAPPED_ROW_CHARS * len(rows[:-1])
        runs_on = sum(row[0].islower() for row in rows[1:]) >= len(rows[1:]) / 2
        is_stray = len(rows) == 2 and rows[0][-1].isalnum()
        if self._in_stanza or not (runs_on and (is_long or is_stray)):
            return layout.stanza(rows)
        return tidy(layout.unbroken("\n".join(rows)))

    def _markup(self, text: str) -> str:
        text = text.replace(_END_STRESS + _STRESS, "")
        if not self._is_manuscript:
            text = layout.VERSE_BREAK.join(map(as_plain_text, text.split(layout.VERSE_BREAK)))
        text = _STRESSED.sub(r"_\1_", text)
        return _PRIVATE.sub("", _WITH_READING.sub(r"[\1](\2)", text)).strip()


def _integer(text: str | None, default: int) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 10 else default
