"""Mastering a chapter to ACX's numbers, and measuring the file that comes out."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import soundfile

from takesmith.engine.audio import Samples, from_pcm, to_pcm
from takesmith.engine.audio.gain import CEILING, factor, limiter
from takesmith.engine.take import Pcm
from takesmith.export.at_once import Checkpoint
from takesmith.export.options import ACX_RATE

# What is asked for.
RMS_DB = (-23, -18)
MAX_PEAK_DB = -3
MAX_NOISE_DB = -60
HEAD_LIMITS_S, TAIL_LIMITS_S = (0.95, 5), (1, 5)  # the head is 1 s, give or take a measured frame
MAX_MINUTES = 120

# What is aimed at, inside those limits.
TARGET_RMS_DB = -20
LIMITER_DB = -4  # MP3 encoding overshoots
ROOM_TONE_DB = -75  # digital silence sounds like a dropout
HEAD_S, TAIL_S = 1.0, 2.5  # older guides ask for 0.5 to 1 s at the head, and 1 s meets both

BLOCK = 10 * ACX_RATE
MARGIN = ACX_RATE // 10  # more than the limiter looks to either side
FRAME = ACX_RATE // 20
NOISE_FRAMES = 8  # the noise floor is the level of the quietest 0.4 s
AUDIBLE_DB = -55


class Measures(NamedTuple):
    rms_db: float
    peak_db: float
    noise_db: float
    head_s: float
    tail_s: float
    minutes: float

    @property
    def faults(self) -> list[str]:
        checks = {
            "RMS": RMS_DB[0] <= self.rms_db <= RMS_DB[1],
            "peak": self.peak_db <= MAX_PEAK_DB,
            "noise": self.noise_db < MAX_NOISE_DB,
            "head": HEAD_LIMITS_S[0] <= self.head_s <= HEAD_LIMITS_S[1],
            "tail": TAIL_LIMITS_S[0] <= self.tail_s <= TAIL_LIMITS_S[1],
            "length": self.minutes <= MAX_MINUTES,
        }
        return [name for name, is_met in checks.items() if not is_met]

    def __str__(self) -> str:
        return (
            f"{'FAILS on ' + ', '.join(self.faults) if self.faults else 'passes'}: "
            f"RMS {self.rms_db:.1f} dB, peak {self.peak_db:.1f} dB, noise {self.noise_db:.0f} dB, "
            f"head {self.head_s:.2f} s, tail {self.tail_s:.2f} s, {self.minutes:.1f} min"
        )


@contextmanager
def mastering(
    write: Callable[[Pcm], None], folder: Path, checkpoint: Checkpoint
) -> Iterator[Callable[[Pcm], None]]:
    """The gain depends on the whole chapter, so its samples wait in a file in this folder."""
    with tempfile.TemporaryFile(dir=folder) as spool:
        yield lambda pcm: spool.writelines([pcm.tobytes()])
        blocks = partial(_blocks, spool, checkpoint)
        gain = factor(TARGET_RMS_DB) / _rms(audio[own] for audio, own in blocks())
        gain *= factor(TARGET_RMS_DB) / _rms(_limited(blocks(), gain))  # what limiting took away
        random = np.random.default_rng(0)
        for audio in _limited(blocks(), gain):
            room_tone = random.standard_normal(len(audio), np.float32) * factor(ROOM_TONE_DB)
            write(to_pcm(audio + room_tone))


def measure(path: Path) -> Measures:
    """Decode the file, and measure it in frames of 50 ms."""
    peak, powers = 0.0, []
    for audio in soundfile.blocks(path, BLOCK, dtype="float32"):
        peak = max(peak, float(np.abs(audio).max()))
        powers.append(np.mean(audio[: len(audio) // FRAME * FRAME].reshape(-1, FRAME) ** 2, axis=1))
    power, frame_s = np.concatenate(powers), FRAME / ACX_RATE
    noise = np.convolve(power, np.ones(NOISE_FRAMES) / NOISE_FRAMES, "valid").min()
    audible = power > factor(AUDIBLE_DB) ** 2
    head_s, tail_s = (float(side.argmax()) * frame_s for side in (audible, audible[::-1]))
    levels = (float(10 * np.log10(max(value, 1e-20))) for value in (power.mean(), peak**2, noise))
    return Measures._make([*levels, head_s, tail_s, len(power) * frame_s / 60])


def _blocks(spool: IO[bytes], checkpoint: Checkpoint) -> Iterator[tuple[Samples, slice]]:
    """Each block with a margin around it, and where it lies within that."""
    for start in range(0, spool.seek(0, 2) // 2, BLOCK):
        checkpoint()
        before = min(start, MARGIN)
        spool.seek(2 * (start - before))
        data = spool.read(2 * (before + BLOCK + MARGIN))
        yield from_pcm(np.frombuffer(data, np.int16)), slice(before, before + BLOCK)


def _limited(blocks: Iterator[tuple[Samples, slice]], gain: float) -> Iterator[Samples]:
    for audio, block in blocks:
        peaks = np.abs(audio) * np.float32(gain * CEILING / factor(LIMITER_DB))
        yield (audio * gain * (limiter(peaks, ACX_RATE) if peaks.max() > CEILING else 1))[block]


def _rms(blocks: Iterator[Samples]) -> float:
    energy, samples = np.sum(
        [(np.square(block).sum(dtype=float), len(block)) for block in blocks], axis=0
    )
    return max(float(np.sqrt(energy / samples)), 1e-6)
