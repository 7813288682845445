"""The zip archives that workbooks, EPUBs and Word files are, and the limits on what they hold.

A few kilobytes can unpack into gigabytes, so the limits are checked before a parser sees anything.
An archive inside an archive is never opened.
"""

import io
import zipfile
from collections.abc import Collection
from contextlib import suppress
from typing import IO
from xml.parsers import expat

from takesmith.errors import InputError
from takesmith.script.source import MAX_BYTES, Source

MAX_FILES = 20_000
MAX_DEPTH = 200  # of the elements in one document
MAX_RECORD_ELEMENTS = 100_000  # a full row of Excel's 16,384 cells has fewer


def open_archive(source: Source) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(source.data))
    files = archive.infolist()
    if len(files) > MAX_FILES:
        raise source.refusal(f"holds more than {MAX_FILES:,} files; split it")
    # zipfile never unpacks more than the size that the archive states.
    if sum(file.file_size for file in files) > MAX_BYTES:
        raise source.refusal(f"unpacks to more than {MAX_BYTES >> 20} MiB; split it")
    return archive


def check_xml(file: IO[bytes], max_elements: int, records: Collection[str] = ()) -> None:
    """Raise InputError if a parser would have to hold too much of this document at once.

    `records` names the elements that the parser lets go of one by one, such as a sheet's rows.
    """
    depth = held = 0
    before_record: int | None = None

    def start(name: str, _: object) -> None:
        nonlocal depth, held, before_record
        if before_record is None and name.rpartition(":")[2] in records:
            before_record = held
        depth, held = depth + 1, held + 1
        if depth > MAX_DEPTH:
            raise InputError(f"its markup is nested more than {MAX_DEPTH} deep")
        if before_record is not None and held - before_record > MAX_RECORD_ELEMENTS:
            raise InputError("a row has more cells than a spreadsheet can hold")
        if held > max_elements:
            raise InputError(f"its markup has more than {max_elements:,} elements; split it")

    def end(name: str) -> None:
        nonlocal depth, held, before_record
        depth -= 1
        if before_record is not None and name.rpartition(":")[2] in records:
            held, before_record = before_record, None

    def refuse_entity(*_: object) -> None:
        raise InputError("its markup defines entities, which could expand without limit")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = refuse_entity
    # A picture is no XML, and a broken document is reported by the parser that needs it.
    with suppress(expat.ExpatError):
        parser.ParseFile(file)
