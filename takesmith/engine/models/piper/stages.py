"""Cutting a Piper voice's graph into stages, with its two sources of noise as inputs.

Tensor names differ between exports, so the cuts are found by structure:

    encoder    phoneme ids -> hidden states, and each phoneme's latent mean and log-deviation
    durations  hidden states, noise -> frames per phoneme, not yet rounded up
    flow       latents -> features
    decoder    features -> samples
"""

import json
import math
from collections import defaultdict
from pathlib import Path

import numpy as np
import onnx
from onnx import NodeProto, helper, numpy_helper

from takesmith.engine.runtime.cutting import Graph, floats
from takesmith.errors import ModelUnavailableError

CONVOLUTIONS = ("Conv", "ConvTranspose")


def _ints(node: NodeProto, name: str) -> list[int]:
    return next(list(attribute.ints) for attribute in node.attribute if attribute.name == name)


def _cut(graph: Graph) -> dict[str, onnx.ModelProto]:
    duration_noise, latent_noise = graph.all("RandomNormalLike")
    (ceiling,) = graph.all("Ceil")
    latents = graph.after(latent_noise.output[0], "Add")
    expand = graph.before(latents.input[0], "MatMul")  # repeats each phoneme's mean by its frames
    statistics = graph.before(expand.input[1], "Split")
    masked = graph.producer[statistics.input[0]]
    hidden, text_mask = graph.before(masked.input[0], "Conv").input[0], masked.input[1]
    features = graph.before(graph.all("ConvTranspose")[0].input[0], "Conv").input[0]
    frame_mask = graph.producer[features].input[1]
    samples = graph.before(graph.model.graph.output[0].name, "Tanh").output[0]
    text = {hidden: "hidden", text_mask: "mask", duration_noise.output[0]: "noise"}
    return {
        "encoder": graph.extract({}, [hidden, *statistics.output]),
        "durations": graph.extract(text, [ceiling.input[0]]),
        "flow": graph.extract({latents.output[0]: "latents", frame_mask: "mask"}, [features]),
        "decoder": graph.extract({features: "features"}, [samples]),
    }


def _reach(stage: onnx.ModelProto) -> int:
    """How many input frames on either side can affect a frame of output."""
    reach: dict[str, float] = defaultdict(float)
    scale: dict[str, int] = defaultdict(lambda: 1)
    for node in stage.graph.node:
        frames = max((reach[name] for name in node.input), default=0.0)
        upsampling = max((scale[name] for name in node.input), default=1)
        if node.op_type in CONVOLUTIONS:
            upsampling *= _ints(node, "strides")[-1]
            span = (_ints(node, "kernel_shape")[-1] - 1) * _ints(node, "dilations")[-1]
            frames += span / 2 / upsampling
        for name in node.output:
            reach[name], scale[name] = frames, upsampling
    return math.ceil(reach[stage.graph.output[0].name])


def _latent_channels(decoder: onnx.ModelProto) -> int:
    name = Graph(decoder).consumers["features"][0].input[1]
    return next(weight for weight in decoder.graph.initializer if weight.name == name).dims[1]


def _as_images(stage: onnx.ModelProto, channels: int) -> None:
    """Give every convolution a height of 1, for onnxruntime's blocked kernels.

    They are faster, and unlike the others they round alike on any number of threads.
    """
    for value in stage.graph.input:
        if value.name != "sid":
            depth = 1 if value.name == "mask" else channels
            value.CopyFrom(floats(value.name, [1, depth, 1, "frames"]))
    weights = {weight.name: weight for weight in stage.graph.initializer}
    for node in stage.graph.node:
        if node.op_type not in CONVOLUTIONS:
            continue
        weights[node.input[1]].dims.insert(2, 1)
        for attribute in node.attribute:
            if attribute.name == "pads":
                attribute.ints[:] = [0, attribute.ints[0], 0, attribute.ints[1]]
            elif attribute.name != "group":
                attribute.ints.insert(0, 1)


def _feed_speaker(stage: onnx.ModelProto) -> None:
    """Give the speaker's embedding, where there is one, the fourth dimension too."""
    graph = Graph(stage)
    for node in graph.all("Conv"):
        source = graph.producer.get(node.input[0])
        if source is not None and source.op_type == "Unsqueeze":
            shape = numpy_helper.from_array(np.array([1, -1, 1, 1]), "speaker_shape")
            stage.graph.initializer.append(shape)
            source.CopyFrom(
                helper.make_node("Reshape", [source.input[0], shape.name], source.output)
            )


def prepare(voice: Path, folder: Path) -> None:
    """Write the stages, and how far the last two look around them."""
    try:
        stages = _cut(Graph(onnx.load(voice)))
        channels = _latent_channels(stages["decoder"])
    except (ValueError, KeyError, IndexError) as error:
        raise ModelUnavailableError(f"{voice} is not laid out as a Piper voice is") from error
    reach = {name: _reach(stages[name]) for name in ("flow", "decoder")}
    for name in reach:
        _as_images(stages[name], channels)
        _feed_speaker(stages[name])
    for name, stage in stages.items():
        onnx.save(stage, folder / f"{name}.onnx")
    (folder / "reach.json").write_text(json.dumps(reach))
