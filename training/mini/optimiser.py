"""The optimiser and schedule that the codec and the LM share."""

import torch
from torch import Tensor, nn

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
