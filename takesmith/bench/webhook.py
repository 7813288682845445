"""Posting a verdict to a URL. The URL is often a secret, so no message repeats it."""

import html

import httpx

from takesmith.bench.verdict import Verdict
from takesmith.errors import InputError, TakesmithError

TIMEOUT_S = 10


def check_webhook(url: str) -> None:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise InputError("The webhook must be an http or https URL")


def post_verdict(url: str, verdict: Verdict) -> None:
    """`text` is what chat services show. It is escaped, or a case's name could ping people."""
    text = html.escape("\n".join(verdict.summary()), quote=False)
    try:
        reply = httpx.post(url, json={"text": text, **verdict.model_dump()}, timeout=TIMEOUT_S)
    except httpx.HTTPError as error:
        raise TakesmithError(f"The webhook was not reached: {type(error).__name__}") from None
    if not reply.is_success:
        raise TakesmithError(f"The webhook answered with status {reply.status_code}")
