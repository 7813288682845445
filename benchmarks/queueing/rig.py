"""What the queue's benchmarks share. Run each as `python -m benchmarks.queueing.NAME`."""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from takesmith.environment import Environment
from tests.services import ROOT, Postgres, Redis, command_line, variables

WORDS = [word for word in (ROOT / "examples/chapter.txt").read_text().split() if word.isalpha()]


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float


@contextmanager
def services() -> Iterator[dict[str, Environment]]:
    """An empty queue on each database, behind Redis. Both databases sync to disk."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Redis().running() as redis,
        Postgres(fsync=True).running() as postgres,
    ):
        urls = {"SQLite": f"sqlite:///{folder}/takes.db", "PostgreSQL": postgres.new_database()}
        yield {name: Environment(Path(folder), url, redis.url) for name, url in urls.items()}


def sentences(count: int, fewest: int = 8, most: int = 16) -> list[str]:
    rng = random.Random(count)
    drawn = (rng.choices(WORDS, k=rng.randint(fewest, most)) for _ in range(count))
    return [" ".join(words).capitalize() + "." for words in drawn]


def run(env: Environment, *args: object) -> Cost:
    """A whole `takesmith` command, start-up included. Its data is thrown away."""
    start = time.perf_counter()
    process = subprocess.Popen(command_line(*args), env=variables(env), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: takesmith {' '.join(map(str, args))}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


@contextmanager
def worker(env: Environment, *args: object) -> Iterator[subprocess.Popen]:
    with (env.home / "worker.log").open("a") as log:
        process = subprocess.Popen(
            command_line("worker", *args), env=variables(env), stdout=log, stderr=log
        )
    try:
        yield process
    finally:
        process.terminate()
        process.wait()
