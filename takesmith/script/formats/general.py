"""Plain text, tables and JSON: the formats that belong to no other tool."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from takesmith.engine.text.tags import Engine
from takesmith.errors import InputError
from takesmith.script.cast import DIRECTION_HEADINGS, SPEAKER_HEADINGS
from takesmith.script.report import FilePlace
from takesmith.script.source import BookDetails, Row, Source
from takesmith.script.table import Columns, read_table, report_ignored
from takesmith.script.tags import read_tags

COLUMNS = Columns(
    {
        "text": ("text", "dialogue", "dialog", "line text", "sentence", "transcript"),
        "id": ("id", "line id", "lineid", "identifier", "key"),
        "direction": DIRECTION_HEADINGS,
        "speaker": SPEAKER_HEADINGS,
        "voice": ("voice",),
        "voice_text": ("voice text", "prompt text"),
        "language": ("language", "lang"),
        "case": ("case",),
        "chapter": ("chapter",),
        "cue_start_s": ("cue start s",),
        "cue_end_s": ("cue end s",),
        "spare_s": ("spare s",),
        "break_before": ("break before",),
        "book_title": ("book title",),
        "book_author": ("book author",),
    },
    unused=("model", "spoken", "unsure", "understood"),  # a dry run adds these
    advice='. To name the one that holds the text: --column "text=HEADING"',
)


def read_text(source: Source) -> Iterator[Row]:
    for place, text in source.listed_rows():
        yield Row(place, {"text": read_tags(text.strip(), source.report.omissions)})


def read_sheet(source: Source) -> Iterator[Row]:
    return (finish_row(row, source) for row in read_table(source, COLUMNS))


def read_json_lines(source: Source) -> Iterator[Row]:
    if source.text.lstrip().startswith("["):
        raise source.refusal("holds an array, not an object a row; give --script-format json")
    for place, text in source.listed_rows():
        with source.report.at(place):
            yield _from_object(place, _parse(text) if text.strip() else {"text": ""}, source)


def read_json(source: Source) -> Iterator[Row]:
    """An array of objects, whose rows are counted by item."""
    text = source.text
    try:
        items = _parse(text)
    except InputError as error:
        raise source.refusal(
            f"is {error}; for an object a row, give --script-format jsonl"
        ) from error
    if not isinstance(items, list):
        raise source.refusal("must hold an array of objects, one for each line")
    source.check_line_count(len(items))
    for number, item in enumerate(items, 1):
        with source.report.at(source.place(number)):
            yield _from_object(source.place(number), item, source)


def _parse(text: str) -> Any:
    try:
        # Numbers stay as they were written: an id of 1.10 is not 1.1.
        return json.loads(text, parse_int=str, parse_float=str, object_pairs_hook=_unique)
    except (ValueError, RecursionError) as error:
        where = "" if "\n" in text else "line 1 "
        raise InputError(f"not valid JSON: {str(error).replace(where, '')}") from error


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return found


def _from_object(place: FilePlace, item: Any, source: Source) -> Row:
    found = COLUMNS.renamed(source.columns).find(item) if isinstance(item, dict) else {}
    if not found:
        raise InputError('each line must be an object with a "text"')
    keys = list(item)
    fields = {
        name: value for name, at in found.items() if (value := item.pop(keys[at])) is not None
    }
    _require_strings(fields.items())
    fields["pronunciations"] = item.pop("pronunciations", None)
    report_ignored(item, place.source, source.report)
    return finish_row(Row(place, fields), source)


def _require_strings(fields: Iterable[tuple[str, Any]]) -> None:
    for name, value in fields:
        if not isinstance(value, str):
            raise InputError(f'"{name}" must be a string or a number')


def finish_row(row: Row, source: Source, engine: Engine | None = None) -> Row:
    details = BookDetails(row.fields.pop("book_title", None), row.fields.pop("book_author", None))
    if any(details) and not source.book:
        source.book = details
    if "break_before" in row.fields:
        row.fields["break_before"] = row.fields["break_before"].lower()
    if "voice" in row.fields:
        row.fields["voice"] = source.locate(row.fields["voice"])
    row.fields["text"] = read_tags(row.fields.get("text", ""), source.report.omissions, engine)
    return row
