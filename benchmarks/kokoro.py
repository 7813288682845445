"""Kokoro in Takesmith against its publisher's graph as kokoro-onnx runs it.

python benchmarks/kokoro.py speed|quality SCRIPT VOICE.bin [LINES]

Install kokoro-onnx first. `speed` times generation from text to samples, with the contenders taking
turns line by line on the same number of threads. `quality` judges the words and the naturalness.
"""

import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import kokoro_onnx
import numpy as np
import onnxruntime

from takesmith.bench.judges.naturalness import Naturalness
from takesmith.bench.judges.words import Words
from takesmith.bench.statistics import bootstrap
from takesmith.engine.audio import Samples, from_pcm, resample
from takesmith.engine.catalog import resolve
from takesmith.engine.models.kokoro.model import Kokoro, load_voice
from takesmith.engine.models.kokoro.network import Network
from takesmith.engine.models.kokoro.spec import GRAPH, REPO, VOCABULARY
from takesmith.engine.models.kokoro.spectra import SAMPLE_RATE
from takesmith.engine.order import Order
from takesmith.engine.renderer import Renderer
from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.sessions import thread_count
from takesmith.engine.settings import Settings
from takesmith.environment import Environment
from takesmith.script import read_script
from takesmith.testing.invariants import with_settings

Contenders = dict[str, Callable[[Order], Samples]]

BASELINE, DEFAULT = "kokoro-onnx", "default render"
JUDGED_RMS = 0.05  # DNSMOS depends on the level, and the publisher's graph is 3.5 dB louder


def contenders(renderer: Renderer, settings: Settings) -> Contenders:
    source, voice, runtime = REPO.fetch(GRAPH, VOCABULARY), load_voice(settings), renderer.runtime
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = thread_count(runtime)
    # Between runs its idle threads would spin on the cores that the next contender needs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(str(source / GRAPH), options)
    with TemporaryDirectory() as folder:
        np.savez(pack := Path(folder, "voices.npz"), unused=voice)
        theirs = kokoro_onnx.Kokoro.from_session(session, str(pack))
    network = Network(source, runtime)
    int8, float32 = Kokoro(network, voice, int8=True), Kokoro(network, voice, int8=False)

    def baseline(order: Order) -> Samples:
        return theirs.create(order.line.text, voice[:, None], lang=order.line.language.lower())[0]

    return {
        BASELINE: baseline,
        "int8": lambda order: int8.say(order, 0).audio,
        "float32": lambda order: float32.say(order, 0).audio,
        DEFAULT: lambda order: from_pcm(renderer.render(order).pcm),
    }


def interval(cases: np.ndarray, statistic: Callable, digits: int) -> str:
    return "{:.{d}f} [{:.{d}f}, {:.{d}f}]".format(*bootstrap(cases, statistic), d=digits)


def speed(orders: list[Order], ways: Contenders, renderer: Renderer) -> None:
    for say in ways.values():
        say(orders[-1])  # loading and first use are not timed
    times, lengths = {name: [] for name in ways}, dict.fromkeys(ways, 0.0)
    for order in orders:
        for name, say in ways.items():
            start = time.perf_counter()
            lengths[name] += len(say(order)) / SAMPLE_RATE
            times[name].append(time.perf_counter() - start)
    for name in ways:
        ratio = interval(np.transpose([times[BASELINE], times[name]]), lambda s: s[0] / s[1], 2)
        print(
            f"{name}: {np.mean(times[name]):.3f} s a line for "
            f"{lengths[name] / len(orders):.2f} s of audio, {ratio} times as fast"
        )


def quality(orders: list[Order], ways: Contenders, renderer: Renderer) -> None:
    words, naturalness = Words("whisper-small", renderer), Naturalness("naturalness", renderer)

    def rendered(**changes: object) -> Callable[[Order], Samples]:
        return lambda order: ways[DEFAULT](with_settings(order, **changes))

    judged_ways = {
        BASELINE: ways[BASELINE],
        "single": rendered(method="single", recogniser="none"),
        DEFAULT: ways[DEFAULT],
        "retake": rendered(seed=1),
    }

    @cache  # the default render is nearly always the single take
    def judge(line: int, samples: bytes) -> list[float]:
        order, audio = orders[line], resample(np.frombuffer(samples, np.float32), SAMPLE_RATE)
        audio *= JUDGED_RMS * np.sqrt(len(audio) / np.square(audio).sum())
        heard = words.listen(order, audio)
        scores = {**words.score(order, heard), **naturalness.listen(order, audio)}
        if errors := scores["whisper_small_word_errors"]:
            print(f"{order.line.text} | {words.note(order, heard)}", flush=True)
        counted = scores["whisper_small_words"]
        return [errors, counted, scores[naturalness.column], scores["dnsmos_overall"]]

    judged = {}
    for name, say in judged_ways.items():
        takes = enumerate(say(order).tobytes() for order in orders)
        scores = judged[name] = np.array([judge(*take) for take in takes])
        errors, counted = scores[:, :2].sum(axis=0)
        print(f"{name}: {errors:.0f} errors in {counted:.0f} words, {errors / counted:.2%}")
        for column, scale in ((2, "P.808"), (3, "overall")):
            changes = (scores - judged[BASELINE])[:, [column]]
            change = interval(changes, lambda sums: sums[0] / len(orders), 3)
            print(f"  DNSMOS {scale} {scores[:, column].mean():.3f}, change {change}")


def main(measure: str, script: str, voice: str, count: str = "100") -> None:
    settings = Settings(model="kokoro", voice=voice)
    renderer = Renderer(Runtime(Environment.read().home / "cache"))
    orders = [resolve(line, settings) for line in read_script(Path(script)).lines[: int(count)]]
    {"speed": speed, "quality": quality}[measure](orders, contenders(renderer, settings), renderer)


if __name__ == "__main__":
    main(*sys.argv[1:])
