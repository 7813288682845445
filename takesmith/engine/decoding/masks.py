"""The tokens that may not come next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Mask:
    """Bars the last `window` tokens, and the end until `min_tokens` have been said."""

    ends: frozenset[int]
    window: int
    min_tokens: int = 0

    def barred(self, said: Sequence[int]) -> set[int]:
        repeats = set(said[max(0, len(said) - self.window) :]) - self.ends
        return repeats | self.ends if len(said) < self.min_tokens else repeats

    def apply(
        self,
        logits: Tensor,
        histories: Sequence[Sequence[int]],
        columns: Mapping[int, int] | None = None,
    ) -> Tensor:
        """A copy of `logits`, one line per history, in which the barred tokens are impossible.

        Where the logits cover only some tokens, `columns` says which stands where.
        """
        cells = []
        for line, said in enumerate(histories):
            barred = self.barred(said)
            if columns is not None:
                barred = {columns[token] for token in barred if token in columns}
            cells += [line * logits.shape[1] + column for column in barred]
        index = torch.tensor(cells, dtype=torch.long, device=logits.device)
        return logits.flatten().index_fill(0, index, -torch.inf).view_as(logits)
