"""Mono 96 kbps MP3, as a stream or as a file that decodes to its true length."""

import struct
from pathlib import Path

import lameenc

from takesmith.engine.take import Pcm

KBPS = 96
RATES = (16_000, 22_050, 24_000, 32_000, 44_100, 48_000)  # those that allow this bit rate
ENCODER_DELAY = 576  # samples that LAME puts before the audio
ENCODER_GAIN = 0.95  # LAME turns constant-bit-rate audio down by this much


def nearest_rate(rate: int) -> int:
    """The lowest MP3 sample rate that loses nothing, or else the highest."""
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


class Mp3File:
    """Encodes to a file, whose first frame tells players how much of the rest is padding."""

    def __init__(self, path: Path, rate: int) -> None:
        self._rate = rate
        self._encoder = Mp3Encoder(rate)
        self._samples = 0
        self._file = path.open("wb")
        self._file.seek(int(_frame_bytes(rate)))

    def write(self, pcm: Pcm) -> None:
        self._samples += len(pcm)
        self._file.write(self._encoder.encode(pcm))

    def close(self) -> None:
        with self._file as file:
            file.write(self._encoder.flush())
            size = file.tell()
            file.seek(0)
            file.write(_info_frame(self._rate, self._samples, size))


def _is_mpeg1(rate: int) -> bool:
    return rate >= 32_000


def _frame_samples(rate: int) -> int:
    return 1152 if _is_mpeg1(rate) else 576


def _frame_bytes(rate: int) -> float:
    """On average: the encoder adds a byte to some frames to keep the bit rate exact."""
    return _frame_samples(rate) * KBPS * 125 / rate


def _empty_frame_start(rate: int) -> bytes:
    """The header of a mono Layer III frame at our bit rate, and its zeroed side information."""
    if _is_mpeg1(rate):
        rate_index = (44_100, 48_000, 32_000).index(rate)
        return bytes([0xFF, 0xFB, 0x70 | rate_index << 2, 0xC4]) + bytes(17)
    rate_index = (22_050, 24_000, 16_000).index(rate)
    return bytes([0xFF, 0xF3, 0xA0 | rate_index << 2, 0xC4]) + bytes(9)


def _info_frame(rate: int, samples: int, file_size: int) -> bytes:
    """A silent frame that holds the Xing "Info" tag and LAME's gapless extension of it."""
    length = int(_frame_bytes(rate))
    frames = round((file_size - length) / _frame_bytes(rate))
    padding = frames * _frame_samples(rate) - ENCODER_DELAY - samples
    size = file_size if file_size < 2**32 else 0  # zero means unknown
    seek_table = bytes(percent * 256 // 100 for percent in range(100))
    frame = (
        _empty_frame_start(rate)
        + struct.pack(">4sIII100sI", b"Info", 0b1111, frames, size, seek_table, 0)
        + struct.pack(">9sB10xB", b"LAME3.100", 1, KBPS)  # 1: constant bit rate
        + (ENCODER_DELAY << 12 | padding).to_bytes(3)
        + struct.pack(">4xI2x", size)
    )
    return (frame + _crc16(frame).to_bytes(2)).ljust(length, b"\0")


def _crc16(data: bytes) -> int:
    """CRC-16/ARC, without which some players ignore the tag."""
    crc = 0
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0xA001 if crc & 1 else 0)
    return crc
