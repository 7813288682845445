"""Taking out of a line's text whatever is not to be spoken."""

import html
import re

from takesmith.engine.passages import PAUSE_TAG
from takesmith.script.report import Report
from takesmith.script.source import Row

_STYLE_TAG = re.compile(
    r"</?(?:[bisup]|em|strong|span|font|color|size|sub|sup|mark|style|(br))"
    r"(?:=[^<>]*|\s+[\w-]+=[^<>]*)?\s*/?>",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&#?\w{2,8};")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,2})(?=[^\s*_])([^*_]++)(?<=\S)\1(?![\w*])")
# A cue before a punctuation mark takes its space with it.
SQUARE_CUE = re.compile(r" ?(\[[^\[\]]*\])")
ANY_CUE = re.compile(r" ?(\[[^\[\]]*\]|\([^()]*\))")


def without_styles(text: str) -> str:
    """Drop rich-text tags and *emphasis* marks. A lone `<`, `&` or `*` is left alone."""
    text = _EMPHASIS.sub(r"\2", _STYLE_TAG.sub(lambda tag: " " if tag[1] else "", text))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def move_cues(row: Row, cue: re.Pattern[str] = SQUARE_CUE) -> bool:
    """Move bracketed cues, such as [sighs], from text to direction. Says if there were any."""
    cues: list[str] = []

    def take(match: re.Match[str]) -> str:
        if PAUSE_TAG.match(match[1]):
            return match[0]
        cues.append(match[1][1:-1].strip())
        return " " if match.string[match.end() : match.end() + 1].isalnum() else ""

    row.fields["text"] = cue.sub(take, row.fields.get("text", ""))
    if cues:
        row.fields["direction"] = ", ".join(filter(None, (row.fields.get("direction"), *cues)))
    return bool(cues)


def plain(row: Row, report: Report) -> Row:
    """A row of a format that has no markup of its own."""
    row.fields["text"] = without_styles(row.fields.get("text", ""))
    if move_cues(row):
        report.warn(row.place, "words in [brackets] are taken as direction and not spoken")
    return row
