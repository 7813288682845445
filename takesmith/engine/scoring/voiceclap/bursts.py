"""Finding the groans, laughs and other bursts in audio, and telling their kinds apart."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import batch_norm, conv1d, gelu, linear
from transformers import WhisperConfig, WhisperFeatureExtractor
from transformers.models.whisper.modeling_whisper import WhisperEncoder

from takesmith.engine.audio import SCORING_RATE, to_numpy
from takesmith.engine.runtime.checkpoints import loading, read_checkpoint
from takesmith.engine.scoring.recognisers import REPOS
from takesmith.engine.scoring.repos import BURST_CLASSIFIER, BURST_LOCATOR
from takesmith.engine.scoring.voiceclap.placement import Burst
from takesmith.engine.scoring.voiceclap.towers import WINDOW, Towers

HOP = SCORING_RATE // 50  # samples in a frame of the locator
GAP, SHORTEST, MARGIN = 5, 5, 2  # in frames: bridged, kept, and added for the classifier


def stretches(chances: Sequence[float]) -> list[tuple[int, int]]:
    """The first frame, and the frame after the last, of each likely burst."""
    found: list[tuple[int, int]] = []
    for frame in np.flatnonzero(np.asarray(chances) > 0.5).tolist():
        start = found.pop()[0] if found and frame - found[-1][1] <= GAP else frame
        found.append((start, frame + 1))
    return [(start, end) for start, end in found if end - start >= SHORTEST]


class BurstDetector:
    def __init__(
        self,
        towers: Towers,
        whisper: WhisperConfig,
        locator: dict[str, Tensor],
        classifiers: list[dict[str, Any]],
    ) -> None:
        self._towers, self._features = towers, WhisperFeatureExtractor(whisper.num_mel_bins)
        self._encoder = WhisperEncoder(whisper).to(towers.device).eval()
        self._encoder.load_state_dict(self._part(locator, "whisper.encoder."))
        self._layers = [self._part(locator, name) for name in ("proj.0.", "temporal.0.", "out.")]
        self._classifiers = [self._part(each["state_dict"], "net.") for each in classifiers]
        self._families = classifiers[0]["family"]

    @classmethod
    @loading(BURST_LOCATOR.name)
    def load(cls, towers: Towers) -> "BurstDetector":
        names = [f"vocal_burst_mlp_prod_s{seed}.pt" for seed in range(5)]
        folder = BURST_CLASSIFIER.fetch(*names)
        return cls(
            towers,
            WhisperConfig.from_pretrained(REPOS["whisper-small"].fetch("config.json")),
            read_checkpoint(BURST_LOCATOR.fetch("model_v2.pt") / "model_v2.pt"),
            [read_checkpoint(folder / name) for name in names],
        )

    def find(self, audio: Tensor) -> list[Burst]:
        chances = [chance for window in audio.split(WINDOW) for chance in self.locate(window)]
        return [
            Burst(
                start * HOP / SCORING_RATE,
                end * HOP / SCORING_RATE,
                float(np.mean(chances[start:end])),
                self.classify(audio[max(0, start - MARGIN) * HOP : (end + MARGIN) * HOP]),
            )
            for start, end in stretches(chances)
        ]

    def locate(self, audio: Tensor) -> list[float]:
        """For each frame of up to 30 s, the chance that it is part of a burst."""
        mel = self._features(to_numpy(audio), sampling_rate=SCORING_RATE, return_tensors="pt")
        x = self._encoder(mel.input_features.to(audio.device)).last_hidden_state[0]
        project, temporal, out = self._layers
        x = gelu(conv1d(gelu(linear(x, **project)).T, **temporal, padding="same"))
        return linear(x.T, **out)[: len(audio) // HOP, 0].sigmoid().tolist()

    def classify(self, audio: Tensor) -> dict[str, float]:
        embedding = self._towers.hear([audio])
        logits = torch.cat([_class_logits(each, embedding) for each in self._classifiers])
        families = dict.fromkeys(self._families, 0.0)
        for name, chance in zip(self._families, logits.mean(0).softmax(0).tolist(), strict=True):
            families[name] += chance
        return families

    def _part(self, weights: dict[str, Tensor], prefix: str) -> dict[str, Tensor]:
        return {
            key.removeprefix(prefix): value.to(self._towers.device, torch.float32)
            for key, value in weights.items()
            if key.startswith(prefix)
        }


def _class_logits(net: dict[str, Tensor], embedding: Tensor) -> Tensor:
    x = linear(embedding, net["0.weight"], net["0.bias"])
    x = batch_norm(x, net["1.running_mean"], net["1.running_var"], net["1.weight"], net["1.bias"])
    return linear(gelu(x), net["4.weight"], net["4.bias"])
