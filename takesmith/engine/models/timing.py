"""Bringing the durations of a model's symbols to a wanted total."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]

FACTORS = 1 / 8, 8.0  # the ends of the search
HALVINGS = 20


def lasting(frames: float, durations_at: Callable[[float], Ints]) -> Ints:
    """The durations that add up to this many frames, given those at any factor of length.

    Durations are whole frames and at least one, so their total is not proportional to the factor.
    """
    low, high = FACTORS
    for _ in range(HALVINGS):
        middle = (low * high) ** 0.5
        low, high = (middle, high) if durations_at(middle).sum() < round(frames) else (low, middle)
    return durations_at(high)
