"""Top-k and top-p sampling in which every row brings its own randomness.

Nothing here waits for the device or touches a global generator, so it can run in a CUDA graph.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from takesmith.engine.order import Order


@dataclass(frozen=True)
class Sampler:
    temperature: float = 1.0  # 0 takes the likeliest token
    top_k: int = 50
    top_p: float = 1.0

    def __call__(self, logits: Tensor, uniform: Tensor) -> Tensor:
        """Pick from logits [..., vocabulary] with one number in [0, 1) for each pick [...]."""
        if self.temperature == 0:
            return logits.argmax(-1)
        best, tokens = logits.float().topk(min(self.top_k, logits.shape[-1]))
        chances = (best / self.temperature).softmax(-1)
        running = chances.cumsum(-1)
        # The token that crosses top_p is the last one kept.
        kept = running.where(running - chances <= self.top_p, 0).amax(-1, keepdim=True)
        rank = (running < uniform[..., None] * kept).sum(-1, keepdim=True)
        return tokens.gather(-1, rank)[..., 0]


class Noise:
    """One stream of uniform numbers per row, the same however it is cut into draws."""

    def __init__(self, order: Order, count: int) -> None:
        self._streams = [np.random.default_rng(order.seed_for("row", row)) for row in range(count)]

    def draw(self, *shape: int) -> Tensor:
        """The next numbers of each stream, as [rows, *shape] on the CPU."""
        return torch.from_numpy(np.stack([s.random(shape, np.float32) for s in self._streams]))
