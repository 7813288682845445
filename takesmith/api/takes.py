"""A finished take's audio and trace."""

import tempfile
from collections.abc import Iterator
from email.utils import formatdate
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal

from fastapi import Depends
from fastapi.responses import FileResponse

from takesmith.api.guard import Db, Owner, guarded_router
from takesmith.db.database import Database
from takesmith.db.takes import read_audio, read_trace, require_take
from takesmith.engine.reasons import ExplainedStep
from takesmith.export.finishing import encode

# Not Ogg: no two encodings of it are alike, so ranges from separate requests would not fit.
Format = Literal["mp3", "wav", "flac"]
MEDIA_TYPES = {"mp3": "audio/mpeg", "wav": "audio/wav", "flac": "audio/flac"}

router = guarded_router("takes")


def scratch_folder() -> Iterator[Path]:
    """It lasts until the response has been sent."""
    with tempfile.TemporaryDirectory(prefix="takesmith-") as folder:
        yield Path(folder)


Scratch = Annotated[Path, Depends(scratch_folder)]


@lru_cache(4)  # a player asks for one file in many ranges
def encoded(db: Database, take: int, format: Format) -> bytes:
    return encode(*read_audio(db, take), format)


@router.get(
    "/takes/{take}/audio",
    response_class=FileResponse,
    responses={200: {"content": {kind: {} for kind in MEDIA_TYPES.values()}}},
)
def get_audio(
    take: int,
    db: Db,
    owner: Owner,
    folder: Scratch,
    format: Format = "mp3",
) -> FileResponse:
    """The take as a file. Range requests are honoured."""
    row, path = require_take(db, take, owner), folder / "audio"
    path.write_bytes(encoded(db, take, format))  # Starlette serves ranges of files only
    headers = {
        "ETag": f'"{row.pcm_sha256}.{format}"',
        "Last-Modified": formatdate(row.created_at, usegmt=True),
    }
    return FileResponse(
        path,
        headers=headers,
        media_type=MEDIA_TYPES[format],
        filename=f"take-{take}.{format}",
    )


@router.get("/takes/{take}/trace")
def get_trace(take: int, db: Db, owner: Owner) -> tuple[ExplainedStep, ...]:
    """Every step of the take's search, with its candidates and why each won or lost."""
    return read_trace(db, take, owner)
