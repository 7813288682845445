"""Sending one request to the speech server, and telling its kinds of failure apart.

Messages from here are stored with jobs and shown to API clients, so they hold neither the
server's address nor its key.
"""

import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Self

import httpx2
from pydantic import BaseModel, ConfigDict, Field, HttpUrl, SecretStr, ValidationError

from takesmith.engine.models.server.secrets import MASK, PIECE_CHARS, Secrets
from takesmith.errors import ModelUnavailableError, TakesmithError, explain

PREFIX = "TAKESMITH_SERVER_"
MAX_REPLY_BYTES = 100_000_000
MAX_READ_CHARS, MAX_REASON_CHARS = 3000, 300  # of an error's text: what is read, and what is kept
MAX_RETRY_AFTER_S = 3600
CONNECT_S = 10


class UnavailableError(TakesmithError):
    """The server is down or overloaded, whatever it is asked."""

    def __init__(self, message: str, retry_after_s: float | None = None) -> None:
        super().__init__(message)
        self.retry_after_s = retry_after_s


class BadReplyError(TakesmithError):
    """The server failed on this request. The fault may lie with the server or with the line."""


class NoAnswerError(BadReplyError):
    """The server said nothing in time, or a gateway in front of it could not reach it."""


class RefusedError(TakesmithError):
    """The server is up, and does not take this request."""


class ForbiddenError(ModelUnavailableError):
    """The key may not be used. That may hold for this request alone."""


class Configuration(BaseModel):
    """Each field is read from the environment variable of its name, after the prefix."""

    model_config = ConfigDict(alias_generator=lambda name: PREFIX + name.upper())

    url: HttpUrl = Field(repr=False)
    key: SecretStr | None = None
    requests: int = Field(4, ge=1, le=64)  # in flight at once
    timeout: float = Field(120, gt=0, le=3600)  # seconds for one reply

    @classmethod
    def read(cls) -> Self:
        try:
            found = cls.model_validate({k: v.strip() for k, v in os.environ.items() if v.strip()})
        except ValidationError as error:
            # Not chained, since the cause would print the environment.
            raise ModelUnavailableError(
                f"The worker's environment does not name a speech server. {explain(error)}"
            ) from None
        key = found.key.get_secret_value() if found.key else ""
        if not (key.isascii() and key.isprintable()):
            raise ModelUnavailableError(f"{PREFIX}KEY holds a character that no key has")
        return found


class Connection:
    def __init__(self, configuration: Configuration) -> None:
        self._timeout_s = configuration.timeout
        key = configuration.key.get_secret_value() if configuration.key else ""
        base = httpx2.URL(str(configuration.url))
        self._secrets = Secrets(filter(None, (key, *_secrets_in(base))))
        self._url = base.copy_with(path=base.path.rstrip("/") + "/audio/speech")
        self._client = httpx2.Client(
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx2.Timeout(self._timeout_s, connect=min(CONNECT_S, self._timeout_s)),
            follow_redirects=False,
            # A proxy only tunnels HTTPS, but it would read the key of a plain request.
            trust_env=base.scheme == "https",
        )

    def post(self, body: Mapping[str, object]) -> bytes:
        """The body of a successful reply."""
        deadline = time.monotonic() + self._timeout_s
        try:
            with self._client.stream("POST", self._url, json=body) as response:
                data = _read(response, deadline)
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            raise UnavailableError(f"Cannot reach the speech server: {self._safe(error)}") from None
        except httpx2.TimeoutException:
            late = f"The speech server took over {self._timeout_s:g} s ({PREFIX}TIMEOUT)"
            raise NoAnswerError(late) from None
        except httpx2.RequestError as error:
            raise BadReplyError(f"The speech server broke off: {self._safe(error)}") from None
        if not response.is_success:
            raise self._refusal(response, data)
        return data

    def _refusal(self, response: httpx2.Response, data: bytes) -> TakesmithError:
        status = response.status_code
        answered = f"The speech server answered {status}"
        if status in (401, 403):  # its reply may quote a part of the key
            kind = ForbiddenError if status == 403 else ModelUnavailableError
            return kind(f"{answered}. Check {PREFIX}KEY on the worker")
        if 300 <= status < 400:
            return ModelUnavailableError(
                f"{answered}, and redirects are not followed. Set {PREFIX}URL to the final address"
            )
        message = f"{answered}: {self._safe(data[:MAX_READ_CHARS].decode(errors='replace'))}"
        if status == 402 or b"insufficient_quota" in data:  # OpenAI's is a 429, but does not pass
            return ModelUnavailableError(message)
        retry_after_s = retry_after(response.headers.get("Retry-After", ""))
        if status in (429, 503) or (status >= 500 and retry_after_s is not None):
            return UnavailableError(message, retry_after_s)
        if status in (408, 502, 504):
            return NoAnswerError(message)
        if status >= 500:
            return BadReplyError(message)
        is_usual_path = self._url.path.endswith("/v1/audio/speech")
        if status == 404 and not (is_usual_path or re.search("(?i)voice|model", message)):
            message += f" ({PREFIX}URL should end in /v1)"
        return RefusedError(message)

    def _safe(self, reason: object) -> str:
        """Another party's words as one short, printable line, without our secrets."""
        text = str(reason)[:MAX_READ_CHARS].replace(self._url.host, MASK)
        return "".join(filter(str.isprintable, self._secrets.masked(text)))[:MAX_REASON_CHARS]


def _secrets_in(url: httpx2.URL) -> list[str]:
    """A short value such as the 1 of `v=1` is no key, and masking it would hide every message."""
    query = [
        value or name
        for name, value in url.params.multi_items()
        if len(value or name) >= PIECE_CHARS or re.search("(?i)key|token|secret|pass|auth", name)
    ]
    return [url.password or url.username, *query]


def _read(response: httpx2.Response, deadline: float) -> bytes:
    """The client's own timeout is for each read, so a reply that trickles would never meet it."""
    data = bytearray()
    for piece in response.iter_bytes():
        data += piece
        if len(data) > MAX_REPLY_BYTES:
            raise BadReplyError(f"The speech server sent over {MAX_REPLY_BYTES // 10**6} MB")
        if time.monotonic() > deadline:
            raise httpx2.ReadTimeout("the reply is too slow")
    return bytes(data)


def retry_after(header: str) -> float | None:
    """The seconds that a Retry-After header asks for, as a number or as a date."""
    for read in (float, lambda date: parsedate_to_datetime(date).timestamp() - time.time()):
        with suppress(ValueError):
            return min(MAX_RETRY_AFTER_S, max(0.0, read(header)))
    return None
