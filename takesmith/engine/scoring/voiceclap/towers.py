"""VoiceCLAP's two towers, and the three measures that one audio embedding gives."""

import copy
import logging
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import gelu, linear, normalize, pad
from torch.nn.utils.rnn import pad_sequence

from takesmith.engine.audio import SCORING_RATE
from takesmith.engine.scoring.repos import EMOTIONS

log = logging.getLogger(__name__)

SHORTEST, WINDOW = SCORING_RATE // 10, 30 * SCORING_RATE
HALF_PRECISION_ERROR = 0.01  # the most that a unit embedding may move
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
    """The audio tower pads a clip to 30 s and attends to all of that, so no clip is cheaper."""

    def __init__(self, model: Any, tokenizer: Any, half_precision: bool = False) -> None:
        self._model, self._tokenizer = model, tokenizer
        self.device = next(model.parameters()).device
        self._wanted = lru_cache(1024)(lambda query: self._centred(self._read([query]))[0])
        names = (name.lower().replace("_", " ") for name in EMOTIONS)
        emotions = [self._read([anchor.format(n) for anchor in ANCHORS]).mean(0) for n in names]
        self._centre = normalize(torch.stack(emotions)).mean(0)
        self._fast = self._in_half_precision() if half_precision else model

    @torch.inference_mode()
    def hear(self, clips: Sequence[Tensor], exact: bool = True) -> Tensor:
        """A unit embedding of each clip. Unless they are `exact`, half precision may be used."""
        return _embed(self._model if exact else self._fast, clips)

    def _in_half_precision(self) -> Any:
        """A copy whose layers use float16, if its weights bear that. The spectrum stays float32."""
        fast = copy.deepcopy(self._model)
        for part in fast.children():
            part.forward = partial(_call_in_float16, self.device, part.forward)
        sweep = torch.linspace(0, 150, 2 * SCORING_RATE, device=self.device).square().sin()
        clips = [0.5 * sweep, 0.01 * sweep]
        with torch.inference_mode():
            error = float((_embed(fast, clips) - self.hear(clips)).norm(dim=1).max())
        if error <= HALF_PRECISION_ERROR:
            return fast
        log.warning("VoiceCLAP runs slowly, in float32: float16 changed it by %.1f%%.", 100 * error)
        return self._model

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


def _call_in_float16(
    device: torch.device, forward: Callable[..., Tensor], *args: Any, **kwargs: Any
) -> Tensor:
    with torch.autocast(device.type, torch.float16):
        return forward(*args, **kwargs).float()


def _embed(model: Any, clips: Sequence[Tensor]) -> Tensor:
    batch = pad_sequence(list(clips), batch_first=True)
    batch = pad(batch, (0, max(0, SHORTEST - batch.shape[1])))
    return normalize(model.encode_waveform(batch, sample_rate=SCORING_RATE).float())
