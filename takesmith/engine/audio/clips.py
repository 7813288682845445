"""From a reference clip's file to what a model makes of it."""

import io
from collections.abc import Callable
from typing import Generic, TypeVar

from takesmith.engine.audio import Samples, read_mono, resample
from takesmith.engine.audio.levels import FRAME_S, levels, sounding_frames, voiced_seconds
from takesmith.engine.order import Order
from takesmith.errors import InputError

MIN_S, MAX_S = 0.5, 15.0
READ_S = 60  # how far into the file to look for the voice
REMEMBERED = 256
Encoding = TypeVar("Encoding")


def decode_clip(data: bytes, rate: int) -> Samples:
    """Up to MAX_S seconds in mono, from where the sound starts."""
    audio = resample(*read_mono(io.BytesIO(data), READ_S), rate)
    if voiced_seconds(audio, rate) < MIN_S:
        raise InputError(f"The reference clip has under {MIN_S} s of sound in its first {READ_S} s")
    first = sounding_frames(levels(audio, rate)).start
    return audio[round(first * FRAME_S * rate) :][: round(MAX_S * rate)]


class ClipCache(Generic[Encoding]):
    """Encodes each clip once. It writes nothing to disk, because clips are private."""

    def __init__(
        self, encode: Callable[[Samples], Encoding], rate: int, longest_s: float = MAX_S
    ) -> None:
        self._encode = encode
        self._longest = round(longest_s * rate)
        self._rate = rate
        self._known: dict[object, Encoding] = {}

    def get(self, order: Order) -> Encoding | None:
        if order.clip is None:
            return None
        key = (order.settings.voice, hash(order.clip))
        if key not in self._known:
            if len(self._known) == REMEMBERED:
                del self._known[next(iter(self._known))]
            self._known[key] = self._encode(decode_clip(order.clip, self._rate)[: self._longest])
        return self._known[key]
