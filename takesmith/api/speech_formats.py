"""The forms in which OpenAI's clients ask for audio."""

import base64
import json
import subprocess
import tempfile
from collections.abc import AsyncIterator
from typing import Final, Literal

import soxr
from fastapi.concurrency import run_in_threadpool

from takesmith.api.stream import as_mp3
from takesmith.api.takes import MEDIA_TYPES
from takesmith.engine.audio import EMPTY, from_pcm, to_pcm
from takesmith.engine.take import Pcm
from takesmith.export.finishing import encode
from takesmith.export.m4b import AAC, KBPS
from takesmith.ffmpeg import running_ffmpeg

Format = Literal["mp3", "pcm", "wav", "flac", "opus", "aac"]
STREAMED: Final = ("mp3", "pcm")
TYPES = MEDIA_TYPES | {"pcm": "audio/pcm", "opus": "audio/ogg", "aac": "audio/aac"}
EVENTS = "text/event-stream"
OPENAI_RATE = 24_000  # raw samples carry no rate, so clients assume this one
EVENT_BYTES = 24_000  # some clients cannot read a line of over 64 KB


async def encoded(pieces: AsyncIterator[Pcm], rate: int, format_: Format) -> AsyncIterator[bytes]:
    """In a format that is not streamed, each piece is a file, so there must be only one."""
    if format_ in STREAMED:
        async for data in (as_mp3 if format_ == "mp3" else as_raw)(pieces, rate):
            yield data
        return
    async for pcm in pieces:
        if format_ == "aac":
            yield await run_in_threadpool(as_aac, pcm, rate)
        else:
            yield await run_in_threadpool(encode, pcm, rate, format_)


async def as_raw(pieces: AsyncIterator[Pcm], rate: int) -> AsyncIterator[bytes]:
    """One resampler for the whole stream, so that there are no clicks between its pieces."""
    resampler = soxr.ResampleStream(rate, OPENAI_RATE, 1)
    async for pcm in pieces:
        yield to_pcm(resampler.resample_chunk(from_pcm(pcm))).astype("<i2").tobytes()
    yield to_pcm(resampler.resample_chunk(EMPTY, last=True)).astype("<i2").tobytes()


def as_aac(pcm: Pcm, rate: int) -> bytes:
    options = AAC.format(rate=rate, kbps=KBPS).split()
    with tempfile.TemporaryFile() as file:
        with running_ffmpeg(*options, stdin=subprocess.PIPE, stdout=file) as encoder:
            encoder.stdin.write(pcm.astype("<i2").tobytes())
        file.seek(0)
        return file.read()


async def as_events(audio: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """OpenAI's server-sent events. A stream that breaks off has no `done`."""
    async for data in audio:
        for start in range(0, len(data), EVENT_BYTES):
            piece = base64.b64encode(data[start : start + EVENT_BYTES]).decode()
            yield _event(type="speech.audio.delta", audio=piece)
    usage = dict.fromkeys(("input_tokens", "output_tokens", "total_tokens"), 0)  # nothing is billed
    yield _event(type="speech.audio.done", usage=usage)


def _event(**fields: object) -> bytes:
    return f"data: {json.dumps(fields)}\n\n".encode()
