"""Whole commands on one text, against other tools: `python -m benchmarks.commands SCRIPT WAY...`.

Each way starts from an empty database and a cold process, with the models downloaded and
prepared. The ways run one after another, and each is compared with the first. Other tools are
given the script's lines as plain text. `--voice` is a Kokoro voice's file, for its two ways.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from zipfile import ZipFile

from benchmarks.api import serving
from benchmarks.queueing.rig import worker
from takesmith.db.database import Database
from takesmith.db.tokens import create_token
from takesmith.engine.models.kokoro import spec as kokoro
from takesmith.engine.models.piper.spec import fetch_voice
from takesmith.engine.scoring.recognisers import FILES, REPOS
from takesmith.engine.settings import Settings
from takesmith.environment import Environment
from takesmith.script import read_script
from takesmith.worker.upkeep import every
from tests.services import Redis, command_line, variables

STOCK_CHECK = """
import sys, pathlib, soundfile, soxr
from transformers import AutoProcessor, ParakeetForTDT
folder, clips = sys.argv[1:]
model, processor = ParakeetForTDT.from_pretrained(folder), AutoProcessor.from_pretrained(folder)
for clip in sorted(pathlib.Path(clips).iterdir()):
    audio = soxr.resample(*soundfile.read(clip, dtype="float32"), 16000)
    inputs = processor(audio, sampling_rate=16000, return_tensors="pt")
    print(processor.batch_decode(model.generate(**inputs, max_new_tokens=4000).sequences))
"""
KOKORO_ONNX = """
import sys, kokoro_onnx, numpy, soundfile
graph, voice, text = sys.argv[1:]
numpy.savez("voices.npz", own=numpy.fromfile(voice, "<f4").reshape(-1, 1, 256))
model = kokoro_onnx.Kokoro(graph, "voices.npz")
for number, line in enumerate(open(text)):
    soundfile.write(f"{number}.wav", *model.create(line, "own"))
"""
PYTHON = "import sys, takesmith; takesmith.render(sys.argv[1], 'out')"


@dataclass(frozen=True)
class Trial:
    env: Environment
    script: Path
    text: Path  # a row for each line
    voice: Path | None

    def run(self, *command: object) -> None:
        where = {"cwd": self.env.home, "env": variables(self.env)}
        subprocess.run(list(map(str, command)), check=True, capture_output=True, **where)


def piper(trial: Trial) -> None:
    graph = fetch_voice(Settings())
    trial.run(sys.executable, "-m", "piper_tts", "-m", graph, "-i", trial.text, "-d", "clips")


def stock(trial: Trial) -> None:
    piper(trial)
    trial.run(sys.executable, "-c", STOCK_CHECK, REPOS["parakeet"].fetch(*FILES), "clips")


def render(trial: Trial, *options: object) -> None:
    trial.run(*command_line("render", trial.script, "--out", "out", *options))


def one_core(trial: Trial) -> None:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])  # which the command inherits
    try:
        render(trial)
    finally:
        os.sched_setaffinity(0, cores)


def celery(trial: Trial) -> None:
    with Redis().running() as redis:
        trial = replace(trial, env=replace(trial.env, broker=redis.url))
        Database.open(trial.env).close()
        with worker(trial.env, "--model", "piper"):
            render(trial)


def api(trial: Trial) -> None:
    with closing(Database.open(trial.env)) as db:
        _, token = create_token(db, "benchmark")
    lines = [line.model_dump(exclude_defaults=True) for line in read_script(trial.script).lines]
    with serving(trial.env, token) as client:
        job = client.post("jobs", json={"lines": lines}).raise_for_status().json()["id"]
        while client.get(f"jobs/{job}").json()["state"] in ("waiting", "running"):
            time.sleep(0.25)
        delivered = client.post(f"jobs/{job}/delivery", json={}).raise_for_status()
        (archive := trial.env.home / "out.zip").write_bytes(delivered.content)
    assert ZipFile(archive).namelist()


def kokoro_onnx(trial: Trial) -> None:
    graph = kokoro.REPO.fetch(kokoro.GRAPH) / kokoro.GRAPH
    trial.run(sys.executable, "-c", KOKORO_ONNX, graph, trial.voice, trial.text)


WAYS: dict[str, Callable[[Trial], None]] = {
    "piper": piper,
    "stock": stock,
    "render": render,
    "unchecked": lambda trial: render(trial, "--recogniser", "none"),
    "one-core": one_core,
    "python": lambda trial: trial.run(sys.executable, "-c", PYTHON, trial.script),
    "api": api,
    "celery": celery,
    "kokoro-onnx": kokoro_onnx,
    "kokoro": lambda trial: render(trial, "--model", "kokoro", "--voice", trial.voice),
}


def resident_mb(pid: int) -> Iterator[float]:
    """Of each process that descends from this one."""
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in map(int, children.read_text().split()):
            pages = int(Path(f"/proc/{child}/statm").read_text().split()[1])
            yield pages * os.sysconf("SC_PAGE_SIZE") / 1e6
            yield from resident_mb(child)


@contextmanager
def measuring() -> Iterator[dict[str, float]]:
    found = {"mb": 0.0}

    def sample() -> None:
        with suppress(OSError):  # a process has just ended
            found["mb"] = max(found["mb"], sum(resident_mb(os.getpid())))

    start = time.perf_counter()
    with every(0.5, sample):
        yield found
        found["seconds"] = time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("script", type=lambda name: Path(name).resolve())
    parser.add_argument("ways", nargs="+", choices=WAYS)
    parser.add_argument("--voice", type=lambda name: Path(name).resolve())
    args, first_s = parser.parse_args(), None
    texts = [" ".join(line.text.split()) for line in read_script(args.script).lines]
    print(f"{len(texts)} lines, {len(' '.join(texts).split())} words")
    for way in args.ways:
        with tempfile.TemporaryDirectory() as folder, measuring() as found:
            home = Path(folder)
            (home / "cache").symlink_to(Environment.read().home / "cache")
            (text := home / "lines.txt").write_text("\n".join(texts))
            env = Environment(home, f"sqlite:///{home}/takes.db", None)
            WAYS[way](Trial(env, args.script, text, args.voice))
        first_s = first_s or found["seconds"]
        ratio = found["seconds"] / first_s
        print(
            f"{way}: {found['seconds']:.1f} s, {ratio:.2f} times, {found['mb']:.0f} MB", flush=True
        )


if __name__ == "__main__":
    main()
