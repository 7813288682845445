"""The zip archives that workbooks, EPUBs and Word files are, and the XML in them.

An archive inside an archive is never opened.
"""

import io
import zipfile
from collections.abc import Collection, Iterable
from contextlib import suppress
from copy import copy
from typing import Any
from xml.parsers import expat

from takesmith.errors import InputError
from takesmith.script.budget import ATTRIBUTES, ELEMENTS, MAX_DEPTH, Budget, Limit, too_deep
from takesmith.script.source import MAX_BYTES, Source

MAX_FILES = 20_000
MAX_NAME_CHARS = 300
MAX_RECORD_ELEMENTS = 100_000  # a full row of Excel's 16,384 cells has fewer


class Archive:
    def __init__(self, source: Source) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(source.data))
        files = self._zip.infolist()
        if len(files) > MAX_FILES:
            raise source.refusal(f"holds more than {MAX_FILES:,} files; split it")
        if sum(file.file_size for file in files) > MAX_BYTES:
            raise source.refusal(f"unpacks to more than {MAX_BYTES >> 20} MiB; split it")
        if any(len(file.filename) > MAX_NAME_CHARS for file in files):
            raise source.refusal(f"holds a file name of more than {MAX_NAME_CHARS} characters")
        # These formats allow no other method, and zipfile cannot unpack the others bit by bit.
        if {file.compress_type for file in files} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise source.refusal("is compressed by another method than Deflate; save it again")
        self.sizes = {file.filename: file.file_size for file in files}

    def read(self, name: str) -> bytes:
        """Unpacks one byte more than the archive states, to find out if that was false."""
        info = copy(self._zip.getinfo(name))
        info.file_size += 1
        with suppress(zipfile.BadZipFile):
            if len(data := self._zip.open(info).read(info.file_size)) < info.file_size:
                return data
        raise InputError(f"{name} is damaged, or is larger than the archive says")


def count_xml(
    data: bytes, budget: Budget, elements: Limit = ELEMENTS, attributes: Limit = ATTRIBUTES
) -> None:
    """Counting characters is many times faster than parsing, and errs only on the high side."""
    budget.spend(elements, data.count(b"<") - data.count(b"</"))
    budget.spend(attributes, data.count(b"="))


def check_xml(data: bytes, max_held: int = ELEMENTS.most, records: Collection[str] = ()) -> None:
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
            raise too_deep()
        if before_record is not None and held - before_record > MAX_RECORD_ELEMENTS:
            raise InputError("a row has more cells than a spreadsheet can hold")
        if held > max_held:
            raise InputError(f"its markup has more than {max_held:,} elements; split it")

    def end(name: str) -> None:
        nonlocal depth, held, before_record
        depth -= 1
        if before_record is not None and name.rpartition(":")[2] in records:
            held, before_record = before_record, None

    def refuse_definitions(*_: object) -> None:
        raise InputError("its markup defines entities or defaults, which could expand without end")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse_definitions
    # A picture is no XML, and a broken document is reported by the parser that needs it.
    with suppress(expat.ExpatError):
        parser.Parse(data, True)


def parse_xml(documents: Iterable[bytes], budget: Budget) -> list[Any]:
    """Their roots. All of them are counted before any is parsed."""
    import lxml.etree

    documents = list(documents)
    for data in documents:
        count_xml(data, budget)
    for data in documents:
        check_xml(data)
    parser = lxml.etree.XMLParser(remove_comments=True, remove_pis=True, resolve_entities=False)
    return [lxml.etree.fromstring(data, parser) for data in documents]
