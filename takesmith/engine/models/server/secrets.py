"""Keeping the worker's secrets out of what the server said, however the server quoted them."""

import base64
import html
import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

MASK = "***"
PIECE_CHARS = 8  # servers also quote a key in part, or break it over lines
MOST_LAYERS = 4  # each proxy on the way may have escaped the reply again

_CODE_ESCAPE = re.compile(r"\\+(?:u([0-9a-f]{4})|x([0-9a-f]{2}))", re.I)


class Secrets:
    """Only letters and digits are compared, since it is the other characters that get escaped."""

    def __init__(self, secrets: Iterable[str]) -> None:
        forms = (_letters(form) for secret in secrets for form in _encodings(secret))
        self._pieces = {
            form[start : start + PIECE_CHARS]
            for form in filter(None, forms)
            for start in range(max(1, len(form) - PIECE_CHARS + 1))
        }

    def masked(self, text: str) -> str:
        """The text on one line, without the words that hold a piece of a secret."""
        line = " ".join(MASK if self._are_in(word) else word for word in text.split())
        return MASK if self._are_in(line) else line

    def _are_in(self, text: str) -> bool:
        readings = set(map(_letters, _unescapings(text)))
        return any(piece in reading for reading in readings for piece in self._pieces)


def _encodings(secret: str) -> Iterator[str]:
    yield from _unescapings(secret)
    data = secret.encode()
    if len(data) >= PIECE_CHARS:
        yield data.hex()
        # Base64 depends on where in a longer text the secret starts.
        yield from (base64.b64encode(data[start:]).decode() for start in range(3))


def _unescapings(text: str) -> Iterator[str]:
    """The text, and what is left as each layer of JSON, URL and HTML escapes is taken off."""
    for _ in range(MOST_LAYERS):
        yield text
        text = _CODE_ESCAPE.sub(lambda code: chr(int(code[1] or code[2], 16)), text)
        text = html.unescape(unquote(text))
    yield text


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()
