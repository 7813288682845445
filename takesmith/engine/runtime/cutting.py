"""Finding tensors in a publisher's ONNX graph, and cutting out the part between them."""

from collections import defaultdict
from typing import Any

import onnx
from onnx import NodeProto, TensorProto, helper


class Graph:
    def __init__(self, model: onnx.ModelProto) -> None:
        self.model = model
        self.nodes = list(model.graph.node)
        self.producer = {name: node for node in self.nodes for name in node.output}
        self.consumers: dict[str, list[NodeProto]] = defaultdict(list)
        for node in self.nodes:
            for name in node.input:
                self.consumers[name].append(node)

    def all(self, op_type: str) -> list[NodeProto]:
        return [node for node in self.nodes if node.op_type == op_type]

    def before(self, tensor: str, op_type: str) -> NodeProto:
        """The nearest such node upstream, following first inputs."""
        while (node := self.producer[tensor]).op_type != op_type:
            tensor = node.input[0]
        return node

    def after(self, tensor: str, op_type: str) -> NodeProto:
        """The nearest such node downstream, along a path that does not branch."""
        while (node := self.consumers[tensor][0]).op_type != op_type:
            tensor = node.output[0]
        return node

    def extract(self, inputs: dict[str, str], outputs: list[str]) -> onnx.ModelProto:
        """The part that computes `outputs`, with the tensors in `inputs` renamed and fed in."""
        needed, nodes = set(outputs), []
        for node in reversed(self.nodes):
            if needed.intersection(node.output).difference(inputs):
                needed.update(node.input)
                copy = NodeProto.FromString(node.SerializeToString())
                copy.input[:] = [inputs.get(name, name) for name in node.input]
                nodes.append(copy)
        graph = helper.make_graph(
            nodes[::-1],
            "stage",
            [value for value in self.model.graph.input if value.name in needed]
            + [floats(name) for tensor, name in inputs.items() if tensor in needed],
            [floats(name) for name in outputs],
            [weight for weight in self.model.graph.initializer if weight.name in needed],
        )
        return helper.make_model(
            graph, opset_imports=self.model.opset_import, ir_version=self.model.ir_version
        )


def attributes(node: NodeProto) -> dict[str, Any]:
    return {each.name: helper.get_attribute_value(each) for each in node.attribute}


def floats(name: str, shape: list[int | str] | None = None) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
