"""A model that speaks each byte of its text as a tone, and a recogniser that reads the tones.

With them a test can say exactly what will be heard, and needs no weights.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from takesmith.engine.audio import Samples, to_numpy
from takesmith.engine.models.protocol import (
    Advance,
    Chunk,
    ForkingModel,
    Utterance,
    WholeTakeModel,
)
from takesmith.engine.order import Order
from takesmith.engine.scoring.protocol import RecogniserInput, Word

RATE = 16_000
BYTE = 640  # samples
BYTE_S = BYTE / RATE
LOWEST_BIN = 8
TONES = np.sin(2 * np.pi * np.outer(np.arange(256) + LOWEST_BIN, np.arange(BYTE)) / BYTE)
TONES[ord(" ")] = 0


def speak(text: str | bytes | bytearray, gain: ArrayLike = 0.1) -> Samples:
    """The text as tones, at one gain or at a gain for each byte."""
    data = text.encode() if isinstance(text, str) else text
    return (TONES[list(data)] * np.reshape(gain, (-1, 1))).ravel().astype(np.float32)


class ToneRows:
    def __init__(self, versions: Sequence[Samples]) -> None:
        self.versions = versions  # what each row would say from start to end
        self.position = 0

    def fork(self, parents: Sequence[int]) -> None:
        pass  # a row's future depends on its position alone

    def close(self) -> None:
        pass

    def advance(self, ms: int) -> list[Chunk]:
        start, self.position = self.position, self.position + ms * RATE // 1000
        return [
            Chunk(v[start : self.position], finished=self.position >= len(v)) for v in self.versions
        ]


@dataclass(eq=False)
class ToneModel(WholeTakeModel, ForkingModel):
    slip: float = 0.0  # the chance that a take garbles a word
    batch_lines: int = 1
    sample_rate: int = RATE

    def version(self, order: Order, row: int) -> Samples:
        rng = np.random.default_rng(order.seed_for(row))
        data = bytearray(order.speech.spoken.encode())
        for word in re.finditer(rb"\S+", bytes(data)):
            if rng.random() < self.slip:
                data[word.start()] = ord("x" if word[0][:1] in b"zZ" else "z")
        gains = np.repeat(rng.uniform(0.05, 0.2, len(data)), 5)[: len(data)]
        return speak(data, gains)

    def say(self, order: Order, draw: int) -> Utterance:
        return Utterance(self.version(order, draw))

    def start(self, order: Order, count: int) -> ToneRows:
        return ToneRows([self.version(order, row) for row in range(count)])

    def advance(self, batch: Sequence[Advance]) -> list[list[Chunk]]:
        return [cast(ToneRows, item.rows).advance(item.ms) for item in batch]


class ToneRecogniser:
    def transcribe(self, batch: Sequence[RecogniserInput]) -> list[list[Word]]:
        return [self.words(to_numpy(item.audio)) for item in batch]

    def words(self, audio: Samples) -> list[Word]:
        spectra = np.abs(np.fft.rfft(audio[: len(audio) // BYTE * BYTE].reshape(-1, BYTE)))
        is_tone = spectra.max(axis=1, initial=0) > 0.3 * spectra.sum(axis=1) + 1e-3
        data = np.where(is_tone, spectra.argmax(axis=1) - LOWEST_BIN, ord(" ")).astype(np.uint8)
        return [
            Word(word[0].decode(errors="ignore"), word.start() * BYTE_S, word.end() * BYTE_S)
            for word in re.finditer(rb"\S+", data.tobytes())
        ]
