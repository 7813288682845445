"""Kokoro in Takesmith against its publisher's graph as kokoro-onnx runs it.

python benchmarks/kokoro.py speed|quality SCRIPT VOICE.bin [LINES]

Install kokoro-onnx first. `speed` times generation from text to samples, with the contenders taking
turns line by line on the same number of threads. `quality` judges the words and the naturalness.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import kokoro_onnx
import numpy as np
import onnxruntime
import torch
from tqdm import tqdm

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
from takesmith.engine.runtime.cores import thread_count
from takesmith.engine.settings import Settings
from takesmith.environment import Environment
from takesmith.script import read_script
from takesmith.testing.invariants import with_settings

Contenders = dict[str, Callable[[Order], Samples]]

BASELINE, DEFAULT = "kokoro-onnx", "default render"
COLUMNS = "whisper_small_word_errors", "whisper_small_words", "naturalness", "dnsmos_overall"
RETAKES = 25  # lines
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
    torch.set_num_threads(1)  # takes are judged side by side instead
    pool = ThreadPoolExecutor(thread_count(renderer.runtime))

    def judge(order: Order, audio: Samples) -> list[float]:
        audio = resample(audio, SAMPLE_RATE)
        audio *= JUDGED_RMS * np.sqrt(len(audio) / np.square(audio).sum())
        heard = words.listen(order, audio)
        scores = {**words.score(order, heard), **naturalness.listen(order, audio)}
        return [scores[column] for column in COLUMNS]

    takes = defaultdict(list)
    for index, order in enumerate(tqdm(orders)):
        takes[BASELINE].append(pool.submit(judge, order, ways[BASELINE](order)))
        checked = renderer.render(order)
        takes[DEFAULT].append(pool.submit(judge, order, from_pcm(checked.pcm)))
        if sum(len(step.candidates) for step in checked.steps) == 1:  # the first take was kept
            takes["unchecked"].append(takes[DEFAULT][-1])
        else:
            takes["unchecked"].append(pool.submit(judge, order, ways["int8"](order)))
        if index < RETAKES:
            retake = ways[DEFAULT](with_settings(order, seed=1))
            takes["retake"].append(pool.submit(judge, order, retake))
    judged = {name: np.array([take.result() for take in takes[name]]) for name in takes}
    for name, scores in judged.items():
        report(name, scores, judged[BASELINE][: len(scores)])


def report(name: str, scores: np.ndarray, baseline: np.ndarray) -> None:
    errors, counted = scores[:, :2].sum(axis=0)
    print(
        f"{name}: {errors:.0f} errors in {counted:.0f} words, {errors / counted:.2%}, in lines "
        f"{np.flatnonzero(scores[:, 0]) + 1}; {BASELINE} has {baseline[:, 0].sum():.0f}"
    )
    for column, scale in ((2, "P.808"), (3, "overall")):
        change = interval((scores - baseline)[:, [column]], lambda sums: sums[0] / len(scores), 3)
        print(f"  DNSMOS {scale} {scores[:, column].mean():.3f}, change {change}")


def main(measure: str, script: str, voice: str, count: str = "100") -> None:
    settings = Settings(model="kokoro", voice=voice)
    renderer = Renderer(Runtime(Environment.read().home / "cache"))
    orders = [resolve(line, settings) for line in read_script(Path(script)).lines[: int(count)]]
    {"speed": speed, "quality": quality}[measure](orders, contenders(renderer, settings), renderer)


if __name__ == "__main__":
    main(*sys.argv[1:])
