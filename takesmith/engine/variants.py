"""How the takes that `--takes K` asks for differ from one another.

A new seed alone often gives a reading that a listener cannot tell from the last. So each variant
also leans another way from what was directed.
"""

from typing import NamedTuple


class Variant(NamedTuple):
    pace: float = 1.0  # times the directed pace
    pitch_st: float = 0.0
    range: float = 1.0  # times the directed range of pitch


# Any two are at least 12% apart in pace or 2 semitones apart in pitch.
VARIANTS = (
    Variant(),
    Variant(1.12, 2, 1.25),
    Variant(0.88, -2, 0.8),
    Variant(0.88, 2, 1.25),
    Variant(1.12, -2, 0.8),
    Variant(0.78, 0, 1.4),
    Variant(1.26, 0, 0.7),
    Variant(1, 4, 1),
)
MAX_TAKES = len(VARIANTS)
