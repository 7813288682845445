"""What every request passes before its route sees it: its token, and the parsing of its body."""

import asyncio
import codecs
import secrets
from collections.abc import Callable, Coroutine
from typing import Annotated, Any

import pydantic_core
from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from takesmith.db.database import Database
from takesmith.db.jobs import require_job
from takesmith.db.tokens import Token, find_token
from takesmith.environment import Environment

# Shown in place, audio would be fetched again by a player that cannot send the token.
DOWNLOAD = {"Content-Disposition": "attachment"}
CHALLENGE = {"WWW-Authenticate": "Bearer"}
COME_BACK = {"Retry-After": "1"}  # the page waits for the server when it is told this

bearer = HTTPBearer(auto_error=False, description="A token from `takesmith token create`.")


class Problem(BaseModel):
    detail: str


async def authenticate(request: Request) -> Token:
    given = await bearer(request)
    if not given:
        raise HTTPException(401, "Send Authorization: Bearer TOKEN", CHALLENGE)
    own = request.app.state.own_secret
    if own and secrets.compare_digest(own.encode(), given.credentials.encode()):
        return Token(None)
    token = await run_in_threadpool(find_token, request.app.state.db, given.credentials)
    if token is None:
        raise HTTPException(401, "The token is unknown or revoked", CHALLENGE)
    return token


async def keep_waiting(request: Request, seconds: float) -> None:
    """Sleep between two looks at the database, unless the client or the server is leaving."""
    if request.app.state.is_stopping():
        raise HTTPException(503, "The server is stopping", COME_BACK)
    if await request.is_disconnected():
        raise ClientDisconnect
    await asyncio.sleep(seconds)


class StrictRequest(Request):
    async def json(self) -> Any:
        """Refuse what the standard parser accepts and SQL cannot hold: NaN, NUL, half a pair."""
        body = (await self.body()).removeprefix(codecs.BOM_UTF8)
        if rb"\u0000" in body.replace(rb"\\", b""):
            raise HTTPException(422, "The body holds a NUL character")
        try:
            return pydantic_core.from_json(body, allow_inf_nan=False)
        except ValueError as error:
            raise HTTPException(422, f"The body is not UTF-8 JSON: {error}") from error


class GuardedRoute(APIRoute):
    """A dependency would check the token only after the body had been read and parsed."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            request.state.token = await authenticate(request)
            response = await handle(StrictRequest(request.scope, request.receive))
            # A browser's cache would give one token's audio to the next.
            response.headers["Cache-Control"] = "no-store"
            if newer := getattr(request.state, "newer", None):  # see `visible_job`
                response.headers["Takesmith-Newer-Job"] = str(newer)
            return response

        return guarded


def guarded_router(tag: str) -> APIRouter:
    return APIRouter(
        route_class=GuardedRoute,
        dependencies=[Depends(bearer)],  # so that the OpenAPI document asks for a token
        responses={"4XX": {"model": Problem}},
        tags=[tag],
    )


def file_body(media_type: str) -> dict[str, Any]:
    """What the OpenAPI document says of a route whose body is a file."""
    content = {media_type: {"schema": {"type": "string", "format": "binary"}}}
    return {"requestBody": {"required": True, "content": content}}


def from_request(read: Callable[[Request], object]) -> Any:
    async def dependency(request: Request) -> object:
        return read(request)

    return Depends(dependency)


Db = Annotated[Database, from_request(lambda request: request.app.state.db)]
Env = Annotated[Environment, from_request(lambda request: request.app.state.env)]
Caller = Annotated[Token, from_request(lambda request: request.state.token)]
Owner = Annotated[int | None, from_request(lambda request: request.state.token.id)]


def visible_job(job: int, request: Request, db: Db, owner: Owner) -> int:
    request.state.newer = require_job(db, job, owner).newer
    return job


JobId = Annotated[int, Depends(visible_job)]  # the path's job, if the token may see it
