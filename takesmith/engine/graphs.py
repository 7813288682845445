"""Replay a function's kernels as one CUDA graph, instead of launching each from Python."""

from collections.abc import Callable

import torch
from torch import Tensor

Function = Callable[..., tuple[Tensor, ...]]


def graphed(function: Function, *examples: Tensor) -> Function:
    """The function, for inputs shaped like the examples. On a CPU it is returned as it is.

    On a GPU it is first called with the examples, which must therefore do no harm. Any other
    tensor that it uses has to stay where it is in memory.
    """
    if not examples[0].is_cuda:
        return function
    inputs = [example.clone() for example in examples]
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.device(inputs[0].device):
        function(*inputs)  # libraries set themselves up on first use, which a graph cannot hold
        with torch.cuda.graph(graph, stream=torch.cuda.Stream()):
            outputs = function(*inputs)

    def replay(*values: Tensor) -> tuple[Tensor, ...]:
        for place, value in zip(inputs, values, strict=True):
            place.copy_(value)
        graph.replay()
        return tuple(output.clone() for output in outputs)

    return replay
