"""Taking out of a line's text whatever is not to be spoken."""

import html
import re

from takesmith.engine.models.moss.cues import is_timed
from takesmith.engine.passages import PAUSE_TAG
from takesmith.script.report import Report
from takesmith.script.source import Row

# A known name, a slash or an attribute tells a tag from words such as <Enter>.
_TAG = re.compile(
    r"<(?:(br) ?/?|[bisup]|em|strong|span|su[bp]|mark|div|h\d|speak|emphasis"
    r"|/[a-z][\w:-]*+|[a-z][\w:-]*+(?: ?/|(?:\s++[\w:-]++)?=[^<>]*+))>",
    re.IGNORECASE,
)
# The pauses of SSML and of other tools: <break time="1s"/>, (pause 1s), {pause: 1s}
_FOREIGN_PAUSE = re.compile(
    r"""[<({](?:break time|pause)[\s:=]*+["'“]?([\d.]++ ?[a-z]*+)["'”]? ?/?[>)}]""", re.IGNORECASE
)
_MARKDOWN = re.compile(r"^#{1,6} |\[([^\[\]]++)\]\(https?://[^\s()]*+\)")
_ENTITY = re.compile(r"&#?\w{2,8};")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,2})(?=[^\s*_])([^*_]++)(?<=\S)\1(?![\w*])")
# A cue before a punctuation mark takes its space with it.
ANY_CUE = re.compile(r" ?(\[[^\[\]]*\]|\([^()]*\))")
# Round brackets mostly hold an aside, unless they open the line as in "(sighs) Fine."
PLAIN_CUE = re.compile(
    r""" ?(\[[^\[\]]*\]|^\([a-z][^()]{2,}+\)(?= ?[A-Z"“])|\((?i:pause|beat)\))"""
)


def without_styles(text: str) -> str:
    """Drop tags and Markdown's marks. A lone `<`, `&` or `*` is left alone."""
    text = _FOREIGN_PAUSE.sub(lambda pause: f"[pause {pause[1]}]", text)
    text = _TAG.sub(lambda tag: " " if tag[1] else "", text)
    text = _EMPHASIS.sub(lambda marked: marked[2], _MARKDOWN.sub(lambda m: m[1] or "", text))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def move_cues(row: Row, cue: re.Pattern[str] = PLAIN_CUE) -> bool:
    """Move bracketed cues, such as [sighs], from text to direction. Says if there were any."""
    if is_timed(row.fields.get("text", "")):  # the model acts these out at their places
        return False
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
        report.warn(row.place, "words in brackets are taken as direction and not spoken")
    return row
