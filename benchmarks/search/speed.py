"""Rendering time of each method, and a long line's against short ones, with the models loaded.

python benchmarks/search/speed.py [LINES]
python benchmarks/search/speed.py lengths
"""

import sys
from collections import Counter
from time import perf_counter

from material import DIRECTIONS, LINES

from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.renderer import Renderer
from takesmith.engine.runtime import Runtime
from takesmith.engine.settings import Settings
from takesmith.environment import Environment

TURN = 8  # lines
SENTENCES_IN_6_S, SENTENCES_IN_60_S = 3, 30

renderer = Renderer(Runtime(Environment.read().home / "cache"))


def render(lines: list[tuple[str, str | None]], **settings: object) -> tuple[float, float]:
    """The seconds of work and of audio."""
    start = perf_counter()
    orders = [
        resolve(Line(id="a", text=text, direction=direction), Settings(**settings))
        for text, direction in lines
    ]
    size = renderer.batch_lines(orders[0].settings)  # as many at once as a worker would claim
    batches = (orders[at : at + size] for at in range(0, len(orders), size))
    audio_s = sum(take.audio_s for batch in batches for _, take in renderer.render_many(batch))
    return perf_counter() - start, audio_s


def methods(count: int) -> None:
    for directed in (False, True):
        seconds = Counter()
        for start in range(0, count, TURN):
            directions = DIRECTIONS if directed else [None] * TURN
            lines = list(zip(LINES[start : start + TURN], directions, strict=False))
            for method in ("repair", "winner", "single"):
                seconds[method] += render(lines, seed=1 + start // TURN % 2, method=method)[0]
        for method, total in seconds.items():
            print(f"directed={directed} {method}: {total / count:.3f} s a line", flush=True)


def lengths() -> None:
    starts = range(0, SENTENCES_IN_60_S, SENTENCES_IN_6_S)
    short = [" ".join(LINES[start : start + SENTENCES_IN_6_S]) for start in starts]
    for settings in ({}, {"method": "winner"}):
        work_s, audio_s = render([(text, "low") for text in short], **settings)
        for split_chars in (300, 2000):
            long = render([(" ".join(short), "low")], split_chars=split_chars, **settings)
            ratio = long[0] / long[1] / (work_s / audio_s)
            print(
                f"{settings} split at {split_chars}: {long[1]:.0f} s line, {ratio:.2f}x per second"
            )


if __name__ == "__main__":
    render([("Good evening to you.", "high")] * 2)
    if sys.argv[1:] == ["lengths"]:
        lengths()
    else:
        methods(int([*sys.argv, len(LINES)][1]))
