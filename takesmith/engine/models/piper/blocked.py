"""Rewriting a voice's convolutions for onnxruntime's blocked kernels. The sums stay the same.

Those kernels are the fastest, and unlike the others they round alike on any number of threads. They
keep channels in an order of their own, so any other step between two of them costs two copies of
the signal. The decoder's other steps are therefore written as convolutions too.
"""

import math
import sys
from typing import Any

import numpy as np
import onnx
from onnx import NodeProto, helper, numpy_helper

from takesmith.engine.audio import Samples
from takesmith.engine.runtime.builder import Builder
from takesmith.engine.runtime.cutting import Graph, attributes, floats

CONVOLUTIONS = ("Conv", "ConvTranspose")


def as_images(stage: onnx.ModelProto, channels: int) -> None:
    """Give every signal and kernel a height of 1."""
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
    _feed_speaker(stage)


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


def all_convolutions(decoder: onnx.ModelProto) -> onnx.ModelProto:
    """The decoder that `as_images` gave, with its other steps as plain convolutions."""
    graph = _Decoder(decoder)
    for node in decoder.graph.node:
        graph.add(node)
    model = graph.model({}, [graph.values[decoder.graph.output[0].name]])
    model.graph.input.extend(decoder.graph.input)
    return model


class _Decoder(Builder):
    def __init__(self, old: onnx.ModelProto) -> None:
        super().__init__()
        # By its old name: a constant's value, or a signal's new name.
        self.values: dict[str, Any] = {each.name: each.name for each in old.graph.input}
        self.values |= {each.name: numpy_helper.to_array(each) for each in old.graph.initializer}
        self._channels = 0  # of the latest convolution, which are those of every signal in use
        self._gains: dict[str, float] = {}  # left for a signal's activation to apply

    def add(self, node: NodeProto) -> None:
        inputs, own = [self.values[name] for name in node.input], attributes(node)
        result: Any
        match node.op_type:
            case "Constant":
                result = numpy_helper.to_array(own["value"])
            case "Conv":
                result = self._convolved(*inputs, **own)
            case "ConvTranspose":
                result = self._upsampled(*inputs, **own)
            case "Div":  # the mean of the residual blocks, which an activation follows
                result, self._gains[inputs[0]] = inputs[0], 1 / inputs[1]
            case "LeakyRelu":  # onnxruntime makes it part of the convolution before it
                scaled = self._scaled(inputs[0], self._gains.get(inputs[0], 1))
                result = self.op("LeakyRelu", scaled, **own)
            case _:
                result = self.op(node.op_type, *inputs, **own)
        self.values[node.output[0]] = result

    def _scaled(self, signal: str, gain: float) -> str:
        kernel = np.full((self._channels, 1, 1, 1), gain, np.float32)
        return self.op("Conv", signal, kernel, group=self._channels)

    def _convolved(self, signal: str, kernel: Samples, *bias: Samples, **own: Any) -> str:
        self._channels, inputs = kernel.shape[:2]
        if self._channels > 1:
            return self.op("Conv", signal, kernel, *bias, **own)
        # A lone output would cost as much as a whole block of them.
        filtered = self.op("Conv", signal, kernel.swapaxes(0, 1), **own | {"group": inputs})
        return self.op("Conv", filtered, np.ones((1, inputs, 1, 1)), *bias)

    def _upsampled(self, signal: str, kernel: Samples, bias: Samples, **own: Any) -> str:
        """Each step of a plain convolution writes a stride of samples side by side."""
        inputs, self._channels, _, size = kernel.shape
        stride, (_, before, _, after) = own["strides"][1], own["pads"]
        width, zeros = math.ceil(size / stride), -size % stride
        taps = np.pad(kernel[:, :, 0], ((0, 0), (0, 0), (0, zeros)))  # to whole strides
        taps = taps.reshape(inputs, self._channels, width, stride)[:, :, ::-1]
        taps = taps.transpose(3, 1, 0, 2).reshape(-1, inputs, 1, width)
        wide = self.op("Conv", signal, taps, np.tile(bias, stride), pads=[0, width - 1] * 2)
        rows = self.op("Transpose", wide, perm=[0, 2, 3, 1])
        rows = self.op("Reshape", rows, [1, 1, -1, self._channels])
        rows = self.op("Slice", rows, [before], [-after - zeros or sys.maxsize], [2])
        return self._scaled(self.op("Transpose", rows, perm=[0, 3, 1, 2]), 1)
