"""Takesmith as an OpenAI-style speech server."""

from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import Any, Final, Literal

import anyio
import soxr
from fastapi import HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field
from starlette.types import Receive, Scope, Send

from takesmith.actions.submit import submit
from takesmith.api.guard import DOWNLOAD, Caller, Db, Env, guarded_router
from takesmith.api.stream import LiveResponse, as_mp3, commits, find_order, next_audio
from takesmith.api.submission import NewJob, NewLine, to_submission, urgent
from takesmith.api.takes import MEDIA_TYPES
from takesmith.db import jobs
from takesmith.db.database import Database
from takesmith.db.live import AttemptEndedError, Position
from takesmith.db.results import Query, rows
from takesmith.db.tokens import Token
from takesmith.db.workers import unserved_models
from takesmith.engine import catalog
from takesmith.engine.audio import EMPTY, from_pcm, to_pcm
from takesmith.engine.directions import added
from takesmith.engine.line import MAX_TEXT_CHARS
from takesmith.engine.settings import Settings
from takesmith.engine.take import Pcm
from takesmith.environment import Environment
from takesmith.errors import InputError
from takesmith.export.finishing import encode
from takesmith.worker.dispatch import wake

Format = Literal["mp3", "pcm", "wav", "flac", "opus"]
STREAMED: Final = ("mp3", "pcm")  # the others have a header that states their length
TYPES = MEDIA_TYPES | {"pcm": "audio/pcm", "opus": "audio/ogg"}
OPENAI_RATE = 24_000  # raw samples carry no rate, so clients assume this one
# Many clients cannot send other names than OpenAI's, so these stand for the defaults.
OPENAI_MODELS = ("tts-1", "gpt-4o-mini-tts")
OPENAI_VOICES = frozenset(
    "alloy ash ballad cedar coral echo fable marin nova onyx sage shimmer verse".split()
)

router = guarded_router("speech")


class SpeechRequest(BaseModel):
    model_config = ConfigDict(json_schema_extra={"examples": [{"input": "The bridge is out."}]})

    input: str = Field(min_length=1, max_length=MAX_TEXT_CHARS)
    model: str = Field("tts-1", description="A name from /models. OpenAI's give the default.")
    voice: str | None = Field(None, description="OpenAI's names give the model's default voice.")
    instructions: str | None = Field(None, max_length=2000, description="The direction.")
    response_format: Format = "mp3"
    speed: float = Field(1, ge=0.25, le=4, description="A pace, for a model that can set one.")
    stream_format: Literal["audio"] = "audio"
    settings: Settings = Field(Settings(), description="Further settings, as for a job.")


class SpeechResponse(LiveResponse):
    """A stream with work to do when it ends. A background task is skipped if the client leaves."""

    def __init__(self, *args: Any, on_end: Callable[[], Awaitable[None]], **keywords: Any) -> None:
        super().__init__(*args, **keywords)
        self._on_end = on_end

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            await self._on_end()


def to_settings(asked: SpeechRequest) -> Settings:
    settings = asked.settings
    model = settings.model if asked.model.startswith(OPENAI_MODELS) else asked.model
    spec = catalog.model_spec(model)
    is_stand_in = asked.voice in OPENAI_VOICES and spec.default_voice not in OPENAI_VOICES
    voice = settings.voice if is_stand_in else asked.voice or settings.voice
    options = settings.options
    if asked.speed != 1 and not spec.sets_delivery:
        if "speed" not in spec.options.model_fields:
            raise InputError(f'{model} takes no speed; give instructions such as "fast" or "slow"')
        options = options | {"speed": asked.speed}
    return settings.model_copy(update={"model": model, "voice": voice, "options": options})


def submit_speech(env: Environment, db: Database, token: Token, asked: SpeechRequest) -> int:
    settings = to_settings(asked)
    is_paced = asked.speed != 1 and catalog.model_spec(settings.model).sets_delivery
    direction = added(asked.instructions, f"{asked.speed:g}x" if is_paced else None)
    line = NewLine(text=asked.input, direction=direction)
    live = asked.response_format in STREAMED
    job = NewJob(lines=[line], settings=settings, priority=urgent(token), live=live, temporary=True)
    job_id = submit(db, to_submission(job, token, None)[0]).job_id
    if unserved := unserved_models(db, job_id):
        jobs.cancel(db, job_id)
        raise HTTPException(503, f"No worker serves {unserved[0]} just now")
    wake(env, db)
    return job_id


@router.post(
    "/v1/audio/speech",
    response_class=Response,
    responses={200: {"content": {kind: {} for kind in TYPES.values()}}},
)
async def create_speech(
    asked: SpeechRequest, request: Request, env: Env, db: Db, token: Caller
) -> Response:
    """Say one line. It becomes a job for a day, which the header Takesmith-Job names.

    MP3 and PCM are streamed as the search commits them. The other formats are sent once the take
    has been checked, with its flags in the header Takesmith-Flags.
    """
    job_id = await run_in_threadpool(submit_speech, env, db, token, asked)
    format_, headers = asked.response_format, DOWNLOAD | {"Takesmith-Job": str(job_id)}
    try:
        order_id = await run_in_threadpool(find_order, db, job_id, None, token.id)
        pcm, position = await next_audio(request, db, order_id, Position())
    except AttemptEndedError as error:  # as a 409, OpenAI's clients would send it again
        raise HTTPException(422, str(error), headers) from error
    except BaseException:
        await cancel(db, job_id)
        raise
    if position.finished:
        headers["Takesmith-Flags"] = await run_in_threadpool(flags, db, job_id)
    if format_ not in STREAMED:
        content = await run_in_threadpool(encode, pcm, position.sample_rate, format_)
        return Response(content, headers=headers, media_type=TYPES[format_])
    pieces = commits(request, db, order_id, pcm, position)
    body = (as_mp3 if format_ == "mp3" else as_raw)(pieces, position.sample_rate)
    return SpeechResponse(
        body, headers=headers, media_type=TYPES[format_], on_end=partial(cancel, db, job_id)
    )


async def cancel(db: Database, job_id: int) -> None:
    """Stop rendering for a client that has left. A finished take stays."""
    with anyio.CancelScope(shield=True):
        await run_in_threadpool(jobs.cancel, db, job_id)


def flags(db: Database, job_id: int) -> str:
    (row,) = rows(db, Query({"job": [job_id], "ships": [True]}, ["flags"]))
    return row["flags"] or "none"


async def as_raw(pieces: AsyncIterator[Pcm], rate: int) -> AsyncIterator[bytes]:
    """One resampler for the whole stream, so that there are no clicks between its pieces."""
    resampler = soxr.ResampleStream(rate, OPENAI_RATE, 1)
    async for pcm in pieces:
        yield to_pcm(resampler.resample_chunk(from_pcm(pcm))).astype("<i2").tobytes()
    yield to_pcm(resampler.resample_chunk(EMPTY, last=True)).astype("<i2").tobytes()
