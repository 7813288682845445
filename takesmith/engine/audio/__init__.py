"""Mono float audio in -1..1: a NumPy array, or a torch tensor that stays on its device."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from takesmith.engine.take import Pcm

Audio: TypeAlias = Any
Samples = NDArray[np.float32]

SCORING_RATE = 16_000
EMPTY: Samples = np.zeros(0, np.float32)


def join(pieces: Sequence[Audio]) -> Audio:
    pieces = [piece for piece in pieces if len(piece)] or [EMPTY]
    if isinstance(pieces[0], np.ndarray):
        return np.concatenate(pieces)
    import torch

    return torch.cat(pieces)


def padded(audio: Audio, samples: int) -> Audio:
    """With that much silence on either side."""
    is_array = isinstance(audio, np.ndarray)
    silence = np.zeros(samples, np.float32) if is_array else audio.new_zeros(samples)
    return join([silence, audio, silence])


def to_numpy(audio: Audio) -> Samples:
    return audio if isinstance(audio, np.ndarray) else audio.float().cpu().numpy()


def to_pcm(audio: Audio) -> Pcm:
    return np.rint(np.clip(to_numpy(audio), -1, 1) * 32767).astype(np.int16)


def from_pcm(pcm: Pcm) -> Samples:
    return pcm.astype(np.float32) / np.float32(32767)


def read_mono(file: Path | BinaryIO, max_seconds: float) -> tuple[Samples, int]:
    """The start of an audio file, with its channels mixed, and its sample rate."""
    with soundfile.SoundFile(file) as sound:
        frames = round(max_seconds * sound.samplerate)
        channels = sound.read(frames, dtype="float32", always_2d=True)
        return np.nan_to_num(channels.mean(axis=1)), sound.samplerate


def resample(audio: Audio, rate: int, new_rate: int = SCORING_RATE) -> Audio:
    """Resample on the GPU if the audio is there; otherwise the result is a NumPy array."""
    if not getattr(audio, "is_cuda", False):
        samples = to_numpy(audio)
        return samples if rate == new_rate else soxr.resample(samples, rate, new_rate)
    return _resampler(rate, new_rate, audio.device)(audio.float())


@cache
def _resampler(rate: int, new_rate: int, device: Any) -> Any:
    import torchaudio

    return torchaudio.transforms.Resample(rate, new_rate).to(device)
