"""Writing an ONNX graph node by node, with int8 matrix products."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from takesmith.engine.audio import Samples
from takesmith.engine.runtime.cutting import floats

Shapes = dict[str, list[int | str]]

# Without VNNI, x86 adds pairs of int8 products in 16 bits, and 8-bit weights would overflow that.
WEIGHT_RANGE = 63


class Builder:
    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def op(self, op_type: str, *inputs: Any, **attributes: Any) -> str:
        return self.ops(1, op_type, *inputs, **attributes)[0]

    def ops(self, count: int, op_type: str, *inputs: Any, **attributes: Any) -> list[str]:
        """Add a node with `count` outputs. An input is a tensor's name, or else a constant."""
        outputs = [f"{op_type}_{len(self._nodes)}_{index}" for index in range(count)]
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._nodes.append(helper.make_node(op_type, names, outputs, **attributes))
        return outputs

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        self._constants.append(numpy_helper.from_array(array, f"constant_{len(self._constants)}"))
        return self._constants[-1].name

    def linear(self, x: str, weight: Samples, bias: Samples | None = None) -> str:
        """x @ weight.T + bias. Each row of x has its own scale, so none affects another."""
        step = np.maximum(np.abs(weight).max(axis=1), 1e-12) / WEIGHT_RANGE
        integers = np.rint(weight / step[:, None]).astype(np.int8).T
        low, high = (self.op(extreme, x, [-1]) for extreme in ("ReduceMin", "ReduceMax"))
        scale = self.op("Max", self.op("Neg", low), high, 1e-12)
        zero, unit = np.uint8(128), 1 / 127
        quantised = self.op("QuantizeLinear", self.op("Div", x, scale), unit, zero)
        product = self.op(
            "MatMulIntegerToFloat", quantised, integers, unit, step, zero, domain="com.microsoft"
        )
        product = self.op("Mul", product, scale)
        return product if bias is None else self.op("Add", product, bias)

    def silu(self, x: str) -> str:
        return self.op("Mul", x, self.op("Sigmoid", x))

    def model(self, inputs: Shapes, outputs: list[str]) -> onnx.ModelProto:
        graph = helper.make_graph(
            self._nodes,
            "graph",
            [floats(name, shape) for name, shape in inputs.items()],
            [floats(name) for name in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)

    def save(self, path: Path, inputs: Shapes, outputs: list[str]) -> None:
        data = path.with_suffix(".data")
        data.unlink(missing_ok=True)  # onnx appends to what an interrupted build left
        onnx.save(self.model(inputs, outputs), path, save_as_external_data=True, location=data.name)
