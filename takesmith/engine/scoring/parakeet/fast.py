"""Parakeet in int8 on onnxruntime: the recogniser on a CPU."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from takesmith.engine.audio import Samples, to_numpy
from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.sessions import open_session
from takesmith.engine.scoring.parakeet.features import HOP, MOST_FRAMES, log_mel
from takesmith.engine.scoring.parakeet.tokens import FRAME_S, Emission, read_pieces, to_words
from takesmith.engine.scoring.protocol import RecogniserInput, Word
from takesmith.engine.scoring.recognisers import FILES, REPOS
from takesmith.engine.scoring.transcript import in_windows

GRAPHS_VERSION = 1
# A clip is padded by its own length alone, and shares a pass only with clips of that length.
# So what is heard never depends on what else was in the batch.
LENGTH_STEP = 8 * HOP


class FastParakeet:
    def __init__(self, folder: Path, runtime: Runtime) -> None:
        self._encoder, self._predictor, self._joint = (
            open_session(folder / f"{name}.onnx", runtime)
            for name in ("encoder", "predictor", "joint")
        )
        self._config = json.loads((folder / "config.json").read_bytes())
        self._pieces = read_pieces(folder)
        self._filters = np.load(folder / "mel.npy")
        self._embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")

    @classmethod
    def load(cls, runtime: Runtime) -> "FastParakeet":
        repo = REPOS["parakeet"]

        def build(folder: Path) -> None:
            from takesmith.engine.scoring.parakeet.graphs import prepare

            prepare(repo.fetch(*FILES), folder)

        return cls(
            runtime.prepared(f"parakeet-{repo.revision[:12]}-{GRAPHS_VERSION}", build), runtime
        )

    def transcribe(self, batch: Sequence[RecogniserInput]) -> list[list[Word]]:
        return in_windows(self._transcribe, batch, MOST_FRAMES * FRAME_S)

    def _transcribe(self, batch: Sequence[RecogniserInput]) -> list[list[Word]]:
        encoded = self.encode([to_numpy(speech.audio) for speech in batch])
        return [to_words(self._emissions(frames), self._pieces) for frames in encoded]

    def encode(self, clips: Sequence[Samples]) -> list[Samples]:
        by_length: dict[int, dict[int, Samples]] = defaultdict(dict)
        for index, clip in enumerate(clips):
            length = max(1, -(-len(clip) // LENGTH_STEP)) * LENGTH_STEP
            by_length[length][index] = log_mel(np.pad(clip, (0, length - len(clip))), self._filters)
        encoded: dict[int, Samples] = {}
        for group in by_length.values():
            (frames,) = self._encoder.run(None, {"features": np.stack([*group.values()])[:, None]})
            encoded.update(zip(group, frames, strict=True))
        return [encoded[index] for index in range(len(clips))]

    def _emissions(self, frames: Samples) -> Iterator[Emission]:
        """Greedy decoding: each step gives a token or a blank, and how many frames to skip."""
        blank, size = self._config["blank_token_id"], self._config["vocab_size"]
        state = np.zeros(self._predictor.get_inputs()[1].shape, np.float32)
        predicted, state = self._predict(blank, state)
        frame = 0
        for _ in range(self._config["max_symbols_per_step"] * len(frames)):
            if frame >= len(frames):
                return
            logits = self._joint.run(None, {"summed": frames[frame] + predicted})[0][0]
            token = int(logits[:size].argmax())
            duration = self._config["durations"][logits[size:].argmax()]
            if token != blank:
                probability = 1 / np.exp(logits[:size] - logits[token]).sum()
                yield Emission(token, frame, duration, float(probability))
                predicted, state = self._predict(token, state)
            frame += max(duration, token == blank)

    def _predict(self, token: int, state: Samples) -> list[Samples]:
        return self._predictor.run(
            None, {"embedding": self._embeddings[token][None], "state": state}
        )
