"""The script formats, and telling which one a file is."""

import re
from collections.abc import Callable, Iterator

from takesmith.errors import InputError
from takesmith.script import books, unreadable
from takesmith.script.books.plain import is_book
from takesmith.script.formats import (
    datasets,
    embedded,
    fountain,
    games,
    general,
    string_tables,
    subtitles,
)
from takesmith.script.grid import is_workbook
from takesmith.script.source import Row, Source
from takesmith.script.table import find_header, heading
from takesmith.script.video import is_video

_READERS: dict[str, Callable[[Source], Iterator[Row]]] = {
    "text": general.read_text,
    "csv": general.read_sheet,
    "tsv": general.read_sheet,
    "xlsx": general.read_sheet,
    "jsonl": general.read_json_lines,
    "json": general.read_json,
    "srt": subtitles.read_subtitles,
    "vtt": subtitles.read_subtitles,
    "ass": subtitles.read_ass,
    **{name: books.reader(read) for name, (read, _) in books.FORMATS.items()},
    "fountain": fountain.read_fountain,
    "renpy": games.read_renpy,
    "yarn": games.read_yarn,
    "strings": string_tables.read_string_table,
    "po": string_tables.read_po,
    "ljspeech": datasets.read_ljspeech,
    "piper": datasets.read_piper,
    "seed-tts-eval": datasets.read_seed_tts,
}
FORMAT_NAMES = tuple(_READERS)
_BY_SUFFIX = {
    ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "json",
    ".srt": "srt", ".vtt": "vtt", ".fountain": "fountain", ".spmd": "fountain",
    ".lst": "seed-tts-eval", ".ass": "ass", ".ssa": "ass", ".po": "po", ".pot": "po",
    **{suffix: name for name, (_, suffixes) in books.FORMATS.items() for suffix in suffixes},
}  # fmt: skip
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm")
_TEXT_SUFFIXES = (".txt", ".text", "")
# What gives away another format that was saved as .txt.
_DISGUISES = {
    "srt or vtt": re.compile(r"\d *--> *\d+:\d\d"),
    "jsonl": re.compile(r'\A\s*\{\s*"'),
    "fountain": re.compile(r"^(?:INT|EXT)\. ", re.MULTILINE),
}
_HEAD_CHARS = 20_000


def read_rows(source: Source, script_format: str | None) -> Iterator[Row]:
    count = 0
    for row in _rows(source, script_format):
        count += bool(row.fields.get("text"))
        source.check_line_count(count)
        yield row


def _rows(source: Source, script_format: str | None) -> Iterator[Row]:
    if source.path.is_dir():
        return books.reader(books.read_folder)(source)
    if not script_format and is_video(source.path):
        return embedded.read_embedded(source)
    if not script_format:
        unreadable.refuse_by_name(source)
    unreadable.refuse_by_content(source)
    name = script_format or _identify(source)
    if name not in _READERS:
        raise InputError(f"{name!r} is not a script format; choose from {', '.join(_READERS)}")
    return _READERS[name](source)


def _identify(source: Source) -> str:
    suffix = source.path.suffix.lower()
    if suffix in _TABLE_SUFFIXES + _TEXT_SUFFIXES:
        return _identify_table(source, is_text=suffix in _TEXT_SUFFIXES)
    if suffix not in _BY_SUFFIX:
        raise _ambiguous(source, ", ".join(_READERS))
    return _BY_SUFFIX[suffix]


def _identify_table(source: Source, *, is_text: bool) -> str:
    header = list(map(heading, find_header(source, general.COLUMNS)[1]))
    if {"identifier", "character", "dialogue", "filename"} <= set(header):
        return "renpy"
    if {"id", "text", "file", "node"} <= set(header):
        return "yarn"
    if len(general.COLUMNS.find(header)) > is_text:
        return "csv"
    if not is_text and string_tables.is_string_table(source):
        return "strings"
    if source.columns or is_workbook(source):
        return "csv"
    return _identify_headless(source, is_text=is_text)


def _identify_headless(source: Source, *, is_text: bool) -> str:
    head = source.text[:_HEAD_CHARS]
    pipes = [row.count("|") for row in head.split("\n")[:20] if row.strip()]
    if set(pipes) == {1} and not is_text:
        return "ljspeech"  # id|text means the same in every format that has it
    if pipes.count(0) < len(pipes) / 2:
        raise _ambiguous(
            source,
            "ljspeech (id|text|normalised text), piper (id|speaker|text), "
            "seed-tts-eval (id|text|prompt audio) or text",
        )
    for name, sign in _DISGUISES.items():
        if sign.search(head):
            raise _ambiguous(source, f"{name}, or text")
    if is_text and is_book(source.text):
        advice = "for a line a row, give --script-format text"
        source.report.note(str(source.path), f"read as a book with wrapped paragraphs; {advice}")
        return "prose"
    return "text" if is_text else "csv"


def _ambiguous(source: Source, choices: str) -> InputError:
    return source.refusal(f"needs --script-format to say what it is: {choices}")
