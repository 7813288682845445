"""The dialogue tables that Ren'Py and Yarn Spinner export."""

import re
from collections.abc import Iterator

from takesmith.engine.text.markup import is_pause_tag
from takesmith.engine.text.placeholders import name_of
from takesmith.engine.text.rich_text import without_tags
from takesmith.script.source import Row, Source
from takesmith.script.table import Columns, read_table

_RENPY_COLUMNS = Columns(
    {"text": ("dialogue",), "id": ("identifier",), "speaker": ("character",)},
    unused=("filename", "line number", "ren py script"),
)
_RENPY_ESCAPE = re.compile(r"\\(.)")
_RENPY_MARKUP = re.compile(
    r"(?P<literal>\{\{|\[\[|%%)"
    r"|\{rt\}[^{}]*\{/rt\}|(?P<gap>\{(?:p|w|v?space)(?:=[^{}]*)?\})|\{[^{}]*\}"
    r"|(?P<variable>\[(?:[^\[\]]|\[[^\[\]]*\])*+\]|%\(\w+\)\w)"
)

_YARN_COLUMNS = Columns(
    {"text": ("text",), "id": ("id",), "language": ("language",)},
    unused=("file", "node", "linenumber", "line number", "lock", "comment"),
)
_YARN_SPEAKER = re.compile(r"([^:.!?]{1,60}(?:\. [^:.!?]{1,40})?)(?<!\\):(?:\s+|$)")
_YARN_MARKUP = re.compile(
    r"\\(?P<literal>.)|\[pause=(?P<pause_ms>\d+) ?/\]"
    r"|(?P<variable>\{[^{}]*\}|\[(?:select|plural|ordinal) [^\[\]]*\])|\[[^\[\]]*\]"
)


def read_renpy(source: Source) -> Iterator[Row]:
    speaker = None
    for row in read_table(source, _RENPY_COLUMNS):
        if "id" not in row.fields:
            source.report.warn(row.place, "skipped, with no identifier for the game to find it by")
            continue
        # "extend" is no character: it continues the speech of the one before.
        if row.fields.get("speaker") != "extend":
            speaker = row.fields.get("speaker")
        text = _RENPY_ESCAPE.sub(
            lambda c: " " if c[1] in "nt" else c[1], row.fields.get("text", "")
        )
        row.fields.update(speaker=speaker, text=without_tags(text))
        yield _without_markup(row, _RENPY_MARKUP)


def read_yarn(source: Source) -> Iterator[Row]:
    for row in read_table(source, _YARN_COLUMNS):
        text = without_tags(row.fields.get("text", ""))
        if prefix := _YARN_SPEAKER.match(text):
            row.fields["speaker"] = re.sub(r"\[[^\[\]]*\]", "", prefix[1])
        row.fields["text"] = text[prefix.end() :] if prefix else text
        yield _without_markup(row, _YARN_MARKUP)


def _without_markup(row: Row, markup: re.Pattern[str]) -> Row:
    """The game's own markup becomes Takesmith's, or nothing."""

    def replace(match: re.Match[str]) -> str:
        if match.lastgroup == "literal":
            return match["literal"][0].replace("{", r"\{")
        if match.lastgroup == "pause_ms":
            return f" [pause {match['pause_ms']}ms] "
        if is_pause_tag(match[0]):
            return match[0]
        if match.lastgroup == "variable":
            return "{" + name_of(match[0]) + "}"
        return " " if match.lastgroup == "gap" else ""

    row.fields["text"] = markup.sub(replace, row.fields["text"])
    return row
