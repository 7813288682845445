"""Parakeet through transformers: the recogniser under `--exhaustive`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoFeatureExtractor, ParakeetForTDT

from takesmith.engine.audio import SCORING_RATE, to_numpy
from takesmith.engine.scoring.parakeet.tokens import Emission, Pieces, read_pieces, to_words
from takesmith.engine.scoring.protocol import RecogniserInput, Word

SHORTEST = SCORING_RATE // 10


class StockParakeet:
    def __init__(self, model: Any, extractor: Any, pieces: Pieces) -> None:
        self._model, self._extractor, self._pieces = model.eval(), extractor, pieces

    @classmethod
    def load(cls, folder: Path, device: str) -> "StockParakeet":
        model = ParakeetForTDT.from_pretrained(folder, dtype=torch.float32).to(device)
        return cls(model, AutoFeatureExtractor.from_pretrained(folder), read_pieces(folder))

    @torch.inference_mode()
    def transcribe(self, batch: Sequence[RecogniserInput]) -> list[list[Word]]:
        features, mask = self._features(batch)
        frames = (mask.sum(dim=1) + 7) // 8
        output = self._model.generate(
            input_features=features,
            attention_mask=mask,
            max_new_tokens=self._model.config.max_symbols_per_step * (mask.shape[1] // 8 + 1),
        )
        starts = output.durations.cumsum(dim=1) - output.durations
        rows = torch.stack([output.sequences, starts, output.durations], dim=2).tolist()
        return [
            to_words((Emission(*step) for step in row if step[1] < length), self._pieces)
            if speech.audio.any()  # the features of silence are only rounding error, magnified
            else []
            for speech, row, length in zip(batch, rows, frames.tolist(), strict=True)
        ]

    def _features(self, batch: Sequence[RecogniserInput]) -> tuple[torch.Tensor, torch.Tensor]:
        clips = [to_numpy(speech.audio) for speech in batch]
        clips = [np.pad(clip, (0, max(0, SHORTEST - len(clip)))) for clip in clips]
        inputs = self._extractor(clips, sampling_rate=SCORING_RATE, return_tensors="pt")
        device = self._model.device
        return inputs.input_features.to(device, self._model.dtype), inputs.attention_mask.to(device)
