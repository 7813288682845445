"""The application: its routes, its page, and how errors are answered."""

import errno
import logging
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel, Field
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from takesmith.api import (
    deciding,
    doubts,
    files,
    jobs,
    lines,
    results,
    speech,
    speech_lists,
    stream,
    takes,
    uploads,
    voices,
)
from takesmith.api.guard import COME_BACK, Db, Problem
from takesmith.api.wording import in_api_terms
from takesmith.db.database import Database, DatabaseUnavailableError
from takesmith.db.jobs import ConflictError, NotFoundError, QueueCapError
from takesmith.db.live import AttemptEndedError
from takesmith.db.workers import list_workers
from takesmith.environment import Environment
from takesmith.errors import InputError, TakesmithError, explain
from takesmith.script.clips import MAX_CLIP_BYTES
from takesmith.widgets import WIDGETS

log = logging.getLogger(__name__)

PAGE = Path(__file__).parent / "page"
PAGE_POLICY = "default-src 'self'; media-src blob:; img-src 'self'; frame-ancestors 'none'"
MAX_BODY_BYTES = MAX_CLIP_BYTES
MAX_DETAIL_CHARS = 2000
STATUSES: dict[type[Exception], int] = {
    InputError: 422,
    NotFoundError: 404,
    ConflictError: 409,
    AttemptEndedError: 409,
    QueueCapError: 429,
    ClientDisconnect: 400,
}

public = APIRouter()  # what needs no token, and shows nobody's data


class Health(BaseModel):
    status: str = "ok"
    workers: int = Field(description="How many are alive.")


@public.get("/health", responses={503: {"model": Problem}}, tags=["health"])
def health(db: Db) -> Health:
    """Answers 200 while the database does, which is all that taking a job needs."""
    return Health(workers=len(list_workers(db)))


@public.get("/", include_in_schema=False)
def page() -> FileResponse:
    return FileResponse(PAGE / "index.html", headers={"Content-Security-Policy": PAGE_POLICY})


def create_app(
    env: Environment,
    db: Database,
    is_stopping: Callable[[], bool] = lambda: False,
    own_secret: str | None = None,
) -> FastAPI:
    """`own_secret` is a token that stands for the user who runs the server, and sees every job."""
    # The stock /docs runs scripts from a CDN, which could read the token that the page stores.
    app = FastAPIOffline(title="Takesmith", version=version("takesmith"), redoc_url=None)
    app.add_middleware(limit_bodies)
    app.state.env, app.state.db, app.state.is_stopping = env, db, is_stopping
    app.state.own_secret = own_secret
    about_jobs = jobs, lines, deciding, doubts, files, uploads, stream
    for routes in (*about_jobs, results, takes, voices, speech):
        app.include_router(routes.router)
    app.include_router(speech_lists.router)
    app.include_router(speech_lists.tokenless)
    app.include_router(public)
    app.mount("/widgets", StaticFiles(directory=WIDGETS))
    app.mount("/page", StaticFiles(directory=PAGE))
    for kind in STATUSES:
        app.add_exception_handler(kind, answer_error)
    for kind in (TakesmithError, OSError):
        app.add_exception_handler(kind, answer_failure)
    app.add_exception_handler(HTTPException, answer_refusal)
    app.add_exception_handler(RequestValidationError, answer_invalid)
    app.add_exception_handler(DatabaseUnavailableError, answer_unavailable)
    return app


def limit_bodies(app: ASGIApp) -> ASGIApp:
    """Starlette's limit, with a refusal that says what it is."""
    limited = RequestBodyLimitMiddleware(app, MAX_BODY_BYTES)
    detail = f"That is larger than {MAX_BODY_BYTES // 10**6} MB, the most that the server takes"

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        is_refused = False

        async def reword(message: Message) -> None:
            nonlocal is_refused
            is_refused |= message.get("status") == 413
            if not is_refused:
                await send(message)

        await limited(scope, receive, reword)
        if is_refused:
            await problem(Request(scope), 413, detail)(scope, receive, send)

    return serve


def problem(request: Request, status: int, detail: str) -> JSONResponse:
    body: dict[str, object] = {"detail": in_api_terms(detail[:MAX_DETAIL_CHARS])}
    if request.url.path.startswith("/v1/"):  # where OpenAI's clients look for the reason
        body["error"] = {"message": body["detail"]}
    return JSONResponse(body, status)


def answer_refusal(request: Request, error: Any) -> JSONResponse:
    response = problem(request, error.status_code, error.detail)
    response.headers.update(error.headers or {})
    return response


def answer_error(request: Request, error: Exception) -> JSONResponse:
    status = next(STATUSES[kind] for kind in type(error).mro() if kind in STATUSES)
    return problem(request, status, str(error))


def answer_failure(request: Request, error: Exception) -> JSONResponse:
    """The server could not do its part, as when its disk is full or FFmpeg is killed."""
    log.error("%s %s failed", request.method, request.url.path, exc_info=error)
    cause = error if isinstance(error, OSError) else error.__cause__
    if not isinstance(cause, OSError):
        return problem(request, 500, str(error))
    if cause.errno in (errno.ENOSPC, errno.EDQUOT):
        return problem(request, 507, "The server's disk is full. Try again when it has space.")
    # The whole message would name the server's folders.
    return problem(request, 500, f"The server cannot use its disk: {cause.strerror}")


def answer_invalid(request: Request, error: Any) -> JSONResponse:
    if isinstance(error.body, bytes):  # it was not parsed
        return problem(request, 415, "Send the body with Content-Type: application/json")
    return problem(request, 422, explain(error))


def answer_unavailable(request: Request, error: Exception) -> JSONResponse:
    log.warning("%s", error)  # it names the database, which is not the client's business
    return answer_refusal(
        request, HTTPException(503, "The database cannot be reached just now", COME_BACK)
    )
