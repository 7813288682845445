"""Time `takesmith export` and take its peak memory at several sizes: `exporting.py LINES...`.

Piper says the example scene once. Larger jobs repeat its lines, and so reuse those takes.
"""

import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import soundfile

from takesmith.script import read_script

SCENE = read_script(Path(__file__).parents[1] / "examples/scene.csv").lines
TAKESMITH = (sys.executable, "-m", "takesmith")
SETTINGS = ("--method", "single", "--recogniser", "none")
CASES = ("--audio mp3", "--audio mp3 --join", "--audio flac --join --lufs -19")


def write_script(path: Path, count: int) -> Path:
    path.write_text("".join(f"{line.text}\n" for line in islice(cycle(SCENE), count)))
    return path


def output(*arguments: object) -> str:
    command = [*TAKESMITH, *map(str, arguments), *SETTINGS]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def measure(job: str, options: str) -> str:
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        command = [*TAKESMITH, "export", job, "--out", out, *options.split()]
        _, status, usage = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
        wall_s = time.perf_counter() - start
        assert status == 0
        files = Path(out).glob(f"*.{options.split()[1]}")
        audio_s = sum(soundfile.info(file).duration for file in files)
    return f"{audio_s:,.3f} s of audio in {wall_s:.1f} s, {usage.ru_maxrss / 1024:.0f} MB"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["TAKESMITH_DB"] = f"sqlite:///{folder / 'takes.db'}"
        output("render", write_script(folder / "scene.txt", len(SCENE)), "--out", folder)
        for count in map(int, sys.argv[1:]):
            job = output("submit", write_script(folder / "long.txt", count)).strip()
            for options in CASES:
                print(f"{count:,} lines, {options}: {measure(job, options)}")
