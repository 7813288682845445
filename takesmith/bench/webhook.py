"""Posting a verdict to a URL. The URL is often a secret, so no message repeats it."""

import html
import threading
from queue import Empty, SimpleQueue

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
    body = {"text": text, **verdict.model_dump()}
    results: SimpleQueue[str | None] = SimpleQueue()
    # httpx limits each read and not their sum, so a reply that trickles needs a deadline as well.
    threading.Thread(target=lambda: results.put(_post(url, body)), daemon=True).start()
    try:
        problem = results.get(timeout=TIMEOUT_S)
    except Empty:
        problem = f"did not answer within {TIMEOUT_S} s"
    if problem:
        raise TakesmithError(f"The webhook {problem}")


def _post(url: str, body: object) -> str | None:
    """What went wrong, if anything. The reply's body is not read."""
    try:
        with httpx2.stream("POST", url, json=body, timeout=TIMEOUT_S) as reply:
            return None if reply.is_success else f"answered with status {reply.status_code}"
    except httpx2.HTTPError as error:
        return f"was not reached: {type(error).__name__}"
