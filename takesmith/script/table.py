"""Tables with a header, as spreadsheets and people save them."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from takesmith.errors import InputError
from takesmith.script.grid import (
    Cells,
    Grid,
    is_workbook,
    read_delimited,
    read_workbook,
    split_cells,
)
from takesmith.script.report import FilePlace, Report
from takesmith.script.source import Row, Source, tidy

HEADER_WITHIN_ROWS = 30
_HEAD_CHARS = 100_000
_DELIMITERS = ",;\t|"


@dataclass(frozen=True)
class Columns:
    """The headings that each field goes by, best first. The first field is required."""

    headings: Mapping[str, Sequence[str]]
    unused: Sequence[str] = ()  # headings that belong to the format but are not needed
    advice: str = ""  # ends the message about a missing header

    @property
    def names(self) -> list[str]:
        return [choices[0] for choices in self.headings.values() if choices]

    def renamed(self, headings: Mapping[str, str]) -> "Columns":
        """These columns, with some fields under the headings that the user gave."""
        if unknown := headings.keys() - self.headings.keys():
            fields = ", ".join(self.headings)
            raise InputError(f"--column: there is no field {min(unknown)!r}; choose from {fields}")
        given = {field: [heading(name)] for field, name in headings.items()}
        taken = set(map(heading, headings.values()))
        usual = {
            field: [h for h in names if h not in taken] for field, names in self.headings.items()
        }
        return replace(self, headings=usual | given)

    def spelled(self, header: Iterable[str | None]) -> list[str]:
        """The header's cells, as `headings` would spell them."""
        return [heading(cell) for cell in header]

    def find(self, header: Iterable[str | None]) -> dict[str, int]:
        """Which column holds each field; nothing if the required one is absent."""
        names = self.spelled(header)
        found = {
            field: names.index(present[0])
            for field, choices in self.headings.items()
            if (present := [choice for choice in choices if choice in names])
        }
        return found if next(iter(self.headings)) in found else {}


def heading(cell: str | None) -> str:
    return re.sub(r"[\W_]+", " ", tidy(cell or "")).strip().casefold()


def read_table(source: Source, columns: Columns) -> Iterator[Row]:
    """The rows under the header, of every sheet that has one. A blank row has no fields."""
    columns = columns.renamed(source.columns)
    if is_workbook(source):
        grids = read_workbook(source)
    else:
        grids = [read_delimited(source, find_header(source, columns)[0])]
    tables = [(grid, _header_index(grid.rows, columns)) for grid in grids]
    if all(start is None for _, start in tables):
        raise source.refusal(
            f"has no header with a {columns.names[0]!r} column in its first {HEADER_WITHIN_ROWS} "
            f"rows; the columns are {', '.join(columns.names)}{columns.advice}"
        )
    for grid, start in tables:
        if start is not None:
            yield from _records(grid, start, columns, source)
        elif any(map(any, grid.rows)):
            source.report.note(grid.name, f"skipped, as it has no {columns.names[0]!r} column")


def find_header(source: Source, columns: Columns) -> tuple[str, list[str]]:
    """The delimiter that reveals the most known columns, and the header that it gives."""
    if is_workbook(source):
        rows = (row for grid in read_workbook(source) for row in grid.rows[:HEADER_WITHIN_ROWS])
        header = max([[], *rows], key=lambda row: _fit(row, columns))
        return "", [cell or "" for cell in header]
    best: tuple[str, list[str]] = (",", [])
    for delimiter in _DELIMITERS:
        cells = split_cells(source.text[:_HEAD_CHARS], delimiter)
        with suppress(csv.Error):
            for row in islice(cells, HEADER_WITHIN_ROWS):
                if _fit(row, columns) > _fit(best[1], columns):
                    best = delimiter, row
    # A table of one column has nothing to delimit, and its commas may well be unquoted.
    return "\t" if len(best[1]) == 1 else best[0], best[1]


def report_ignored(names: Iterable[str], source: str, report: Report) -> None:
    if listed := ", ".join(repr(name[:40]) for name in islice(names, 20)):
        report.note(source, f"ignored {listed}")


def _fit(row: Cells, columns: Columns) -> tuple[int, bool]:
    """More known columns make a likelier header; a lone word is likelier a title."""
    known = len(columns.find(row))
    return known, bool(known) and sum(map(bool, row)) > 1 and all(len(c or "") < 40 for c in row)


def _header_index(rows: Sequence[Cells], columns: Columns) -> int | None:
    fits = [_fit(row, columns) for row in rows[:HEADER_WITHIN_ROWS]]
    return fits.index(max(fits)) if any(known for known, _ in fits) else None


def _records(grid: Grid, start: int, columns: Columns, source: Source) -> Iterator[Row]:
    header, body = grid.rows[start], grid.rows[start + 1 :]
    found = columns.find(header)
    for name in source.columns.keys() - found.keys():
        known = ", ".join(filter(None, header))[:200]
        source.report.error(
            FilePlace(grid.name, start + 1),
            f"no column is headed {source.columns[name]!r}: {known}",
        )
    _check_header(FilePlace(grid.name, start + 1), header, columns, source.report)
    if (at := found.get("text")) is not None:
        source.check_line_count(sum(at < len(cells) and bool(cells[at]) for cells in body))
    # Some programs end every row with a delimiter, so only a row wider than the rest is suspect.
    width = max(len(header), min((len(cells) for cells in body if any(cells)), default=0))
    delimited = not is_workbook(source)
    for number, cells in enumerate(body, start + 2):
        place = FilePlace(grid.name, number)
        fields = {field: cells[at] for field, at in found.items() if at < len(cells)}
        if delimited and any(cells) and (len(cells) > width or any(cells[len(header) :])):
            source.report.error(
                place, "more cells than the header; quote text with a separator in it"
            )
        elif None in fields.values():
            source.report.error(place, "a date, formatted number or error; retype the cell as text")
        elif cells != header:
            yield Row(place, {name: kept for name, c in fields.items() if (kept := tidy(c or ""))})


def _check_header(place: FilePlace, header: Cells, columns: Columns, report: Report) -> None:
    names, used = columns.spelled(header), columns.find(header).values()
    for at in used:
        if names.count(names[at]) > 1:
            report.error(place, f"two columns are headed {names[at]!r}")
    others = (n for at, n in enumerate(names) if n and at not in used and n not in columns.unused)
    report_ignored(others, place.source, report)
