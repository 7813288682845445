"""A take's phonemes in a few bytes each, since a book has half a million of them."""

import json
import zlib
from collections.abc import Sequence

import numpy as np

from takesmith.engine.take import Phoneme


def pack(phonemes: Sequence[Phoneme]) -> bytes | None:
    """Times are kept as the milliseconds from each edge to the next, which recur."""
    if not phonemes:
        return None
    edges_ms = [round(1000 * edge_s) for each in phonemes for edge_s in (each.start_s, each.end_s)]
    sounds = [" " * each.opens_word + each.ipa for each in phonemes]
    columns = sounds, np.diff(edges_ms, prepend=0).tolist()
    return zlib.compress(json.dumps(columns, ensure_ascii=False, separators=(",", ":")).encode())


def unpack(packed: bytes | None) -> tuple[Phoneme, ...]:
    if not packed:
        return ()
    sounds, steps_ms = json.loads(zlib.decompress(packed))
    spans = (np.cumsum(steps_ms) / 1000).reshape(-1, 2).tolist()
    return tuple(
        Phoneme(sound.lstrip(), start_s, end_s, sound.startswith(" "))
        for sound, (start_s, end_s) in zip(sounds, spans, strict=True)
    )
