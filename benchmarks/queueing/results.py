"""Time `results` on the database that `fill` made: `results pages` or `results export`."""

import statistics
import sys

from benchmarks.queueing.rig import run
from takesmith.environment import Environment

PAGES = (
    "--job 20",
    "--method top2 --seed 4",
    "--case case7 --method winner",
    "--flagged",
    "--line line999999",
    "--voice absent",
    "--job 20 --offset 49000",
    "--job 20 --sort -reward",
    "--job 20 --sort pace",
    "--job 20 --group-by case",
    "--flagged --sort -wer",
    "--method top2 --sort -reward",
    "--sort -reward",
)


def pages(env: Environment) -> None:
    """The median of three whole commands. Each page has 100 rows; the last command has no limit."""
    commands = ["--help", "trace 500000", *(f"results {page} --limit 100" for page in PAGES)]
    for command in [*commands, "results --flagged --sort -wer"]:
        seconds = statistics.median(run(env, *command.split()).seconds for _ in range(3))
        print(f"{seconds:.2f} s  {command}", flush=True)


def export(env: Environment) -> None:
    """Every column, of ever more rows."""
    for limit in (["--limit", 10_000], ["--limit", 100_000], []):
        cost = run(env, "results", "--format", "csv", *limit)
        print(f"{cost.peak_mb:.0f} MB", *limit, flush=True)


if __name__ == "__main__":
    {"pages": pages, "export": export}[sys.argv[1]](Environment.read())
