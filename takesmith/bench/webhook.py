"""Posting a verdict to a URL. The URL is often a secret, so no message repeats it."""

import html

import httpx2

from takesmith.bench.verdict import Verdict
from takesmith.errors import InputError, TakesmithError

TIMEOUT_S = 10


def check_webhook(url: str) -> None:
    try:
        parsed = httpx2.URL(url)
    except httpx2.InvalidURL:
        parsed = httpx2.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise InputError("The webhook must be an http or https URL")


def post_verdict(url: str, verdict: Verdict) -> None:
    """`text` is what chat services show. It is escaped, or a case's name could ping people."""
    text = html.escape("\n".join(verdict.summary()), quote=False)
    try:
        reply = httpx2.post(url, json={"text": text, **verdict.model_dump()}, timeout=TIMEOUT_S)
    except httpx2.HTTPError as error:
        raise TakesmithError(f"The webhook was not reached: {type(error).__name__}") from None
    if not reply.is_success:
        raise TakesmithError(f"The webhook answered with status {reply.status_code}")
