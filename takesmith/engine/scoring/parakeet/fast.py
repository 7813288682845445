"""Parakeet in int8 on onnxruntime: the recogniser on a CPU."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from takesmith.engine.audio import Samples, to_numpy
from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.sessions import open_session
from takesmith.engine.scoring.parakeet.decoder import Decoder
from takesmith.engine.scoring.parakeet.features import HOP, MOST_FRAMES, log_mel
from takesmith.engine.scoring.parakeet.lattice import Lattice
from takesmith.engine.scoring.parakeet.tokens import FRAME_S
from takesmith.engine.scoring.protocol import RecogniserInput, Word
from takesmith.engine.scoring.recognisers import FILES, REPOS
from takesmith.engine.scoring.transcript import in_windows

GRAPHS_VERSION = 3
# A clip is padded by its own length alone, and shares a pass only with clips of that length.
# So what is heard never depends on what else was in the batch.
LENGTH_STEP = 8 * HOP


class FastParakeet:
    def __init__(self, folder: Path, runtime: Runtime) -> None:
        self._encoder = open_session(folder / "encoder.onnx", runtime)
        self._filters = np.load(folder / "mel.npy")
        self.decoder = Decoder(folder, runtime)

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
        return [Lattice(self.decoder, frames).words() for frames in encoded]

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
