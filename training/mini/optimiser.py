"""The optimiser, schedule and batches that the codec and the LM share."""

from collections.abc import Iterator, Sequence, Sized
from typing import TypeVar

import torch
from torch import Tensor, nn

Item = TypeVar("Item", bound=Sized)

WARM_UP, COOL_DOWN = 0.02, 0.6  # shares of the run


class Optimiser:
    """Muon for the hidden layers' matrices, where it needs far fewer steps, and AdamW elsewhere."""

    def __init__(self, everything: nn.Module, hidden: nn.Module, rate: float) -> None:
        self._parameters, self._rate = list(everything.parameters()), rate
        matrices = [each for each in hidden.parameters() if each.ndim == 2]
        rest = [each for each in self._parameters if all(each is not other for other in matrices)]
        self._parts = (
            torch.optim.Muon(matrices, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(rest, betas=(0.9, 0.95), weight_decay=0.01, fused=True),
        )

    def step(self, loss: Tensor, progress: float) -> None:
        """`progress` runs from 0 to 1."""
        loss.backward()
        nn.utils.clip_grad_norm_(self._parameters, 1.0, foreach=True)
        share = min(1, (progress + 1e-3) / WARM_UP, (1 - progress) / COOL_DOWN)
        for part in self._parts:
            part.param_groups[0]["lr"] = self._rate * share
            part.step()
            part.zero_grad()


def by_length(items: Sequence[Item], total: int) -> Iterator[list[Item]]:
    """Groups of about that total length, whose items are so alike that little goes on padding."""
    group: list[Item] = []
    for item in sorted(items, key=len):
        group.append(item)
        if len(group) * len(item) >= total:
            yield group
            group = []
    if group:
        yield group
