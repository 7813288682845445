"""The lists of models and voices that OpenAI's clients ask for."""

from contextlib import suppress

from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel

from takesmith.api import openai_names, voices
from takesmith.api.guard import Db, authenticate, bearer, guarded_router
from takesmith.db.database import Database
from takesmith.engine.models.kokoro.spec import SPEC as KOKORO

router = guarded_router("speech")
# Open WebUI sends no key for these. Without one, they give only names that every install has.
tokenless = APIRouter(tags=["speech"])


class ListedModel(BaseModel):
    id: str
    object: str = "model"
    created: int = 0
    owned_by: str = "takesmith"


class OpenAIModels(BaseModel):
    object: str = "list"
    data: list[ListedModel]


class Named(BaseModel):
    id: str
    name: str


@router.get("/v1/models")
def list_openai_models(db: Db) -> OpenAIModels:
    """OpenAI's names, and the models that a worker serves."""
    names = [*openai_names.MODELS, *served_models(db)]
    return OpenAIModels(data=[ListedModel(id=name) for name in names])


@router.get("/v1/models/{model}")
def get_openai_model(model: str, db: Db) -> ListedModel:
    """One of the models that /v1/models lists. Some clients ask for it to test their settings."""
    if not (model.startswith(openai_names.MODELS) or model in served_models(db)):
        raise HTTPException(404, f"No worker serves the model {model!r}; see /v1/models")
    return ListedModel(id=model)


@tokenless.get("/v1/audio/models")
async def list_speech_models(request: Request, db: Db) -> dict[str, list[Named]]:
    """With no token, it lists Piper and Kokoro in place of the models that are served."""
    own = list(openai_names.MODELS_WITH_STAND_INS)
    if await has_token(request):
        own = await run_in_threadpool(served_models, db)
    return {"models": named([*openai_names.MODELS, *own])}


@tokenless.get("/v1/audio/voices")
async def list_speech_voices(
    request: Request, db: Db, model: str = "tts-1"
) -> dict[str, list[Named]]:
    """OpenAI's names, and the voices of a model or of all that are served.

    With no token, it lists OpenAI's names and Kokoro's.
    """
    own = [voice.voice for voice in KOKORO.voices()]
    if await has_token(request):
        own = await run_in_threadpool(voices_of, db, model)
    return {"voices": named([*openai_names.VOICES, *own])}


async def has_token(request: Request) -> bool:
    """A wrong one is refused."""
    return bool(await bearer(request) and await authenticate(request))


def served_models(db: Database) -> list[str]:
    return [model.name for model in voices.list_models(db) if model.workers]


def voices_of(db: Database, model: str) -> list[str]:
    found: list[str] = []
    for name in served_models(db) if model.startswith(openai_names.MODELS) else [model]:
        with suppress(HTTPException):  # one list that cannot be downloaded need not hide the rest
            found += [voice.voice for voice in voices.list_voices(name)]
    return found


def named(names: list[str]) -> list[Named]:
    return [Named(id=name, name=name) for name in names]
