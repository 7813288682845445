"""Sending one request to the speech server, and telling its kinds of failure apart.

Messages from here are stored with jobs and shown to API clients, so they hold neither the
server's address nor its key.
"""

import os
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Self

import httpx2
from pydantic import BaseModel, ConfigDict, Field, HttpUrl, SecretStr, ValidationError

from takesmith.errors import ModelUnavailableError, TakesmithError, explain

PREFIX = "TAKESMITH_SERVER_"
MAX_REPLY_BYTES = 100_000_000
MAX_REASON_CHARS = 300
MAX_RETRY_AFTER_S = 3600
CONNECT_S = 10


class UnavailableError(TakesmithError):
    """The server is down or overloaded, whatever it is asked."""

    def __init__(self, message: str, retry_after_s: float | None = None) -> None:
        super().__init__(message)
        self.retry_after_s = retry_after_s


class BadReplyError(TakesmithError):
    """The server failed on this request. The fault may lie with the server or with the line."""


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
        self._key = configuration.key.get_secret_value() if configuration.key else ""
        base = httpx2.URL(str(configuration.url))
        self._url = base.copy_with(path=base.path.rstrip("/") + "/audio/speech")
        self._client = httpx2.Client(
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=httpx2.Timeout(self._timeout_s, connect=min(CONNECT_S, self._timeout_s)),
            follow_redirects=False,
            # A proxy only tunnels HTTPS, but it would read the key of a plain request.
            trust_env=base.scheme == "https",
        )

    def post(self, body: dict[str, object]) -> bytes:
        """The body of a successful reply."""
        deadline = time.monotonic() + self._timeout_s
        try:
            with self._client.stream("POST", self._url, json=body) as response:
                data = _read(response, deadline)
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            raise UnavailableError(f"Cannot reach the speech server: {self._safe(error)}") from None
        except httpx2.TimeoutException:
            late = f"The speech server took over {self._timeout_s:g} s ({PREFIX}TIMEOUT)"
            raise BadReplyError(late) from None
        except httpx2.RequestError as error:
            raise BadReplyError(f"The speech server broke off: {self._safe(error)}") from None
        if not response.is_success:
            raise self._refusal(response, data)
        return data

    def _refusal(self, response: httpx2.Response, data: bytes) -> TakesmithError:
        status = response.status_code
        answered = f"The speech server answered {status}"
        if status in (401, 403):  # its reply may quote a part of the key
            return ModelUnavailableError(f"{answered}. Check {PREFIX}KEY on the worker")
        if 300 <= status < 400:
            return ModelUnavailableError(
                f"{answered}, and redirects are not followed. Set {PREFIX}URL to the final address"
            )
        message = f"{answered}: {self._safe(data.decode(errors='replace'))}"
        retry_after_s = retry_after(response.headers.get("Retry-After", ""))
        if status in (429, 503) or (status >= 500 and retry_after_s is not None):
            return UnavailableError(message, retry_after_s)
        if status >= 500 or status == 408:
            return BadReplyError(message)
        hint = f" ({PREFIX}URL should end in /v1)" if status == 404 else ""
        return TakesmithError(message + hint)

    def _safe(self, reason: object) -> str:
        """Another party's words as one short, printable line, without our secrets."""
        text = str(reason)
        for secret in filter(None, (self._key, self._url.password, self._url.host)):
            text = text.replace(secret, "***")
        line = " ".join(text[: 10 * MAX_REASON_CHARS].split())
        return "".join(filter(str.isprintable, line))[:MAX_REASON_CHARS]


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
