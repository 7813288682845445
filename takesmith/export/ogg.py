"""Vorbis and Opus. libsndfile takes their bit rates as a compression level from 0 to 1."""

import io
import struct
from functools import cache

import soundfile

VORBIS_COMPRESSION = 0.1  # at the default, 0.6, sibilants overshoot by 3 dB and clip
OPUS_KBPS = 48
OPUS_RATES = (16_000, 24_000, 48_000)
OPUS_LOWEST_KBPS, OPUS_HIGHEST_KBPS = 6, 256


def opus_rate(rate: int) -> int:
    return next((allowed for allowed in OPUS_RATES if allowed >= rate), OPUS_RATES[-1])


def opus_level(kbps: int | None) -> float:
    span = OPUS_HIGHEST_KBPS - OPUS_LOWEST_KBPS
    return max(0, (OPUS_HIGHEST_KBPS - (kbps or OPUS_KBPS)) / span)


@cache
def vorbis_level(rate: int, kbps: int | None) -> float:
    """Vorbis is set by quality. This is the level whose nominal bit rate is nearest."""
    if not kbps:
        return VORBIS_COMPRESSION
    levels = (step / 20 for step in range(21))
    return min(levels, key=lambda level: abs(_nominal_bits(rate, level) - 1000 * kbps))


def _nominal_bits(rate: int, level: float) -> int:
    """It stands in the stream's first header."""
    soundfile.write(file := io.BytesIO(), [0.0], rate, format="ogg", compression_level=level)
    data = file.getvalue()
    return int(struct.unpack_from("<i", data, data.index(b"\x01vorbis") + 20)[0])
