"""What the search benchmarks share."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

_ROWS = Path(__file__).with_name("lines.txt").read_text().splitlines()
LINES = [row for row in _ROWS if not row.startswith("#")]

# Each measure of the delivery judge, with the directions that ask for less and for more of it.
OPPOSITES = {
    "words_per_s": ("slow", "fast"),
    "pitch_hz": ("low", "high"),
    "pitch_range_st": ("monotone", "lively"),
    "loudness_lufs": ("quiet", "loud"),
}
DIRECTIONS = [direction for pair in OPPOSITES.values() for direction in pair]


def interval(values: Sequence[float], per: Sequence[float] | None = None) -> str:
    """The mean, or the ratio of two sums, with a 95% interval bootstrapped over lines."""
    per = np.ones(len(values)) if per is None else per
    picks = np.random.default_rng(0).integers(len(values), size=(2000, len(values)))
    low, high = np.quantile(
        np.take(values, picks).sum(1) / np.take(per, picks).sum(1), [0.025, 0.975]
    )
    return f"{sum(values) / sum(per):.2f} [{low:.2f}, {high:.2f}]"
