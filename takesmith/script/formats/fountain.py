"""Fountain screenplays. Only dialogue is spoken."""

import re
from collections.abc import Iterator
from itertools import dropwhile, groupby

from takesmith.engine.line import MAX_TEXT_CHARS
from takesmith.script.source import Row, Source
from takesmith.script.tags import read_tags

_HIDDEN = re.compile(r"/\*.*?(?:\*/|(?P<open>\Z))|\[\[.*?(?:\]\]|(?P<open_note>\Z))", re.DOTALL)
# What is hidden leaves marks: one for itself, and one for each row that it took away.
_MARK, _LOST_ROW = "\x01", "\x00"
# Two spaces on a row leave a gap inside a speech. One space does not, and nor do stray spaces
# before the next speaker or scene.
_NOT_A_GAP = re.compile(
    r"^(?:[ \t]|[ \t]++(?=\n[ \t]*+(?:@|[A-Z][^a-z(\n]*+(?:\(|$))))$", re.MULTILINE
)
_NO_SPEAKER = re.compile(r"[#=>.~!]|(?:INT|EXT|EST|I/E|INT\.?/EXT)[ .]")
# Transitions and shots are in capitals too, and writers often leave no empty row under them.
_SHOT = re.compile(
    r".* TO(?: BLACK| WHITE)?[:.]$|(?:FADE|CUT|DISSOLVE|WIPE|IRIS|BACK) (?:IN|OUT|TO|UP|ON)\b"
    r"|(?:SMASH|MATCH|JUMP|HARD|TIME) CUT\b|(?:ANGLE|CLOSE|TIGHT|WIDE|PUSH IN) ON\b"
    r"|(?:INSERT|INTERCUT|MONTAGE|FLASHBACK|CLOSE[- ]UP|SERIES OF SHOTS|DISSOLVE|BLACKOUT)\b"
    r"|(?:SUPER|SUPERIMPOSE|TITLE|TITLE CARD|CHYRON) ?:|(?:THE END|(?:MOMENTS )?LATER)\W*$"
    r"|END (?:OF )?(?:ACT|FLASHBACK|MONTAGE|TEASER)\b"
)
_TITLE_FIELD = re.compile(r"[^:]+:|\s{3}|\t")
_EMPHASIS = re.compile(r"(?<!\\)(\*{1,3}|_)(?=[^\s*])(.{1,2000}?)(?<![\s\\])\1")


def read_fountain(source: Source) -> Iterator[Row]:
    for number, rows in _paragraphs(source):
        if number == 1 and ":" in rows[0] and all(map(_TITLE_FIELD.match, rows[1:])):
            continue  # the title page
        spoken = list(dropwhile(_is_shot, rows))
        if len(spoken) > 1 and (speaker := _speaker(spoken[0])):
            fields = _speech(speaker, spoken[1:])
            fields["text"] = read_tags(fields["text"], source.report.omissions)
            yield Row(source.place(number + len(rows) - len(spoken)), fields)


def _is_shot(row: str) -> bool:
    text = _without_emphasis(row.strip())
    return text.isupper() and not text.startswith("@") and bool(_SHOT.match(text))


def _speaker(cue: str) -> str | None:
    """A name is in capitals, or is forced with `@`. What follows it in brackets is dropped."""
    name = _without_emphasis(cue.strip()).partition("(")[0].rstrip(" ^:")
    if name.startswith("@"):
        return name[1:]
    return name if name.isupper() and not _NO_SPEAKER.match(name) else None


def _speech(speaker: str, rows: list[str]) -> dict[str, str]:
    speech = "\n".join(_without_emphasis(row.strip()).removeprefix("~") for row in rows)
    parts = re.split(r"(?m)^\(([^()]*)\)", speech)
    return {"speaker": speaker, "text": " ".join(parts[::2]), "direction": ", ".join(parts[1::2])}


def _without_emphasis(text: str) -> str:
    for _ in range(3):  # bold, italics and underlining may be nested
        text = _EMPHASIS.sub(r"\2", text)
    return text.replace("\\*", "*")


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
