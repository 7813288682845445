"""Mono MP3 at a constant bit rate: its limits, and an encoder for streams."""

import lameenc

from takesmith.engine.take import Pcm

KBPS = 96
MAX_LOW_RATE_KBPS = 160  # for sample rates under 32,000 Hz
RATES = (16_000, 22_050, 24_000, 32_000, 44_100, 48_000)  # those that allow this bit rate


def encoder_gain(kbps: int | None = None) -> float:
    """LAME turns constant-bit-rate audio down by this much."""
    return {192: 0.97, 224: 0.98, 256: 1.0, 320: 1.0}.get(kbps or KBPS, 0.95)


def nearest_rate(rate: int, kbps: int | None = None) -> int:
    """The lowest MP3 sample rate that loses nothing, or else the highest."""
    rate = max(rate, 32_000) if (kbps or KBPS) > MAX_LOW_RATE_KBPS else rate
    return next((allowed for allowed in RATES if allowed >= rate), RATES[-1])


class Mp3Encoder:
    """One encoder for a whole stream: joining separately encoded pieces would leave gaps."""

    def __init__(self, rate: int) -> None:
        self._lame = lameenc.Encoder()
        self._lame.silence()
        self._lame.set_channels(1)
        self._lame.set_bit_rate(KBPS)
        self._lame.set_quality(3)
        self._lame.set_in_sample_rate(rate)
        self._lame.set_out_sample_rate(nearest_rate(rate))
        self._lame.encode(b"")  # lameenc refuses to flush an encoder that was never fed

    def encode(self, pcm: Pcm) -> bytes:
        return bytes(self._lame.encode(pcm.tobytes()))

    def flush(self) -> bytes:
        return bytes(self._lame.flush())
