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

import onnx

from takesmith.engine.models.piper.blocked import CONVOLUTIONS, all_convolutions, as_images
from takesmith.engine.runtime.cutting import Graph, attributes
from takesmith.errors import ModelUnavailableError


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
            own = attributes(node)
            upsampling *= own["strides"][-1]
            span = (own["kernel_shape"][-1] - 1) * own["dilations"][-1]
            frames += span / 2 / upsampling
        for name in node.output:
            reach[name], scale[name] = frames, upsampling
    return math.ceil(reach[stage.graph.output[0].name])


def _latent_channels(decoder: onnx.ModelProto) -> int:
    name = Graph(decoder).consumers["features"][0].input[1]
    return next(weight for weight in decoder.graph.initializer if weight.name == name).dims[1]


def prepare(voice: Path, folder: Path) -> None:
    """Write the stages, and how far the last two look around them."""
    try:
        stages = _cut(Graph(onnx.load(voice)))
        reach = {name: _reach(stages[name]) for name in ("flow", "decoder")}
        channels = _latent_channels(stages["decoder"])
        for name in reach:
            as_images(stages[name], channels)
        stages["decoder"] = all_convolutions(stages["decoder"])
    except (ValueError, KeyError, IndexError) as error:
        raise ModelUnavailableError(f"{voice} is not laid out as a Piper voice is") from error
    for name, stage in stages.items():
        onnx.save(stage, folder / f"{name}.onnx")
    (folder / "reach.json").write_text(json.dumps(reach))
