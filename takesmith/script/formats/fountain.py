"""Fountain screenplays. Only dialogue is spoken."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from takesmith.engine.line import MAX_TEXT_CHARS
from takesmith.script.source import Row, Source, without_rich_text

_HIDDEN = re.compile(r"/\*.*?(?:\*/|(?P<open>\Z))|\[\[.*?(?:\]\]|(?P<open_note>\Z))", re.DOTALL)
# What is hidden leaves marks: one for itself, and one for each row that it took away.
_MARK, _LOST_ROW = "\x01", "\x00"
# Two spaces on a row leave a gap inside a speech. One space does not, and nor do stray spaces
# before the next speaker or scene.
_NOT_A_GAP = re.compile(
    r"^(?:[ \t]|[ \t]++(?=\n[ \t]*+(?:@|[A-Z][^a-z(\n]*+(?:\(|$))))$", re.MULTILINE
)
_NO_SPEAKER = re.compile(r"[#=>.~]|(?:INT|EXT|EST|I/E|INT\.?/EXT)[ .]")


def read_fountain(source: Source) -> Iterator[Row]:
    from screenplain.parsers.fountain import parse_body, parse_lines
    from screenplain.types import Dialog

    # The parser keeps no row numbers, so it is given one paragraph at a time.
    for number, rows in _paragraphs(source):
        for element in parse_lines(rows) if number == 1 else parse_body(rows):
            if isinstance(element, Dialog) and not _NO_SPEAKER.match(str(element.character)):
                yield without_rich_text(Row(source.place(number), _speech(element)))


def _speech(dialog: Any) -> dict[str, str]:
    # The parser's own idea of a parenthetical would swallow "(sighs) Fine." and all after it.
    speech = "\n".join(str(text).removeprefix("~") for _, text in dialog.blocks)
    parts = re.split(r"(?m)^\(([^()]*)\)", speech)
    speaker = str(dialog.character).partition("(")[0].rstrip(" ^")
    return {"speaker": speaker, "text": " ".join(parts[::2]), "direction": ", ".join(parts[1::2])}


def _paragraphs(source: Source) -> Iterator[tuple[int, list[str]]]:
    for is_gap, group in groupby(_visible_rows(source), lambda row: not row[1]):
        if not is_gap:
            numbers, rows = zip(*group, strict=True)
            yield numbers[0], list(rows)


def _visible_rows(source: Source) -> Iterator[tuple[int, str]]:
    def hide(match: re.Match[str]) -> str:
        if match.lastgroup:
            row = source.text.count("\n", 0, match.start()) + 1
            source.report.error(source.place(row), f"{match[0][:2]} is never closed")
        return _MARK + _LOST_ROW * match[0].count("\n")

    number = 1
    for marked in _HIDDEN.sub(hide, _NOT_A_GAP.sub("", source.text)).split("\n"):
        row = marked.replace(_MARK, "").replace(_LOST_ROW, "")
        if len(row) > MAX_TEXT_CHARS:
            source.report.error(source.place(number), f"more than {MAX_TEXT_CHARS:,} characters")
        elif row == marked or row.strip():
            yield number, row.rstrip() or row
        number += 1 + marked.count(_LOST_ROW)
