"""The whisper-small judge against the stock model in float32: time, and what each hears.

python benchmarks/judge.py [LINES]
"""

import sys
import time

from transformers import WhisperForConditionalGeneration, WhisperProcessor

from takesmith.bench.suite_files import SHIPPED
from takesmith.engine.audio import from_pcm, resample
from takesmith.engine.catalog import resolve
from takesmith.engine.renderer import Renderer
from takesmith.engine.runtime import Runtime
from takesmith.engine.scoring.protocol import RecogniserInput
from takesmith.engine.scoring.recognisers import FILES, REPOS
from takesmith.engine.scoring.whisper import Whisper
from takesmith.engine.scoring.words import Target
from takesmith.engine.settings import Settings
from takesmith.environment import Environment
from takesmith.script import read_script


def main(count: int = 112) -> None:
    renderer = Renderer(Runtime(Environment.read().home / "cache"))
    folder = REPOS["whisper-small"].fetch(*FILES)
    stock = WhisperForConditionalGeneration.from_pretrained(folder, dtype="float32")
    judges = {
        "stock": Whisper(stock, WhisperProcessor.from_pretrained(folder)),
        "takesmith": renderer.models.recogniser("whisper-small"),
    }
    lines = read_script(SHIPPED / "varied.tsv").lines[:count]
    seconds, errors, same = dict.fromkeys(judges, 0.0), dict.fromkeys(judges, 0), 0
    for line in lines:
        take = renderer.render(resolve(line, Settings(method="single", recogniser="none")))
        speech = RecogniserInput(resample(from_pcm(take.pcm), take.sample_rate), "en", timed=False)
        heard = {}
        for name, judge in judges.items():
            start = time.perf_counter()
            heard[name] = [word.text for word in judge.transcribe([speech])[0]]
            seconds[name] += time.perf_counter() - start
            errors[name] += Target(line.speech()).check(heard[name], final=True).errors
        if heard["stock"] == heard["takesmith"]:
            same += 1
        else:
            print(" | ".join(map(" ".join, heard.values())), flush=True)
    for name in judges:
        print(f"{name}: {seconds[name] / len(lines):.2f} s a take, {errors[name]} word errors")
    print(f"{same} of {len(lines)} transcripts are the same, letter for letter")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
