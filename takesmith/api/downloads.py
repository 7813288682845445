"""Tables that a client saves as files."""

import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fastapi import Response

from takesmith.export.tables import write_csv

CSV: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {"text/csv": {}}}},
}


def csv_file(name: str, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> Response:
    file = io.StringIO()
    write_csv(file, columns, rows)
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    # With the byte-order mark, spreadsheets show accents and IPA rightly.
    return Response(file.getvalue().encode("utf-8-sig"), headers=headers, media_type="text/csv")
