"""The tokens that may not come next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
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
        barred = [self.barred(said) for said in histories]
        if columns is not None:
            barred = [{columns[token] for token in each if token in columns} for each in barred]
        if not any(barred):
            return logits.clone()
        # NumPy reads a list many times faster than torch does, and a tree makes a long one.
        starts = np.repeat(np.arange(len(barred)) * logits.shape[1], [*map(len, barred)])
        cells = torch.from_numpy(starts + np.fromiter(chain(*barred), np.int64))
        return logits.flatten().index_fill(0, cells.to(logits.device), -torch.inf).view_as(logits)
