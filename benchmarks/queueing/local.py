"""What `render` costs with no broker when rendering is free: `local LINES`.

It prints the time of a one-line script, and the time for each further line.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.queueing.rig import sentences
from takesmith.environment import Environment
from tests.services import command_line, variables
from tests.stand_ins import render_with

REPEATS = 5
RENDERER = "benchmarks.queueing.canned:CannedRenderer"


def seconds(home: Path, count: int) -> float:
    """Of `status --wait`, which renders as `render` does and exports nothing."""
    render_with(RENDERER)
    env = Environment(home, f"sqlite:///{home}/takes.db")
    how = {"env": variables(env), "check": True}
    (script := home / "script.txt").write_text("\n".join(sentences(count)))
    submit = command_line("submit", script, "--no-reuse")
    job = subprocess.run(submit, capture_output=True, text=True, **how).stdout.strip()
    start = time.perf_counter()
    subprocess.run(command_line("status", job, "--wait"), capture_output=True, **how)
    return time.perf_counter() - start


def main(count: int) -> None:
    times = {1: [], count: []}
    for _ in range(REPEATS):
        for size, found in times.items():
            with tempfile.TemporaryDirectory() as home:
                found.append(seconds(Path(home), size))
    one, many = map(median, times.values())
    print(f"{one:.2f} s, and {(many - one) / (count - 1) * 1000:.1f} ms a line")


if __name__ == "__main__":
    main(int(sys.argv[1]))
