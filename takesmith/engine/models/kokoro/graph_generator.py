"""Kokoro's generator as its publisher's graph has it, for a GPU. `generator.py` is for CPUs."""

from collections.abc import Callable
from concurrent.futures import Executor
from pathlib import Path

import onnx

from takesmith.engine.audio import Samples
from takesmith.engine.models.kokoro.spectra import to_waveform
from takesmith.engine.models.kokoro.stages import GENERATOR_NODES, UPSAMPLED
from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.cutting import Graph
from takesmith.engine.runtime.sessions import open_session

VERSION = 1
INPUTS = {
    UPSAMPLED: "features",
    f"{GENERATOR_NODES}Concat_3_output_0": "source",
    "/decoder/Slice_output_0": "timbre",
}
SPECTRUM = f"{GENERATOR_NODES}conv_post/Conv_output_0"


class GraphGenerator:
    def __init__(self, graph: Path, runtime: Runtime) -> None:
        def cut(folder: Path) -> None:
            stage = Graph(onnx.load(graph)).extract(INPUTS, [SPECTRUM])
            onnx.save(stage, folder / "generator.onnx")

        folder = runtime.prepared_from(graph, "kokoro-generator", VERSION, cut)
        self._session = open_session(folder / "generator.onnx", runtime)

    def __call__(
        self, pool: Executor, features: Callable[[], Samples], source: Samples, style: Samples
    ) -> Samples:
        inputs = {"features": features().T[None], "source": source.T[None], "timbre": style[None]}
        (spectrum,) = self._session.run(None, inputs)
        return to_waveform(spectrum[0].T)
