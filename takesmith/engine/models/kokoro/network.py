"""The part of Kokoro that all voices share: from symbols to a plan, and on to the generator."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from takesmith.engine.audio import Samples
from takesmith.engine.models.kokoro import stages
from takesmith.engine.models.kokoro.generator import Generator
from takesmith.engine.models.kokoro.graph_generator import GraphGenerator
from takesmith.engine.models.kokoro.plan import Encoding, Prosody
from takesmith.engine.models.kokoro.spec import GRAPH, VOCABULARY
from takesmith.engine.models.kokoro.spectra import source_spectrum
from takesmith.engine.models.kokoro.utterances import Symbols
from takesmith.engine.models.timing import Ints
from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.cores import executor
from takesmith.engine.runtime.sessions import open_session

STAGES_VERSION = 1
PADDING = "$"
TIMBRE = slice(128)  # of a style; the rest of it shapes the prosody


class Network:
    def __init__(self, source: Path, runtime: Runtime) -> None:
        self.runtime = runtime
        graph = source / GRAPH
        folder = runtime.prepared_from(
            graph, "kokoro", STAGES_VERSION, partial(stages.prepare, graph)
        )
        self.device = runtime.device
        # A plan is made on the CPU, where it costs little and is the same whatever decodes it. The
        # stages that have convolutions would round differently for each number of threads.
        cpu = replace(runtime, device="cpu")
        runtimes = {"context": cpu, "acoustics": replace(runtime, threads=1)}
        self._sessions = {
            name: open_session(folder / f"{name}.onnx", runtimes.get(name, replace(cpu, threads=1)))
            for name in stages.CUTS
        }
        self._on_gpu = None if runtime.device == "cpu" else GraphGenerator(graph, runtime)
        self.weights = dict(np.load(folder / "generator.npz"))
        self.vocabulary = json.loads((source / VOCABULARY).read_bytes())["model"]["vocab"]
        self.pool = executor(runtime)

    def generator(self, voice: Samples, int8: bool) -> Generator | GraphGenerator:
        if self._on_gpu:
            return self._on_gpu
        # Styles for utterances of the usual lengths.
        return Generator(self.weights, voice[:200:10, TIMBRE], self.runtime, int8)

    def _run(self, stage: str, **inputs: Any) -> list[Samples]:
        session = self._sessions[stage]
        return session.run(None, {value.name: inputs[value.name] for value in session.get_inputs()})

    def encode(self, voice: Samples, utterance: Symbols) -> Encoding:
        symbols, style = f"{PADDING}{utterance.text}{PADDING}", voice[len(utterance.text) - 1][None]
        ids = np.array([[self.vocabulary[symbol] for symbol in symbols]])
        (context,) = self._run("context", input_ids=ids)
        lengths, prosody, sound = self._run("text", input_ids=ids, context=context, style=style)
        durations = np.maximum(np.rint(lengths[0]), 1).astype(np.int64)
        return Encoding(
            symbols, utterance.pause_s, utterance.stressed, style, durations, prosody, sound
        )

    def plan(self, encoding: Encoding, durations: Ints) -> Prosody:
        """Predict the contours that go with these durations."""
        features = np.repeat(encoding.prosody_features, durations, axis=-1)
        pitch, energy = self._run("prosody", features=features, style=encoding.style)
        return Prosody(encoding, durations, pitch[0], energy[0])

    def acoustics(self, plan: Prosody) -> Samples:
        (features,) = self._run(
            "acoustics",
            features=np.repeat(plan.encoding.sound_features, plan.durations, axis=-1),
            pitch=plan.pitch[None],
            energy=plan.energy[None],
            style=plan.encoding.style,
        )
        return features[0].T

    def decode(
        self, plan: Prosody, generator: Generator | GraphGenerator, rng: np.random.Generator
    ) -> Samples:
        """The silence at the ends is decoded too: without it, the speech is normalised wrongly."""
        acoustics = self.pool.submit(self.acoustics, plan)
        source = self.pool.submit(source_spectrum, self.weights, plan.pitch, rng).result()
        return generator(self.pool, acoustics.result, source, plan.encoding.style[0, TIMBRE])
