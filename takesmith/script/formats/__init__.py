"""The script formats, and telling which one a file is."""

import re
from collections.abc import Callable, Iterator

from takesmith.errors import InputError
from takesmith.script.formats import datasets, fountain, games, general, subtitles
from takesmith.script.grid import is_workbook
from takesmith.script.source import Row, Source
from takesmith.script.table import find_header

_READERS: dict[str, Callable[[Source], Iterator[Row]]] = {
    "text": general.read_text,
    "csv": general.read_sheet,
    "tsv": general.read_sheet,
    "xlsx": general.read_sheet,
    "jsonl": general.read_json_lines,
    "json": general.read_json,
    "srt": subtitles.read_subtitles,
    "vtt": subtitles.read_subtitles,
    "fountain": fountain.read_fountain,
    "renpy": games.read_renpy,
    "yarn": games.read_yarn,
    "ljspeech": datasets.read_ljspeech,
    "piper": datasets.read_piper,
    "seed-tts-eval": datasets.read_seed_tts,
}
SCRIPT_FORMATS = tuple(_READERS)
_BY_SUFFIX = {
    ".xlsx": "xlsx", ".xlsm": "xlsx", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "json",
    ".srt": "srt", ".vtt": "vtt", ".fountain": "fountain", ".spmd": "fountain",
    ".lst": "seed-tts-eval",
}  # fmt: skip
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_TEXT_SUFFIXES = (".txt", ".text", "")
# What gives away another format that was saved as .txt.
_DISGUISES = {
    "srt or vtt": re.compile(r"\d *--> *\d+:\d\d"),
    "jsonl": re.compile(r'\A\s*\{\s*"'),
    "fountain": re.compile(r"^(?:INT|EXT)\. ", re.MULTILINE),
}
_HEAD_CHARS = 20_000


def read_rows(source: Source, script_format: str | None) -> Iterator[Row]:
    name = script_format or _identify(source)
    if name not in _READERS:
        raise InputError(f"{name!r} is not a script format; choose from {', '.join(_READERS)}")
    return _READERS[name](source)


def _identify(source: Source) -> str:
    suffix = source.path.suffix.lower()
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if suffix not in _TABLE_SUFFIXES + _TEXT_SUFFIXES:
        raise _ambiguous(source, ", ".join(_READERS))
    if is_workbook(source):
        return "xlsx"
    header = find_header(source, general.COLUMNS)[1]
    if {"identifier", "character", "dialogue", "filename"} <= set(header):
        return "renpy"
    if {"id", "text", "file", "node"} <= set(header):
        return "yarn"
    if len(general.COLUMNS.find(header)) > (suffix in _TEXT_SUFFIXES):
        return "csv"
    return _identify_headless(source, is_text=suffix in _TEXT_SUFFIXES)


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
    return "text" if is_text else "csv"


def _ambiguous(source: Source, choices: str) -> InputError:
    return source.refusal(f"needs --script-format to say what it is: {choices}")
