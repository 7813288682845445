"""The cells of a delimited text file or a workbook."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from takesmith.errors import InputError
from takesmith.script.archive import Archive, check_xml, count_xml
from takesmith.script.budget import Budget, Limit
from takesmith.script.source import Source

MAX_COLUMNS = 500
MAX_CELL_CHARS = 16_000_000
SPARE_ROWS = 1000  # for headers and notes
MAX_ELEMENTS = 300_000  # in one part of a workbook, besides its rows and strings
# These are for the whole workbook. A cell with a value is two elements and three attributes.
XML_BYTES = Limit(128_000_000, "bytes of text and markup")
ELEMENTS = Limit(3_000_000, "elements of markup")
ATTRIBUTES = Limit(6_000_000, "attributes in its markup")
CELLS = Limit(10_000_000, "cells, counting the empty ones before and between the others")
ROWS = Limit(2_200_000, "rows")  # two full sheets, as Excel leaves one whose last row was touched
TEXT = Limit(32_000_000, "characters in its cells")
_ROW = re.compile(r".*\n|.+")
_STRINGS = "xl/sharedStrings.xml"
_NO_END_OF_STRING = re.compile(rb"<(?!/si>)[^<>]*+>")
_SHARED_CELL = re.compile(rb't="s"[^<>]{0,99}+><v>(\d{1,9})')
_UNREAD_PARTS = ("xl/calcChain", "xl/pivotCache/", "xl/drawings/", "xl/comments", "xl/media/")

# None is a cell whose value is not what the spreadsheet shows, such as a date or an error.
Cells = Sequence[str | None]


class Grid(NamedTuple):
    name: str
    rows: list[Cells]


_SHEETS: WeakKeyDictionary[Source, list[Grid]] = WeakKeyDictionary()


def is_workbook(source: Source) -> bool:
    return source.data.startswith(b"PK\x03\x04")


def read_delimited(source: Source, delimiter: str) -> Grid:
    rows: list[Cells] = []
    try:
        rows.extend(_counted(split_cells(source.text, delimiter, strict=True), source))
    except csv.Error as error:
        if delimiter not in "\t|" and "field limit" in str(error):
            raise InputError(
                f"{source.place(len(rows) + 1)}: a cell has more than {MAX_CELL_CHARS:,} "
                "characters; split it, or close its quotation mark"
            ) from error
        if delimiter not in "\t|":
            raise InputError(
                f"{source.place(len(rows) + 1)}: a quotation mark is unclosed or misplaced "
                f'({error}); put the whole cell in quotes and write "" for each one inside'
            ) from error
    else:
        if delimiter != "\t" or not any(cell and "\t" in cell for row in rows for cell in row):
            return Grid(str(source.path), rows)
    # Tab-separated files are as often written without quoting, their quotation marks being text.
    rows.clear()
    rows.extend(_counted((row.split(delimiter) for _, row in source.rows()), source))
    return Grid(str(source.path), rows)


def _counted(rows: Iterable[Cells], source: Source) -> Iterator[Cells]:
    """Stop before holding far more rows than a script may have lines."""
    filled = 0
    for cells in rows:
        filled += any(cells)
        source.check_line_count(filled - SPARE_ROWS)
        yield cells


def split_cells(text: str, delimiter: str, *, strict: bool = False) -> Iterator[list[str]]:
    rows = (row[0] for row in _ROW.finditer(text))  # a StringIO would take four bytes a character
    # The module's own limit is low, and a long cell should be refused by the limit on its column.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARS))
    return csv.reader(rows, delimiter=delimiter, skipinitialspace=True, strict=strict)


def read_workbook(source: Source) -> list[Grid]:
    """Its visible sheets. Telling its format needs them too, so they are read only once."""
    if source not in _SHEETS:
        _SHEETS[source] = _read_sheets(source)
    return _SHEETS[source]


def _read_sheets(source: Source) -> list[Grid]:
    import openpyxl

    with source.reading_as("an xlsx workbook"):
        _check_parts(Archive(source), source.budget)
        with warnings.catch_warnings(action="ignore"):  # about styles and the like, never values
            book = openpyxl.load_workbook(io.BytesIO(source.data), read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            return [
                Grid(f"{source.path}, sheet {sheet.title}", [*_sheet_rows(sheet, source.budget)])
                for sheet in sheets
            ]


def _check_parts(archive: Archive, budget: Budget) -> None:
    """All of them are counted before any is parsed."""
    names = [name for name in archive.sizes if not name.startswith(_UNREAD_PARTS)]
    budget.spend(XML_BYTES, sum(archive.sizes[name] for name in names))
    for name in names:
        count_xml(archive.read(name), budget, ELEMENTS, ATTRIBUTES)
    _check_shared_text(archive, names)
    for name in names:
        check_xml(archive.read(name), MAX_ELEMENTS, records=("row", "si"))


def _check_shared_text(archive: Archive, names: list[str]) -> None:
    """Reading the cells would find too much text as well, but takes ten times as long."""
    if _STRINGS not in names:
        return
    strings = _NO_END_OF_STRING.sub(b"", archive.read(_STRINGS)).split(b"</si>")
    sizes = [len(string.decode(errors="ignore")) for string in strings]
    used = (int(index) for name in names for index in _SHARED_CELL.findall(archive.read(name)))
    Budget().spend(TEXT, sum(sizes[index] for index in used if index < len(sizes)))


def _sheet_rows(sheet: Any, budget: Budget) -> Iterator[Cells]:
    """A workbook stores no empty cells, and each text once, so it expands as it is read."""
    sheet.reset_dimensions()  # some programs state them wrongly
    filled = Limit(budget.max_lines + SPARE_ROWS, "rows that are not empty")
    for row in sheet.iter_rows():
        budget.spend(ROWS)
        if not row:
            yield ()
            continue
        budget.spend(CELLS, len(row))
        cells = [_shown(cell) for cell in row[:MAX_COLUMNS]]
        budget.spend(TEXT, sum(map(len, filter(None, cells))))
        budget.spend(filled, any(cells))
        yield cells


def _shown(cell: Any) -> str | None:
    if cell.value is None:
        return ""
    if cell.data_type in ("d", "e"):
        return None
    if cell.data_type != "n":
        # Excel writes a control character, usually a carriage return, as _x000D_.
        return re.sub("_x00[01][0-9A-F]_", " ", str(cell.value))
    if cell.number_format in ("General", "@"):
        return f"{cell.value:.15g}"
    if set(cell.number_format) == {"0"}:
        return f"{cell.value:0{len(cell.number_format)}.0f}"
    return None
