"""Kokoro in Takesmith against its publisher's graph as kokoro-onnx runs it.

python benchmarks/kokoro.py quality|causes SCRIPT VOICE.bin [LINES]

Install kokoro-onnx first. `quality` judges the words and the naturalness of the default render and
of retakes. `causes` undoes one of our differences from that graph at a time, with no word check.
`benchmarks.commands` has the speed.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import kokoro_onnx
import numpy as np
import onnxruntime
from tqdm import tqdm

from takesmith.bench.judges.consensus import Consensus
from takesmith.bench.judges.naturalness import Naturalness
from takesmith.bench.statistics import bootstrap
from takesmith.engine.audio import Samples, from_pcm, resample
from takesmith.engine.catalog import resolve
from takesmith.engine.directions import PLAIN
from takesmith.engine.models.kokoro.model import Kokoro, load_voice
from takesmith.engine.models.kokoro.network import Network
from takesmith.engine.models.kokoro.spec import GRAPH, REPO, VOCABULARY
from takesmith.engine.models.kokoro.spectra import SAMPLE_RATE
from takesmith.engine.models.kokoro.utterances import Symbols
from takesmith.engine.models.kokoro.variation import reading
from takesmith.engine.order import Order
from takesmith.engine.renderer import Renderer
from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.cores import thread_count
from takesmith.engine.settings import Settings
from takesmith.environment import Environment
from takesmith.script import read_script
from takesmith.testing.invariants import with_settings

Say = Callable[[Order], Samples]

BASELINE = "kokoro-onnx"
JUDGED_RMS = 0.05  # DNSMOS depends on the level, and the publisher's graph is 3.5 dB louder
NO_NOISE = SimpleNamespace(standard_normal=np.zeros)


def publishers_graph(runtime: Runtime) -> kokoro_onnx.Kokoro:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = thread_count(runtime)
    session = onnxruntime.InferenceSession(str(REPO.fetch(GRAPH) / GRAPH), options)
    with TemporaryDirectory() as folder:
        np.savez(pack := Path(folder, "voices.npz"), unused=np.zeros(1))
        return kokoro_onnx.Kokoro.from_session(session, str(pack))


def quality(renderer: Renderer, theirs: kokoro_onnx.Kokoro, voice: Samples) -> dict[str, Say]:
    return {
        "default render": lambda order: from_pcm(renderer.render(order).pcm),
        "retake": lambda order: from_pcm(renderer.render(with_settings(order, seed=1)).pcm),
    }


def causes(renderer: Renderer, theirs: kokoro_onnx.Kokoro, voice: Samples) -> dict[str, Say]:
    network = Network(REPO.fetch(GRAPH, VOCABULARY), renderer.runtime)
    float32, int8 = Kokoro(network, voice, int8=False), Kokoro(network, voice, int8=True)
    said: dict[str, Samples] = {}

    def ours(order: Order) -> Samples:
        said[order.line.text] = float32.say(order, 0).audio
        return said[order.line.text]

    def with_their_phonemes(order: Order) -> Samples:
        symbols = Symbols(theirs.tokenizer.phonemize(order.line.text, "en-us"), 0)
        plan = reading(network, network.encode(voice, symbols), PLAIN, None)
        return float32.decode([plan], np.random.default_rng(order.seed_for("source", 0))).audio

    return {
        "ours in float32": ours,
        "with their trimming": lambda order: kokoro_onnx.trim_audio(said[order.line.text])[0],
        "with their phonemes": with_their_phonemes,
        "with no source noise": lambda order: (
            float32.decode(float32.plans(order, 0), NO_NOISE).audio
        ),
        "in int8": lambda order: int8.say(order, 0).audio,
    }


def report(name: str, scores: np.ndarray, baseline: np.ndarray) -> None:
    def change(column: int, per: float) -> str:
        found = bootstrap((scores - baseline)[:, [column]], lambda sums: sums[0] / per)
        return "{:+.3f} [{:+.3f}, {:+.3f}]".format(*found)

    errors, words = scores[:, :2].sum(axis=0)
    print(f"{name}: {errors:.0f} errors in {words:.0f} words, points {change(0, words / 100)}")
    for column, scale in ((2, "P.808"), (3, "overall")):
        print(f"  DNSMOS {scale} {scores[:, column].mean():.3f}, {change(column, len(scores))}")


def main(measure: str, script: str, voice_file: str, count: str = "100") -> None:
    settings = Settings(model="kokoro", voice=voice_file)
    renderer = Renderer(Runtime(Environment.read().home / "cache"))
    orders = [resolve(line, settings) for line in read_script(Path(script)).lines[: int(count)]]
    theirs, voice = publishers_graph(renderer.runtime), load_voice(settings)
    ways: dict[str, Say] = {
        BASELINE: lambda order: theirs.create(order.line.text, voice[:, None])[0]
    }
    ways |= {"quality": quality, "causes": causes}[measure](renderer, theirs, voice)
    words, naturalness = Consensus("consensus", renderer), Naturalness("naturalness", renderer)

    def judge(order: Order, audio: Samples) -> list[float]:
        audio = resample(audio, SAMPLE_RATE)
        audio *= JUDGED_RMS * np.sqrt(len(audio) / np.square(audio).sum())
        found = {
            **words.score(order, words.listen(order, audio)),
            **naturalness.listen(order, audio),
        }
        names = "consensus_word_errors", "consensus_words", "naturalness", "dnsmos_overall"
        return [found[name] for name in names]

    judged = np.array(
        [[judge(order, say(order)) for say in ways.values()] for order in tqdm(orders)]
    )
    for index, name in enumerate(ways):
        report(name, judged[:, index], judged[:, 0])


if __name__ == "__main__":
    main(*sys.argv[1:])
