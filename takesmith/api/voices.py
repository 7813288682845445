"""What can speak: the models, and the reference clips that a token has uploaded."""

import logging
from typing import Annotated, Any

from fastapi import HTTPException, Path, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from takesmith.actions.clips import add_clip
from takesmith.api.guard import Db, Owner, Problem, file_body, guarded_router
from takesmith.api.submission import offered_model
from takesmith.db import clips
from takesmith.db.workers import list_workers
from takesmith.engine import catalog
from takesmith.engine.methods import MethodName
from takesmith.engine.models.spec import VoiceInfo
from takesmith.errors import ModelUnavailableError

log = logging.getLogger(__name__)

router = guarded_router("voices")


class Model(BaseModel):
    name: str
    methods: list[MethodName]
    default_method: MethodName
    default_voice: str | None
    takes_clips: bool
    workers: int = Field(description="How many living workers serve it.")
    options: dict[str, Any] = Field(description="The JSON Schema of its options.")


class Clip(BaseModel):
    voice: str = Field(description="Give this as the voice of a line or a job.")
    name: str
    bytes: int
    created_at: float


@router.get("/models")
def list_models(db: Db) -> list[Model]:
    workers = list_workers(db)
    return [
        Model(
            name=spec.name,
            methods=spec.methods,
            default_method=spec.default_method,
            default_voice=spec.default_voice,
            takes_clips=spec.takes_clips,
            workers=sum(spec.name in worker.models for worker in workers),
            options=spec.options.model_json_schema(),
        )
        for spec in catalog.MODELS.working()
        if not spec.needs_paths
    ]


@router.get("/voices", responses={503: {"model": Problem}})
def list_voices(model: str, language: str | None = None) -> list[VoiceInfo]:
    """A model's voices. To hear one, submit a line with it."""
    spec = offered_model(model)
    try:
        return [voice for voice in spec.voices() if voice.speaks(language)]
    except ModelUnavailableError as error:
        log.warning("%s", error)  # it may name the server's folders
        raise HTTPException(503, f"The voices of {model} cannot be listed just now") from error


@router.post("/clips", status_code=201, openapi_extra=file_body("audio/*"))
async def upload_clip(
    request: Request,
    db: Db,
    owner: Owner,
    name: Annotated[str, Query(max_length=200, pattern=r"^[^\x00]+$")] = "clip",
) -> Clip:
    """The body is a WAV, FLAC, Ogg or MP3 file. Only this token can use it."""
    voice = await run_in_threadpool(add_clip, db, await request.body(), name, owner)
    stored = await run_in_threadpool(list_clips, db, owner)
    return next(clip for clip in stored if clip.voice == voice)


@router.get("/clips")
def list_clips(db: Db, owner: Owner) -> list[Clip]:
    return [Clip(**row) for row in clips.list_clips(db, owner)]


@router.delete("/clips/{voice}", status_code=204)
def delete_clip(voice: Annotated[str, Path(pattern=r"^clip:\w+$")], db: Db, owner: Owner) -> None:
    """Takes made with the clip stay until their jobs are deleted."""
    clips.delete_clip(db, voice, owner)
