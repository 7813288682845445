"""The dialogue tables that Ren'Py and Yarn Spinner export."""

import re
from collections.abc import Iterator

from takesmith.engine.text.markup import is_pause_tag, pronounced
from takesmith.engine.text.placeholders import name_of
from takesmith.engine.text.rich_text import without_tags
from takesmith.engine.text.tags import RUBY
from takesmith.script.source import Row, Source
from takesmith.script.table import Columns, read_table

_RENPY_COLUMNS = Columns(
    {"text": ("dialogue",), "id": ("identifier",), "speaker": ("character",)},
    unused=("filename", "line number", "ren py script"),
)
_RENPY_ESCAPE = re.compile(r"\\(.)")
_RENPY_MARKUP = re.compile(
    r"(?P<doubled>\{\{|\[\[|%%|【【)|【(?P<base>[^【】|｜]++)[|｜](?P<top>[^【】]*+)】"
    r"|(?P<variable>\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]|%\(\w++\)\w)"
)

_YARN_COLUMNS = Columns(
    {"text": ("text",), "id": ("id",), "language": ("language",)},
    unused=("file", "node", "linenumber", "line number", "lock", "comment"),
)
_YARN_SPEAKER = re.compile(r"([^:.!?\[]{1,60}(?:\. [^:.!?\[]{1,40})?)(?<!\\):(?:\s+|$)")
_YARN_CHARACTER = re.compile(r'\[character name=(?:"([^"]++)"|(\w++))')
# The other escapes mean the same in Takesmith's own markup, or within a choice.
_YARN_ESCAPE = re.compile(r'(\\[\\{}<"%])|\\(.)')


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
        text = RUBY.sub(r"【\g<base>｜\g<top>】", text)  # Ren'Py's two spellings mean the same
        text = _RENPY_MARKUP.sub(_from_renpy, without_tags(text, "renpy"))
        row.fields.update(speaker=speaker, text=text)
        yield row


def _from_renpy(markup: re.Match[str]) -> str:
    if markup["doubled"]:
        return markup[0][0].replace("{", r"\{")
    if markup["base"]:
        return pronounced(_RENPY_MARKUP.sub(_from_renpy, markup["base"]), markup["top"])
    return markup[0] if is_pause_tag(markup[0]) else "{" + name_of(markup[0]) + "}"


def read_yarn(source: Source) -> Iterator[Row]:
    for row in read_table(source, _YARN_COLUMNS):
        written = row.fields.get("text", "")
        text = without_tags(written, "yarn")
        if prefix := _YARN_SPEAKER.match(text):
            row.fields["speaker"], text = prefix[1], text[prefix.end() :]
        if named := _YARN_CHARACTER.match(written):
            row.fields["speaker"] = named[1] or named[2]
        row.fields["text"] = _YARN_ESCAPE.sub(lambda escape: escape[1] or escape[2], text)
        yield row
