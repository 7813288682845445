"""Parakeet's predictor and joint on onnxruntime, which turn the encoder's frames into tokens."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from takesmith.engine.audio import Samples
from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.sessions import open_session
from takesmith.engine.scoring.parakeet.tokens import Emission, read_pieces


class Context(NamedTuple):
    """What the predictor makes of the tokens so far."""

    predicted: Samples
    state: Samples


class Decoder:
    def __init__(self, folder: Path, runtime: Runtime) -> None:
        self._predictor = open_session(folder / "predictor.onnx", runtime)
        self._joint = open_session(folder / "joint.onnx", runtime)
        self._embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        config = json.loads((folder / "config.json").read_bytes())
        self._size, self._most_symbols = config["vocab_size"], config["max_symbols_per_step"]
        self.blank: int = config["blank_token_id"]
        self.durations: list[int] = config["durations"]
        self.pieces = read_pieces(folder)
        self.tokens = {piece: token for token, piece in self.pieces.items()}
        nothing = np.zeros(self._predictor.get_inputs()[1].shape, np.float32)
        self.start = self.after(Context(nothing, nothing), self.blank)

    def after(self, context: Context, token: int) -> Context:
        inputs = {"embedding": self._embeddings[token][None], "state": context.state}
        return Context(*self._predictor.run(None, inputs))

    def logits(self, summed: Samples) -> tuple[Samples, Samples]:
        """For each sum of a frame and a prediction: the logits of tokens, and of durations."""
        (logits,) = self._joint.run(None, {"summed": summed})
        return logits[:, : self._size], logits[:, self._size :]

    def greedy(self, frames: Samples, context: Context) -> Iterator[tuple[Emission, Context]]:
        """Each token, with the context after it. A step also says how many frames to skip."""
        frame = 0
        for _ in range(self._most_symbols * len(frames)):
            if frame >= len(frames):
                return
            (tokens,), (durations,) = self.logits(frames[frame] + context.predicted)
            token, duration = int(tokens.argmax()), self.durations[durations.argmax()]
            if token != self.blank:
                probability = 1 / np.exp(tokens - tokens[token]).sum()
                context = self.after(context, token)
                yield Emission(token, frame, duration, float(probability)), context
            frame += max(duration, token == self.blank)
