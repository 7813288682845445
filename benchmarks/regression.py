"""Whether `bench run` raises no alarm on unchanged code, and catches planted faults.

python -m benchmarks.regression wer|speed [OPTIONS OF BENCH RUN]

Every run is the real command on the default models, with fresh seeds, in a database of its own.
"""

import json
import os
import sys
import tempfile
import time
from contextlib import redirect_stdout
from dataclasses import replace
from functools import partial
from io import StringIO
from pathlib import Path

import numpy as np

from takesmith.bench.suite_files import SHIPPED
from takesmith.cli.main import main
from takesmith.engine.order import Order
from takesmith.engine.renderer import Renderer
from tests.stand_ins import render_with

UNCHANGED_RUNS = 10
SKIPPED_WORDS = 0.03  # a missing word also upsets its neighbours, so this costs over 3 points
SLOWDOWN = 0.3
SETTINGS = {"wer": "single profile=none", "speed": "single recogniser=none profile=none"}


class Skipping(Renderer):
    """Its speech model leaves out words."""

    def _load(self, settings):
        loaded = super()._load(settings)
        loaded.model.start = partial(start_forgetfully, loaded.model)
        return loaded


def start_forgetfully(model, order: Order, count: int):
    random = np.random.default_rng(order.seed_for(0))
    words = [word for word in order.line.text.split() if random.random() >= SKIPPED_WORDS]
    line = order.line.model_copy(update={"text": " ".join(words) or order.line.text})
    return type(model).start(model, replace(order, line=line), count)


class Slow(Renderer):
    """It works on for a while after each line."""

    async def _speak(self, *job):
        start = time.perf_counter()
        outcome = await super()._speak(*job)
        until = start + (time.perf_counter() - start) * (1 + SLOWDOWN)
        while time.perf_counter() < until:
            pass
        return outcome


def takesmith(*args: str) -> str:
    with redirect_stdout(StringIO()) as output:
        status = main(args, standalone_mode=False)
    if status not in (0, 1):  # bad usage, or an interruption
        sys.exit(status)
    return output.getvalue()


def measure(metric: str, options: list[str], folder: Path) -> None:
    os.environ["TAKESMITH_DB"] = f"sqlite:///{folder / 'runs.db'}"
    suite = folder / "planted.toml"
    suite.write_text(f"script = '{SHIPPED / 'varied.tsv'}'\nseeds = [1, 2]\njudges = []")
    run = ["bench", "run", str(suite), "--fresh-seeds", "--setting", SETTINGS[metric], *options]
    takesmith(*run, "--pin")
    for renderer in ["Skipping" if metric == "wer" else "Slow", *["Renderer"] * UNCHANGED_RUNS]:
        render_with(f"benchmarks.regression:{renderer}")
        takesmith(*run)
        checks = json.loads(takesmith("bench", "check", "--format", "json"))
        (check,) = (check for check in checks if check["metric"] == metric)
        planted = "Nothing" if renderer == "Renderer" else renderer
        print(f"{planted}: {check['outcome']}, {check['message']}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(sys.argv[1], sys.argv[2:], Path(scratch))
