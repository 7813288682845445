"""Empathic-Insight-Voice as a judge: which emotions a take sounds like."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import linear

from takesmith.engine.audio import SCORING_RATE, Audio, to_numpy
from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.checkpoints import loading, read_checkpoint
from takesmith.engine.scoring.repos import EMOTION_ENCODER, EMOTION_HEADS, EMOTIONS

FILES = {name: f"model_{name.replace('Jealousy_and', 'Jealousy_&')}_best.pth" for name in EMOTIONS}
Head = dict[str, Tensor]


class EmotionJudge:
    def __init__(self, encoder: Any, heads: dict[str, Head], version: str) -> None:
        from transformers import WhisperFeatureExtractor

        self._encoder = encoder
        self._features = WhisperFeatureExtractor(encoder.config.num_mel_bins)
        self._heads = heads
        self.version = f"{version} with {len(heads)} heads"

    @torch.inference_mode()
    def scores(self, audio: Audio) -> dict[str, float]:
        """Each loaded head's raw score for the first 30 s of audio at SCORING_RATE."""
        mel = self._features(to_numpy(audio), sampling_rate=SCORING_RATE, return_tensors="pt")
        heard = self._encoder(mel.input_features.to(self._encoder.device)).last_hidden_state
        heard = heard.flatten(1).half()
        return {name: _score(head, heard) for name, head in self._heads.items()}

    def rank_percentile(self, audio: Audio, emotion: str) -> float | None:
        """1 if no loaded head scores above this one, 0 if all do; None if it was not loaded."""
        if emotion not in self._heads:
            return None
        scores = self.scores(audio)
        above = sum(score > scores[emotion] for score in scores.values())
        return 1 - above / (len(scores) - 1)


def _score(head: Head, heard: Tensor) -> float:
    x = linear(heard, head["proj.weight"], head["proj.bias"])
    for layer in (2, 5, 8, 11):
        x = linear(x.relu(), head[f"mlp.{layer}.weight"], head[f"mlp.{layer}.bias"])
    return float(x)


def _read_head(path: Path, device: str) -> Head:
    weights = read_checkpoint(path).items()
    return {key.removeprefix("_orig_mod."): value.to(device, torch.half) for key, value in weights}


def load(runtime: Runtime) -> EmotionJudge:
    from transformers import WhisperModel

    with loading(EMOTION_HEADS.name):
        whisper = EMOTION_ENCODER.fetch("*.json", "*.safetensors", "pytorch_model.bin")
        encoder = WhisperModel.from_pretrained(whisper, dtype=torch.float32).encoder
        folder = EMOTION_HEADS.fetch(*FILES.values())
        paths = {name: folder / file for name, file in FILES.items() if (folder / file).exists()}
        if len(paths) < 2:
            raise ValueError(f"a ranking needs two heads, and {folder} has {len(paths)}")
        heads = {name: _read_head(path, runtime.device) for name, path in paths.items()}
        return EmotionJudge(encoder.to(runtime.device), heads, f"{EMOTION_ENCODER}+{folder.name}")
