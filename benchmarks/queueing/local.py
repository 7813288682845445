"""What `render` costs with no broker when rendering is free: `local LINES [OTHER_CHECKOUT]`.

It prints the time of a one-line script, and the time for each further line. Another checkout of
Takesmith is measured in turns with this one.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.queueing.rig import sentences
from takesmith.environment import Environment
from tests.services import ROOT, command_line, variables

REPEATS = 5
RENDERER = "benchmarks.queueing.canned:CannedRenderer"


def seconds(checkout: Path, home: Path, count: int) -> float:
    """Of `status --wait`, which renders as `render` does and exports nothing."""
    env = Environment(home, f"sqlite:///{home}/takes.db", renderer=RENDERER)
    how = {"env": variables(env) | {"PYTHONPATH": str(checkout)}, "cwd": checkout, "check": True}
    (script := home / "script.txt").write_text("\n".join(sentences(count)))
    submit = command_line("submit", script, "--no-reuse")
    job = subprocess.run(submit, capture_output=True, text=True, **how).stdout.strip()
    start = time.perf_counter()
    subprocess.run(command_line("status", job, "--wait"), capture_output=True, **how)
    return time.perf_counter() - start


def main(count: int, checkouts: list[Path]) -> None:
    times = {(checkout, size): [] for size in (1, count) for checkout in checkouts}
    for _ in range(REPEATS):
        for (checkout, size), found in times.items():
            with tempfile.TemporaryDirectory() as home:
                found.append(seconds(checkout, Path(home), size))
    for checkout in checkouts:
        one, many = (median(times[checkout, size]) for size in (1, count))
        print(f"{checkout}: {one:.2f} s, and {(many - one) / (count - 1) * 1000:.1f} ms a line")


if __name__ == "__main__":
    main(int(sys.argv[1]), [ROOT, *map(Path, sys.argv[2:])])
