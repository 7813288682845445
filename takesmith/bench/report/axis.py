"""Where values lie along a plot's axis, and which round numbers to mark."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

MARGIN = 0.1  # of the values' range, at either end
MOST_TICKS = 5


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    log: bool = False  # if so, the ends are logarithms

    @classmethod
    def around(cls, values: Iterable[float], log: bool = False) -> "Axis":
        spread = [math.log10(value) if log else value for value in values]
        low, high = min(spread), max(spread)
        room = (high - low) * MARGIN or abs(high) * MARGIN or MARGIN
        return cls(low - room, high + room, log)

    def share(self, value: float) -> float:
        """How far along the axis the value is, in percent."""
        at = math.log10(value) if self.log else value
        return round(100 * (at - self.low) / (self.high - self.low), 2)

    def ticks(self) -> list[float]:
        if not self.log:
            return _even_ticks(self.low, self.high)
        ticks = [
            tick for tick in _round_numbers(self.low, self.high) if 0 <= self.share(tick) <= 100
        ]
        if len(ticks) < 2:
            return _even_ticks(10**self.low, 10**self.high)
        return ticks[:: 1 if len(ticks) <= MOST_TICKS + 1 else 3]


def _round_numbers(low: float, high: float) -> list[float]:
    """1, 2 and 5 times each power of ten, over at least this range of exponents."""
    powers = range(math.floor(low), math.ceil(high) + 1)
    return [digit * 10.0**power for power in powers for digit in (1, 2, 5)]


def _even_ticks(low: float, high: float) -> list[float]:
    least = (high - low) / MOST_TICKS
    step = next(s for s in _round_numbers(math.log10(least), math.log10(least) + 1) if s >= least)
    return [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
