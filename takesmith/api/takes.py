"""A finished take's audio and trace."""

import tempfile
from collections.abc import Iterator
from email.utils import formatdate
from pathlib import Path
from typing import Annotated, Literal

from fastapi import Depends
from fastapi.responses import FileResponse

from takesmith.api.guard import Db, Owner, guarded_router
from takesmith.db.takes import read_audio, read_trace, require_take
from takesmith.engine.take import Step
from takesmith.export.audio_files import file_rate, write_audio
from takesmith.export.delivery import Delivery
from takesmith.export.finishing import finish

# Not Ogg: no two encodings of it are alike, so ranges from separate requests would not fit.
MEDIA_TYPES = {"mp3": "audio/mpeg", "wav": "audio/wav", "flac": "audio/flac"}

router = guarded_router("takes")


def scratch_file() -> Iterator[Path]:
    """It lasts until the response has been sent."""
    with tempfile.TemporaryDirectory(prefix="takesmith-") as folder:
        yield Path(folder, "audio")


@router.get(
    "/takes/{take}/audio",
    response_class=FileResponse,
    responses={200: {"content": {kind: {} for kind in MEDIA_TYPES.values()}}},
)
def get_audio(
    take: int,
    db: Db,
    owner: Owner,
    path: Annotated[Path, Depends(scratch_file)],
    format: Literal["mp3", "wav", "flac"] = "mp3",
) -> FileResponse:
    """The take as a file. Range requests are honoured."""
    row = require_take(db, take, owner)
    pcm, rate = read_audio(db, take, owner)
    new_rate = file_rate(format, rate)
    write_audio(path, finish(pcm, rate, new_rate, "", Delivery()).pcm, format, new_rate)
    headers = {
        "ETag": f'"{row.pcm_sha256}.{format}"',
        "Last-Modified": formatdate(row.created_at, usegmt=True),
    }
    return FileResponse(
        path,
        headers=headers,
        media_type=MEDIA_TYPES[format],
        filename=f"take-{take}.{format}",
        content_disposition_type="inline",
    )


@router.get("/takes/{take}/trace")
def get_trace(take: int, db: Db, owner: Owner) -> tuple[Step, ...]:
    """Every step of the take's search, with its candidates."""
    return read_trace(db, take, owner)
