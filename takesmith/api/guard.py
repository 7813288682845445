"""What every request passes before its route sees it: the token, and the limits on its body."""

from collections.abc import AsyncGenerator, Callable, Coroutine
from typing import Annotated, Any

import pydantic_core
from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from pydantic import BaseModel

from takesmith.db.clips import MAX_CLIP_BYTES
from takesmith.db.database import Database
from takesmith.db.tokens import find_owner
from takesmith.environment import Environment

MAX_BODY_BYTES = MAX_CLIP_BYTES

bearer = HTTPBearer(auto_error=False, description="A token from `takesmith token create`.")


class Problem(BaseModel):
    detail: str


async def authenticate(request: Request) -> int:
    """The id of the request's token."""
    given = await bearer(request)
    owner = given and await run_in_threadpool(find_owner, request.app.state.db, given.credentials)
    if not owner:
        detail = "The token is unknown or revoked" if given else "Send Authorization: Bearer TOKEN"
        raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})
    return owner


class LimitedRequest(Request):
    async def stream(self) -> AsyncGenerator[bytes, None]:
        _check_size(int(self.headers.get("content-length", 0)))
        size = 0
        async for piece in super().stream():
            size += len(piece)
            _check_size(size)
            yield piece

    async def json(self) -> Any:
        """Refuse what the standard parser accepts and SQL cannot hold: NaN, NUL, half a pair."""
        body = await self.body()
        if rb"\u0000" in body.replace(rb"\\", b""):
            raise HTTPException(422, "The body holds a NUL character")
        try:
            return pydantic_core.from_json(body, allow_inf_nan=False)
        except ValueError as error:
            raise HTTPException(422, f"The body is not UTF-8 JSON: {error}") from error


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise HTTPException(413, f"The body is larger than {MAX_BODY_BYTES // 10**6} MB")


class GuardedRoute(APIRoute):
    """A dependency would check the token only after the body had been read and parsed."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            request.state.owner = await authenticate(request)
            return await handle(LimitedRequest(request.scope, request.receive))

        return guarded


def guarded_router(tag: str) -> APIRouter:
    return APIRouter(
        route_class=GuardedRoute,
        dependencies=[Depends(bearer)],  # so that the OpenAPI document asks for a token
        responses={"4XX": {"model": Problem}},
        tags=[tag],
    )


def from_request(read: Callable[[Request], object]) -> Any:
    async def dependency(request: Request) -> object:
        return read(request)

    return Depends(dependency)


Db = Annotated[Database, from_request(lambda request: request.app.state.db)]
Env = Annotated[Environment, from_request(lambda request: request.app.state.env)]
Owner = Annotated[int, from_request(lambda request: request.state.owner)]
