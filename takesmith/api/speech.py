"""Takesmith as an OpenAI-style speech server."""

from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import Any, Literal
from urllib.parse import quote

import anyio
import numpy as np
from fastapi import HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field, model_validator
from starlette.types import Receive, Scope, Send

from takesmith.actions.submit import submit
from takesmith.api import openai_names
from takesmith.api.guard import DOWNLOAD, Caller, Db, Env, guarded_router
from takesmith.api.speech_formats import (
    EVENTS,
    OPENAI_RATE,
    STREAMED,
    TYPES,
    Format,
    as_events,
    encoded,
)
from takesmith.api.speech_text import is_wordless, without_stray_words
from takesmith.api.stream import LiveResponse, commits, find_order, next_audio
from takesmith.api.submission import (
    NewJob,
    NewLine,
    offered_model,
    refuse_paths,
    to_submission,
    urgent,
)
from takesmith.db import jobs
from takesmith.db.database import Database
from takesmith.db.live import AttemptEndedError, Position
from takesmith.db.results import Query, rows
from takesmith.db.tokens import Token
from takesmith.db.workers import unserved_models
from takesmith.engine import catalog
from takesmith.engine.directions import added
from takesmith.engine.line import MAX_TEXT_CHARS, Line
from takesmith.engine.settings import Settings
from takesmith.engine.take import Pcm
from takesmith.environment import Environment
from takesmith.errors import InputError
from takesmith.ffmpeg import find_ffmpeg
from takesmith.worker.dispatch import wake

SILENCE = np.zeros(OPENAI_RATE // 4, np.int16)  # the answer to a line with no words
MOST_SHOWN_CHARS = 200  # in a header

router = guarded_router("speech")


class VoiceId(BaseModel):
    id: str


class SpeechRequest(BaseModel):
    model_config = ConfigDict(json_schema_extra={"examples": [{"input": "The bridge is out."}]})

    input: str = Field(min_length=1, max_length=MAX_TEXT_CHARS)
    model: str = Field("tts-1", description="A name from /models. OpenAI's give the default.")
    voice: str | VoiceId | None = Field(None, description="The model's name, or OpenAI's.")
    instructions: str | None = Field(None, max_length=2000, description="The direction.")
    response_format: Format = "mp3"
    speed: float = Field(1, ge=0.25, le=4, description="A pace, for a model that can set one.")
    stream_format: Literal["audio", "sse"] = "audio"
    settings: Settings = Field(Settings(), description="Further settings, as for a job.")

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, body: object) -> object:
        """Clients send a null for what their user left unset."""
        if not isinstance(body, dict):
            return body
        return {name: value for name, value in body.items() if value is not None}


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
    named = asked.voice.id if isinstance(asked.voice, VoiceId) else asked.voice
    model = openai_names.model_for(asked.model, named, settings.model)
    spec = offered_model(model, openai_names.MODELS)
    voice = openai_names.voice_for(named, spec, settings.voice)
    options = settings.options
    if asked.speed != 1 and not spec.sets_delivery:
        if "speed" not in spec.options.model_fields:
            raise InputError(f'{model} takes no speed; give instructions such as "fast" or "slow"')
        options = options | {"speed": asked.speed}
    return settings.model_copy(update={"model": model, "voice": voice, "options": options})


def check_request(asked: SpeechRequest) -> tuple[Settings, str]:
    """The settings, and the language that their voice speaks."""
    if asked.response_format == "aac":
        find_ffmpeg("AAC")
    settings = to_settings(asked)
    refuse_paths(settings)
    return settings, catalog.resolve(Line(id="1", text="A line."), settings).language


def submit_speech(
    env: Environment, db: Database, token: Token, asked: SpeechRequest, settings: Settings
) -> int:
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
    responses={200: {"content": {kind: {} for kind in (*TYPES.values(), EVENTS)}}},
)
async def create_speech(
    asked: SpeechRequest, request: Request, env: Env, db: Db, token: Caller
) -> Response:
    """Say one line. It becomes a job for a day, which the header Takesmith-Job names.

    MP3 and PCM are streamed as the search commits them. The other formats are sent once the take
    has been checked, with its flags in the header Takesmith-Flags.
    """
    settings, language = await run_in_threadpool(check_request, asked)
    asked.input, left_out = without_stray_words(asked.input, language)
    headers = dict(DOWNLOAD)
    if left_out:
        headers["Takesmith-Left-Out"] = quote(" ".join(left_out)[:MOST_SHOWN_CHARS])
    if await run_in_threadpool(is_wordless, asked.input):
        return await whole_reply(asked, SILENCE, OPENAI_RATE, headers)
    job_id = await run_in_threadpool(submit_speech, env, db, token, asked, settings)
    headers["Takesmith-Job"] = str(job_id)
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
    if asked.response_format not in STREAMED:
        return await whole_reply(asked, pcm, position.sample_rate, headers)
    pieces = commits(request, db, order_id, pcm, position)
    body, media_type = reply_body(asked, pieces, position.sample_rate)
    return SpeechResponse(
        body, headers=headers, media_type=media_type, on_end=partial(cancel, db, job_id)
    )


def reply_body(
    asked: SpeechRequest, pieces: AsyncIterator[Pcm], rate: int
) -> tuple[AsyncIterator[bytes], str]:
    """The body, and its media type."""
    audio = encoded(pieces, rate, asked.response_format)
    if asked.stream_format == "sse":
        return as_events(audio), EVENTS
    return audio, TYPES[asked.response_format]


async def whole_reply(
    asked: SpeechRequest, pcm: Pcm, rate: int, headers: dict[str, str]
) -> Response:
    async def one_piece() -> AsyncIterator[Pcm]:
        yield pcm

    body, media_type = reply_body(asked, one_piece(), rate)
    return Response(b"".join([data async for data in body]), headers=headers, media_type=media_type)


async def cancel(db: Database, job_id: int) -> None:
    """Stop rendering for a client that has left. A finished take stays."""
    with anyio.CancelScope(shield=True):
        await run_in_threadpool(jobs.cancel, db, job_id)


def flags(db: Database, job_id: int) -> str:
    (row,) = rows(db, Query({"job": [job_id], "ships": [True]}, ["flags"]))
    return row["flags"] or "none"
