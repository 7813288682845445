"""How often a ranking claims a difference, on simulated word errors whose truth is known.

python -m benchmarks.conclusions
"""

from itertools import product

import numpy as np

from takesmith.bench.metrics import METRICS
from takesmith.bench.ranking import Standing, rank
from tests.bench.benching import settings_with, simulated

STUDIES = 1000
SLIP = 0.1  # the chance that a word is wrong, on a line of middling hardness


def study(random: np.random.Generator, lines: int, slips: list[float]) -> dict[str, Standing]:
    return rank(METRICS["wer"], settings_with(simulated(random, lines, slips)), "s0").standings


def main() -> None:
    random = np.random.default_rng(0)
    print("lines  settings  any claim  any interval without 0  the first  a third of the errors")
    for lines, number in product((3, 5, 10, 50), (2, 7)):
        outcomes = []
        for _ in range(STUDIES):
            equal = study(random, lines, [SLIP] * number)
            changes = (equal[f"s{other}"].change for other in range(1, number))
            missed = [change.has_interval and change.low * change.high > 0 for change in changes]
            better = study(random, lines, [SLIP, SLIP / 3, *[SLIP] * (number - 2)])["s1"]
            claimed = any(standing.beats for standing in equal.values())
            outcomes.append([claimed, any(missed), missed[0], better.finding == "better"])
        print(lines, number, *(f"{share:.1%}" for share in np.mean(outcomes, axis=0)), sep="\t")


if __name__ == "__main__":
    main()
