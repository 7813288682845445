"""Rendering time against another checkout's, and a long line's against short ones.

    python benchmarks/search/speed.py OTHER_CHECKOUT [LINES]
    python benchmarks/search/speed.py lengths

Each checkout renders in a process of its own, with its models loaded, and they take turns.
"""

import json
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from time import perf_counter

from material import DIRECTIONS, LINES, interval

HERE = Path(__file__).parents[2]
TURN = 8  # lines
SENTENCES_IN_6_S, SENTENCES_IN_60_S = 3, 30


def serve() -> None:
    """Render each request that arrives, and answer with its seconds of work and of audio."""
    from takesmith.engine.catalog import resolve
    from takesmith.engine.line import Line
    from takesmith.engine.renderer import Renderer
    from takesmith.engine.runtime import Runtime
    from takesmith.engine.settings import Settings

    renderer = Renderer(Runtime(Path(os.environ["TAKESMITH_HOME"], "cache")))
    for lines, settings in map(json.loads, sys.stdin):
        start = perf_counter()
        orders = [
            resolve(Line(id="a", text=text, direction=direction), Settings(**settings))
            for text, direction in lines
        ]
        size = renderer.batch_lines(orders[0].settings)  # as many at once as a worker would claim
        batches = (orders[at : at + size] for at in range(0, len(orders), size))
        audio_s = sum(take.audio_s for batch in batches for _, take in renderer.render_many(batch))
        print(json.dumps([perf_counter() - start, audio_s]), flush=True)


class Checkout:
    def __init__(self, folder: Path) -> None:
        self._process = subprocess.Popen(
            [sys.executable, __file__],
            env=os.environ | {"PYTHONPATH": str(folder)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.render([("Good evening to you.", "high")] * 2)

    def render(self, lines: list[tuple[str, str | None]], **settings: object) -> list[float]:
        print(json.dumps([lines, settings]), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())


def compare(theirs: Checkout, ours: Checkout, count: int) -> None:
    for directed in (False, True):
        times = defaultdict(list)
        for start in range(0, count, TURN):
            directions = DIRECTIONS if directed else [None] * TURN
            lines, seed = (
                list(zip(LINES[start : start + TURN], directions, strict=False)),
                1 + start // TURN % 2,
            )
            times["other"].append(theirs.render(lines, seed=seed)[0])
            times["default"].append(ours.render(lines, seed=seed)[0])
            for method in ("winner", "single"):
                times[method].append(ours.render(lines, seed=seed, method=method)[0])
        for name, own in times.items():
            ratio = interval(times["other"], own)
            print(
                f"directed={directed} {name}: {sum(own) / count:.3f} s a line, {ratio}x", flush=True
            )


def lengths(ours: Checkout) -> None:
    starts = range(0, SENTENCES_IN_60_S, SENTENCES_IN_6_S)
    short = [" ".join(LINES[start : start + SENTENCES_IN_6_S]) for start in starts]
    for settings in ({}, {"method": "winner"}):
        work_s, audio_s = ours.render([(text, "low") for text in short], **settings)
        for split_chars in (300, 2000):
            long = ours.render([(" ".join(short), "low")], split_chars=split_chars, **settings)
            ratio = long[0] / long[1] / (work_s / audio_s)
            print(
                f"{settings} split at {split_chars}: {long[1]:.0f} s line, {ratio:.2f}x per second"
            )


if __name__ == "__main__":
    if len(sys.argv) == 1:
        serve()
    elif sys.argv[1] == "lengths":
        lengths(Checkout(HERE))
    else:
        compare(Checkout(Path(sys.argv[1])), Checkout(HERE), int([*sys.argv, len(LINES)][2]))
