"""Convolutions over a long signal, computed a tile of rows at a time.

A tile stays in its core's cache from its activation to its result, and any core can take it. Tiles
depend only on the signal's length, so the result is the same on any number of cores.
"""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from takesmith.engine.audio import Samples
from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.builder import WEIGHT_RANGE, Builder
from takesmith.engine.runtime.sessions import open_session

Sums = tuple[Samples, Samples]  # of each channel, and of its squares

TILE_ROWS = 480


@dataclass(frozen=True)
class Signal:
    """Rows of channels, with the mean and variance of each channel."""

    values: Samples
    mean: Samples
    variance: Samples

    @classmethod
    def of(cls, values: Samples, sums: Sequence[Sums] = ()) -> "Signal":
        """`sums` are those of its tiles, where they are known already."""
        sums = sums or [_sums(values[start:end]) for start, end in _tiles(len(values))]
        mean, square = np.array(sums, np.float64).sum(axis=0) / len(values)
        variance = np.maximum(square - mean**2, 0)
        return cls(values, mean.astype(np.float32), variance.astype(np.float32))


def _tiles(length: int) -> list[tuple[int, int]]:
    count = 2 * math.ceil(length / TILE_ROWS / 2)  # an even number divides better among cores
    return list(pairwise(length * index // count for index in range(count + 1)))


def _sums(tile: Samples) -> Sums:
    return np.ones(len(tile), np.float32) @ tile, np.einsum("rc,rc->c", tile, tile)


class Convolution:
    """A convolution along the rows, with a kernel of shape [outputs, inputs, taps].

    It pads with zeros, so that there are as many rows after it as before.
    """

    def __init__(
        self,
        kernel: Samples,
        bias: Samples,
        runtime: Runtime,
        dilation: int = 1,
        int8: bool = False,
    ) -> None:
        self._outputs, inputs, taps = kernel.shape
        self._reach = dilation * (taps // 2)
        self._zeros = np.zeros((self._reach, inputs), np.float32)
        graph = Builder()
        result = (_in_int8 if int8 else _in_float32)(graph, kernel, bias, dilation)
        self._run = _opened(graph, inputs, result, runtime)

    def __call__(
        self,
        pool: Executor,
        values: Samples,
        activation: Callable[[Samples], Samples] = lambda rows: rows,
        plus: Samples | None = None,
        into: Samples | None = None,
    ) -> Signal:
        """Return convolution(activation(values)) + plus. `into` may be `plus`, but not `values`."""
        length, reach = len(values), self._reach
        result = np.empty((length, self._outputs), np.float32) if into is None else into

        def compute(start: int, end: int) -> Sums:
            rows = activation(values[max(0, start - reach) : end + reach])
            if len(rows) < end - start + 2 * reach:
                before, after = max(0, reach - start), max(0, end + reach - length)
                rows = np.concatenate([self._zeros[:before], rows, self._zeros[:after]])
            if plus is None:
                result[start:end] = self._run(rows)
            else:
                np.add(self._run(rows), plus[start:end], out=result[start:end])
            return _sums(result[start:end])

        return Signal.of(result, list(pool.map(compute, *zip(*_tiles(length), strict=True))))


def _opened(
    graph: Builder, channels: int, result: str, runtime: Runtime
) -> Callable[[Samples], Samples]:
    model = graph.model({"rows": ["length", channels]}, [result])
    session = open_session(model.SerializeToString(), replace(runtime, threads=1))
    return lambda rows: session.run([result], {"rows": rows})[0]


def _in_float32(graph: Builder, kernel: Samples, bias: Samples, dilation: int) -> str:
    """As an image one pixel high, for which onnxruntime has its fastest kernels."""
    image = graph.op("Transpose", graph.op("Unsqueeze", "rows", [0, 1]), perm=[0, 3, 1, 2])
    image = graph.op("Conv", image, kernel[:, :, None], bias, dilations=[1, dilation])
    return graph.op("Squeeze", graph.op("Transpose", image, perm=[0, 2, 3, 1]), [0, 1])


def _in_int8(graph: Builder, kernel: Samples, bias: Samples, dilation: int) -> str:
    """As one matrix product, with each row's taps side by side, and a float32 result.

    Each tile is quantised on its own scale. The generator's signals are ten times as large at
    their two ends as in the speech between, so one scale for all would add audible noise.
    """
    outputs, _, taps = kernel.shape
    matrix = kernel.transpose(2, 1, 0).reshape(-1, outputs)
    step = np.abs(matrix).max(axis=0) / WEIGHT_RANGE
    integers, scale, zero = graph.ops(3, "DynamicQuantizeLinear", "rows")
    sources = np.arange(TILE_ROWS)[:, None] + dilation * np.arange(taps)
    count = graph.op("Sub", graph.op("Shape", "rows", end=1), [dilation * (taps - 1)])
    windows = graph.op("Gather", integers, graph.op("Slice", sources, [0], count))
    operands = graph.op("Flatten", windows), np.rint(matrix / step).astype(np.int8), scale, step
    return graph.op("MatMulIntegerToFloat", *operands, zero, "", bias, domain="com.microsoft")
