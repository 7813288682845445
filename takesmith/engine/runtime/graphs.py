"""Replay a function's kernels as one CUDA graph, instead of launching each from Python."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

Function = Callable[..., tuple[Tensor, ...]]

# Not cuDNN's, which plans anew for every length. With these, masked places change no bit.
ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]

# cuBLAS keeps a workspace for every stream that it has run on, so all graphs are made on one.
_capture_stream = cache(torch.cuda.Stream)


@contextmanager
def inference() -> Iterator[None]:
    with torch.inference_mode(), sdpa_kernel(ATTENTION):
        yield


def graphed(function: Function, *examples: Tensor) -> Function:
    """The function, for inputs shaped like the examples. On a CPU it is returned as it is.

    On a GPU it is first called with the examples, which must therefore do no harm. Any other
    tensor that it uses has to stay where it is in memory.
    """
    if not examples[0].is_cuda:
        return function
    inputs = [example.clone() for example in examples]
    graph, stream = torch.cuda.CUDAGraph(), _capture_stream(inputs[0].device)
    stream.wait_stream(torch.cuda.current_stream(stream.device))
    with torch.cuda.stream(stream):
        function(*inputs)  # libraries set themselves up on first use, which a graph cannot hold
        with torch.cuda.graph(graph, stream=stream):
            outputs = function(*inputs)

    def replay(*values: Tensor) -> tuple[Tensor, ...]:
        for place, value in zip(inputs, values, strict=True):
            place.copy_(value)
        graph.replay()
        return tuple(output.clone() for output in outputs)

    return replay
