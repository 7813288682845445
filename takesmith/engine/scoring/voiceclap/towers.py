"""VoiceCLAP's two towers, and the three measures that one audio embedding gives."""

from functools import lru_cache
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import gelu, linear, normalize, pad

from takesmith.engine.audio import SCORING_RATE
from takesmith.engine.scoring.repos import EMOTIONS

SHORTEST, LONGEST = SCORING_RATE // 10, 30 * SCORING_RATE
MAX_TOKENS = 128
# The mean over these, for every emotion, is what all descriptions of a voice have in common.
ANCHORS = (
    "a person speaking with {} in their voice",
    "a voice full of {}",
    "someone sounding {}",
    "speech expressing {}",
    "{} in the tone of voice",
    "a speaker who feels {}",
)


class Head:
    """A published regression head, scaled from 0..top to 0..1."""

    def __init__(self, checkpoint: dict[str, Any], top: float, device: str) -> None:
        values = {**checkpoint["state_dict"], "mu": checkpoint["mu"], "sd": checkpoint["sd"]}
        self._values = {k: torch.as_tensor(v, device=device).float() for k, v in values.items()}
        self._top = top

    def __call__(self, embeddings: Tensor) -> Tensor:
        v = self._values
        hidden = gelu(linear((embeddings - v["mu"]) / v["sd"], v["f1.weight"], v["f1.bias"]))
        return (linear(hidden, v["f2.weight"], v["f2.bias"])[:, 0] / self._top).clamp(0, 1)


class Towers:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self._model, self._tokenizer = model, tokenizer
        self.device = next(model.parameters()).device
        self._wanted = lru_cache(1024)(lambda query: self._centred(self._read([query]))[0])
        names = (name.lower().replace("_", " ") for name in EMOTIONS)
        emotions = [self._read([anchor.format(n) for anchor in ANCHORS]).mean(0) for n in names]
        self._centre = normalize(torch.stack(emotions)).mean(0)
        self.hear(torch.zeros(1, SCORING_RATE, device=self.device))  # so that no take pays for it

    @torch.inference_mode()
    def hear(self, audio: Tensor) -> Tensor:
        """Unit embeddings of [rows, samples]. Past the tower's 30 s, the mean over equal parts."""
        audio = pad(audio, (0, max(0, SHORTEST - audio.shape[1])))
        parts = audio.tensor_split(-(-audio.shape[1] // LONGEST), 1)
        heard = [self._model.encode_waveform(part, sample_rate=SCORING_RATE) for part in parts]
        return normalize(sum(normalize(embeddings.float()) for embeddings in heard))

    def style(self, embeddings: Tensor, query: str) -> Tensor:
        """The centred cosine with the query, from 0 to 1."""
        return ((self._centred(embeddings) @ self._wanted(query) + 1) / 2).clamp(0, 1)

    @torch.inference_mode()
    def _read(self, texts: list[str]) -> Tensor:
        tokens = self._tokenizer(
            texts, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
        ).to(self.device)
        return normalize(self._model.encode_text(tokens.input_ids, tokens.attention_mask).float())

    def _centred(self, embeddings: Tensor) -> Tensor:
        return normalize(embeddings - self._centre)
