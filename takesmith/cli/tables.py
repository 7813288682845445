"""Printing rows, in flat memory, for people or for programs."""

import json
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import partial
from itertools import chain, islice
from typing import Any, TypeAlias

import click

from takesmith.export.tables import write_csv

Row: TypeAlias = Mapping[str, Any]

FORMATS = ("table", "csv", "json", "jsonl", "md")
FOR_PEOPLE = ("table", "md")
SAMPLE_ROWS = 1000  # a table's column widths follow from its first rows
NARROWEST = 16
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")

format_option = click.option(
    "--format",
    "format_",
    type=click.Choice(FORMATS),
    default="table",
    show_default=True,
    help="How to print rows.",
)


def print_rows(
    columns: Sequence[str], rows: Iterable[Row], format_: str, clip: bool = True
) -> None:
    """With `clip`, a table's widest cells are cut short to fit the terminal."""
    if format_ == "csv":
        write_csv(sys.stdout, columns, map(flatten, rows))
        return
    table = partial(table_lines, clip=clip)
    writers: dict[str, Callable[..., Iterator[str]]] = {
        "table": table,
        "json": json_lines,
        "jsonl": jsonl_lines,
        "md": md_lines,
    }
    sys.stdout.writelines(f"{line}\n" for line in writers[format_](columns, iter(rows)))


def flatten(row: Row) -> Row:
    return {name: json.dumps(v) if isinstance(v, dict | list) else v for name, v in row.items()}


def jsonl_lines(columns: Sequence[str], rows: Iterator[Row]) -> Iterator[str]:
    return (json.dumps({name: row.get(name) for name in columns}) for row in rows)


def json_lines(columns: Sequence[str], rows: Iterator[Row]) -> Iterator[str]:
    objects = jsonl_lines(columns, rows)
    previous = next(objects, "")
    yield "["
    for text in objects:
        yield f"{previous},"
        previous = text
    yield f"{previous}\n]".lstrip()


def md_lines(columns: Sequence[str], rows: Iterator[Row]) -> Iterator[str]:
    body = ([as_text(row.get(name)) for name in columns] for row in rows)
    for cells in chain([columns, ["---"] * len(columns)], body):
        yield "| " + " | ".join(MARKDOWN.sub(r"\\\g<0>", cell) for cell in cells) + " |"


def table_lines(columns: Sequence[str], rows: Iterator[Row], clip: bool = True) -> Iterator[str]:
    import wcwidth  # its tables would slow the start of every command

    sample = list(islice(rows, SAMPLE_ROWS))
    numeric = [any(type(row.get(name)) in (int, float) for row in sample) for name in columns]
    widths = [
        max(wcwidth.width(as_text(r.get(name))) for r in [{name: name}, *sample])
        for name in columns
    ]
    limit = widest_that_fits(widths) if clip and sys.stdout.isatty() else sys.maxsize
    for row in chain([dict(zip(columns, columns, strict=True))], sample, rows):
        cells = zip(columns, widths, numeric, strict=True)
        yield "  ".join(
            align(as_text(row.get(name)), width, limit, right) for name, width, right in cells
        ).rstrip()


def widest_that_fits(widths: list[int]) -> int:
    """The limit on a column's width that keeps a row within the terminal, if any can."""
    room = shutil.get_terminal_size().columns - 2 * (len(widths) - 1)
    limits = range(room, NARROWEST, -1)
    return next((n for n in limits if sum(min(width, n) for width in widths) <= room), NARROWEST)


def align(text: str, width: int, limit: int, right: bool) -> str:
    import wcwidth

    length = wcwidth.width(text)
    if length > limit:
        return wcwidth.clip(text, 0, limit - 1) + "…"
    padding = " " * (min(width, limit) - length)
    return padding + text if right else text + padding


def as_text(value: object) -> str:
    """One line, with nothing in it that a terminal would obey."""
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.3f}" if isinstance(value, float) else CONTROL.sub(" ", str(value))


def local_time(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="seconds")
