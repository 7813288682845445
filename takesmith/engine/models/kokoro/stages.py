"""Cutting the publisher's graph into stages, and taking out its generator's weights.

context    phoneme ids -> what the language model makes of them
text       context -> each phoneme's duration, and its features for prosody and for sound
prosody    prosody features, frame by frame -> pitch and energy
acoustics  sound features, pitch and energy -> the generator's input
"""

from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from takesmith.engine.audio import Samples
from takesmith.engine.runtime.cutting import Graph
from takesmith.errors import ModelUnavailableError

GENERATOR_NODES = "/decoder/decoder/generator/"
GENERATOR_WEIGHTS = "decoder.decoder.generator."

CONTEXT = "/encoder/bert_encoder/Add_output_0"
PITCH, ENERGY = "/encoder/Reshape_output_0", "/encoder/Reshape_1_output_0"
UPSAMPLED = f"{GENERATOR_NODES}ups.0/ConvTranspose_output_0"
# For each stage, the tensors that are fed in, with their new names, and the tensors that come out.
CUTS: dict[str, tuple[dict[str, str], list[str]]] = {
    "context": ({}, [CONTEXT]),
    "text": (
        {CONTEXT: "context"},
        [
            "/encoder/predictor/ReduceSum_output_0",
            "/encoder/Transpose_output_0",
            "/encoder/text_encoder/Transpose_2_output_0",
        ],
    ),
    "prosody": ({"/encoder/MatMul_output_0": "features"}, [PITCH, ENERGY]),
    "acoustics": (
        {"/encoder/MatMul_1_output_0": "features", PITCH: "pitch", ENERGY: "energy"},
        [UPSAMPLED],
    ),
}


def prepare(source: Path, folder: Path) -> None:
    graph = Graph(onnx.load(source))
    if not all(name in graph.producer for _, outputs in CUTS.values() for name in outputs):
        raise ModelUnavailableError(f"{source} is not onnx-community's float32 graph of Kokoro 1.0")
    for name, (inputs, outputs) in CUTS.items():
        onnx.save(graph.extract(inputs, outputs), folder / f"{name}.onnx")
    np.savez(folder / "generator.npz", allow_pickle=False, **_generator_weights(graph))


def _generator_weights(graph: Graph) -> dict[str, Samples]:
    """By their names in the PyTorch checkpoint, such as `resblocks.0.convs1.0.weight`."""
    stored = {weight.name: weight for weight in graph.model.graph.initializer}
    names = {
        name.removeprefix(GENERATOR_WEIGHTS): name
        for name in stored
        if name.startswith(GENERATOR_WEIGHTS)
    }
    # The export folded weight normalisation into the kernels, which lost their names by it.
    for node in graph.all("Conv") + graph.all("ConvTranspose"):
        if node.output[0].startswith(GENERATOR_NODES):
            layer = node.output[0].removeprefix(GENERATOR_NODES).rpartition("/")[0]
            names[f"{layer.replace('/', '.')}.weight"] = node.input[1]
    (merge,) = (node for node in graph.all("MatMul") if "/m_source/" in node.output[0])
    names["m_source.l_linear.weight"] = merge.input[1]
    return {name: numpy_helper.to_array(stored[key]) for name, key in names.items()}
