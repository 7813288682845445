"""Listening to a line while it renders."""

from collections.abc import AsyncIterator
from contextlib import suppress

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from starlette.requests import ClientDisconnect
from starlette.types import Send

from takesmith.api.guard import DOWNLOAD, Db, Owner, authenticate, guarded_router, keep_waiting
from takesmith.db.database import Database
from takesmith.db.jobs import NotFoundError
from takesmith.db.live import Position, listen
from takesmith.db.results import Query, rows
from takesmith.engine.take import Pcm
from takesmith.errors import TakesmithError
from takesmith.export.mp3 import Mp3Encoder

POLL_S = 0.05
BLOCK = 2**17  # samples; a late listener need not wait until all that came before is encoded

router = guarded_router("takes")


class LiveResponse(StreamingResponse):
    """Once its status is sent, it can report an error only by leaving the body unfinished."""

    media_type = "audio/mpeg"

    async def stream_response(self, send: Send) -> None:
        self.headers["X-Accel-Buffering"] = "no"  # for nginx
        with suppress(TakesmithError, HTTPException, ClientDisconnect):
            await super().stream_response(send)


@router.get("/jobs/{job}/stream", response_class=LiveResponse, status_code=200)
async def stream_line(
    job: int, request: Request, db: Db, owner: Owner, line: str | None = None
) -> LiveResponse:
    """One gapless MP3 of a line's committed audio; by default, of the job's first line.

    The response starts with the first commit. If that attempt then dies or is cancelled, the
    connection is closed without the final chunk, which HTTP clients report as an error.
    """
    order_id = await run_in_threadpool(find_order, db, job, line, owner)
    pcm, position = await next_audio(request, db, order_id, Position())
    body = as_mp3(commits(request, db, order_id, pcm, position), position.sample_rate)
    return LiveResponse(body, headers=DOWNLOAD)


async def commits(
    request: Request, db: Database, order_id: int, pcm: Pcm, position: Position
) -> AsyncIterator[Pcm]:
    """The audio in hand, and then the rest of the order's as it is committed."""
    while True:
        for start in range(0, len(pcm), BLOCK):
            yield pcm[start : start + BLOCK]
        if position.finished:
            return
        pcm, position = await next_audio(request, db, order_id, position)


async def as_mp3(pieces: AsyncIterator[Pcm], rate: int) -> AsyncIterator[bytes]:
    encoder = Mp3Encoder(rate)
    async for pcm in pieces:
        yield await run_in_threadpool(encoder.encode, pcm)
    yield encoder.flush()


def find_order(db: Database, job_id: int, line: str | None, owner: int | None) -> int:
    filters: dict[str, list] = {"job": [job_id], "line": [line] if line else [], "ships": [True]}
    found = list(rows(db, Query(filters, ["order"], limit=1, owner=owner, every_order=True)))
    if not found:
        raise NotFoundError(f"There is no job {job_id}" + (f" with a line {line}" if line else ""))
    return found[0]["order"]


async def next_audio(
    request: Request, db: Database, order_id: int, position: Position
) -> tuple[Pcm, Position]:
    while True:
        pcm, position = await run_in_threadpool(listen, db, order_id, position)
        if len(pcm) or position.finished:
            await authenticate(request)  # the token may have been revoked while we waited
            return pcm, position
        await keep_waiting(request, POLL_S)
