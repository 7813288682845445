"""Time the word check by the length of the passage and the number of wrong words in it."""

import random
import statistics
import time
from pathlib import Path

from takesmith.engine.scoring.words import Target
from takesmith.engine.text import read
from takesmith.engine.text.prose import Prose

CHAPTER = Prose((Path(__file__).parents[1] / "examples/chapter.txt").read_text()).caption.split()
CASES = [(15, 0), (15, 1), (15, 3), (15, 15), (200, 0), (200, 10), (200, 200)]


def measure(length: int, wrong: int, rng: random.Random) -> float:
    start = rng.randrange(len(CHAPTER))
    heard = (CHAPTER * 3)[start : start + length]
    target = Target(read(" ".join(heard)))
    for index in rng.sample(range(length), wrong):
        heard[index] = rng.choice(CHAPTER)
    began = time.perf_counter()
    target.check(heard, final=False)
    return time.perf_counter() - began


if __name__ == "__main__":
    rng = random.Random(0)
    measure(200, 200, rng)  # loads espeak, and meets most words as a search's first steps would
    for length, wrong in CASES:
        median = statistics.median(measure(length, wrong, rng) for _ in range(21))
        print(f"{length} words, {wrong} replaced: {median * 1000:.2f} ms")
