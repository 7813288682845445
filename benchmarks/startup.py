"""Takesmith against the stock libraries: from a cold process to a first take, and plain speech.

python benchmarks/startup.py
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from piper_tts import PiperVoice

from takesmith.engine.catalog import resolve
from takesmith.engine.models.piper.spec import fetch_voice
from takesmith.engine.renderer import Renderer
from takesmith.engine.runtime import Runtime
from takesmith.engine.scoring.recognisers import FILES, REPOS
from takesmith.engine.settings import Settings
from takesmith.environment import Environment
from takesmith.script import read_script

ROUNDS = 5
TEXT = "Please close the window before the rain begins."
LINES = Path(__file__).parents[1] / "takesmith/bench/suites/varied.tsv"
STOCK = """
import sys, soxr
from piper_tts import PiperVoice
from transformers import AutoProcessor, ParakeetForTDT
voice, folder, text = sys.argv[1:]
(chunk,) = PiperVoice.load(voice).synthesize(text)
model, processor = ParakeetForTDT.from_pretrained(folder), AutoProcessor.from_pretrained(folder)
audio = soxr.resample(chunk.audio_float_array, chunk.sample_rate, 16000)
inputs = processor(audio, sampling_rate=16000, return_tensors="pt")
print(processor.batch_decode(model.generate(**inputs).sequences))
"""


def seconds(work, *args, **kwargs):
    start = perf_counter()
    work(*args, **kwargs)
    return perf_counter() - start


def report(title, rounds):
    """The first round only fills the page cache."""
    ours, stock = (median(times) for times in zip(*rounds[1:], strict=True))
    print(f"{title}: {ours:.2f} s against {stock:.2f} s, {ours / stock:.2f} of the time")


def first_take(cache, voice):
    """Both sides speak one line once and recognise it. Ours also stores it and writes an MP3."""
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        (home / "cache").symlink_to(cache)
        (home / "line.txt").write_text(TEXT)
        ours = ["-m", "takesmith", "render", "line.txt", "--method", "single"]
        stock = ["-c", STOCK, voice, REPOS["parakeet"].fetch(*FILES), TEXT]
        where = {"cwd": home, "env": os.environ | {"TAKESMITH_HOME": name, "TAKESMITH_DB": ""}}
        return [
            seconds(subprocess.run, [sys.executable, *a], check=True, capture_output=True, **where)
            for a in (ours, stock)
        ]


def plain_speech(renderer, piper, texts):
    """Not line by line: Piper's threads spin on after a call, and would slow the other side."""
    settings = Settings(method="single", recogniser="none", profile="none")
    orders = [resolve(line, settings) for line in texts]
    return [
        sum(seconds(renderer.render, order) for order in orders),
        sum(seconds(list, piper.synthesize(order.line.text)) for order in orders),
    ]


def main():
    cache, voice = Environment.read().home / "cache", fetch_voice(Settings())
    renderer = Renderer(Runtime(cache))
    renderer.load(Settings())
    report("First take", [first_take(cache, voice) for _ in range(ROUNDS + 1)])
    short = [line.model_copy(update={"direction": None}) for line in read_script(LINES).lines]
    long = [
        short[0].model_copy(update={"text": " ".join(line.text for line in short[at : at + 8])})
        for at in range(0, 40, 8)
    ]
    piper = PiperVoice.load(voice)
    for title, lines in (("30 short lines", short[:30]), ("5 lines of 8 sentences", long)):
        report(title, [plain_speech(renderer, piper, lines) for _ in range(ROUNDS + 1)])


if __name__ == "__main__":
    main()
