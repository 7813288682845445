"""A model that speaks each byte of its text as a tone, and a recogniser that reads the tones."""

import re
from dataclasses import dataclass

import numpy as np

from takesmith.engine.audio import to_numpy
from takesmith.engine.models.protocol import Chunk
from takesmith.engine.renderer import Renderer
from takesmith.engine.runtime.loading import Models
from takesmith.engine.scoring.protocol import Word

RATE = 16_000
BYTE = 640  # samples
BYTE_S = BYTE / RATE
LOWEST_BIN = 8
TONES = np.sin(2 * np.pi * np.outer(np.arange(256) + LOWEST_BIN, np.arange(BYTE)) / BYTE)
TONES[ord(" ")] = 0


def speak(text, gain=0.1):
    data = text.encode() if isinstance(text, str) else text
    return (TONES[list(data)] * np.reshape(gain, (-1, 1))).ravel().astype(np.float32)


class FakeRows:
    def __init__(self, versions):
        self.versions = versions  # what each row would say from start to end
        self.position = 0

    def fork(self, parents):
        pass  # a row's future depends on its position alone

    def close(self):
        pass

    def advance(self, ms):
        start, self.position = self.position, self.position + ms * RATE // 1000
        return [
            Chunk(v[start : self.position], finished=self.position >= len(v)) for v in self.versions
        ]


@dataclass(eq=False)
class FakeModel:
    slip: float = 0.0  # the chance that a row garbles a word
    batch_lines: int = 1
    sample_rate: int = RATE

    def version(self, order, row):
        rng = np.random.default_rng(order.seed_for(row))
        data = bytearray(order.spoken_text.encode())
        for word in re.finditer(rb"\S+", bytes(data)):
            if rng.random() < self.slip:
                data[word.start()] = ord("x" if word[0][:1] in b"zZ" else "z")
        gains = np.repeat(rng.uniform(0.05, 0.2, len(data)), 5)[: len(data)]
        return speak(data, gains)

    def start(self, order, count):
        return FakeRows([self.version(order, row) for row in range(count)])

    def advance(self, batch):
        return [item.rows.advance(item.ms) for item in batch]


class FakeRecogniser:
    def __init__(self):
        self.calls = []  # the seconds of each clip, call by call

    def transcribe(self, batch):
        self.calls.append([len(speech.audio) / RATE for speech in batch])
        return [self.words(to_numpy(speech.audio)) for speech in batch]

    def words(self, audio):
        spectra = np.abs(np.fft.rfft(audio[: len(audio) // BYTE * BYTE].reshape(-1, BYTE)))
        is_tone = spectra.max(axis=1, initial=0) > 0.3 * spectra.sum(axis=1) + 1e-3
        data = np.where(is_tone, spectra.argmax(axis=1) - LOWEST_BIN, ord(" ")).astype(np.uint8)
        return [
            Word(word[0].decode(errors="ignore"), word.start() * BYTE_S, word.end() * BYTE_S)
            for word in re.finditer(rb"\S+", data.tobytes())
        ]


@dataclass
class HardOfHearing:
    """Gives no words for a clip of up to this length, unless it starts with the opening word."""

    opening: str
    longest_s: float

    def transcribe(self, batch):
        return [
            words if len(s.audio) > self.longest_s * RATE or words[0].text == self.opening else []
            for s, words in zip(batch, FakeRecogniser().transcribe(batch), strict=True)
        ]


class ReadyModels(Models):
    """Serves these objects, whatever the settings name. With no scorer, the profile's is loaded."""

    def __init__(self, runtime, model=None, recogniser=None, scorer=None):
        super().__init__(runtime)
        self.ready = model or FakeModel(), recogniser or FakeRecogniser(), scorer

    def speech(self, settings):
        return self.ready[0]

    def recogniser(self, name, stock=False):
        return self.ready[1]

    def scorer(self, settings):
        return self.ready[2] or super().scorer(settings)


def fake_renderer(runtime, model=None, recogniser=None, scorer=None):
    return Renderer(runtime, ReadyModels(runtime, model, recogniser, scorer))
