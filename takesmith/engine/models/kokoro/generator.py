"""Kokoro's generator (an iSTFTNet), where nine tenths of its time goes.

It computes what the publisher's graph does. Signals are rows of channels, the convolutions run in
onnxruntime, and the activations run in NumPy, whose sine is three times as fast.
"""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from functools import partial

import numpy as np

from takesmith.engine.audio import Samples
from takesmith.engine.models.kokoro.spectra import to_waveform
from takesmith.engine.models.kokoro.tiles import Convolution, Signal
from takesmith.engine.runtime import Runtime

Weights = Mapping[str, Samples]
MakeConvolution = Callable[..., Convolution]

DILATIONS = 1, 3, 5
STRIDE = 6  # rows of the spectrum in each row of the coarse signal


class Layer:
    """Instance normalisation in the voice's style, the Snake activation and a convolution."""

    def __init__(
        self,
        weights: Weights,
        name: str,
        dilation: int,
        styles: Samples,
        convolution: MakeConvolution,
    ) -> None:
        """`name` has a place for each part's own name, as in `resblocks.0.{}1.0`."""
        self._alpha = weights[name.format("alpha")].ravel()
        self._style = _parameters(weights, name.format("adain") + ".fc")
        kernel, bias = _parameters(weights, name.format("convs"))
        sizes = self._channel_sizes(styles, kernel)
        self._gain = 1 / (self._alpha * sizes)
        self._convolution = convolution(kernel * sizes[:, None], bias, dilation=dilation)

    def _spread_and_centre(self, styles: Samples) -> tuple[Samples, Samples]:
        weight, bias = self._style
        spread, centre = np.split(styles @ weight.T + bias, 2, axis=-1)
        return 1 + spread, centre

    def _channel_sizes(self, styles: Samples, kernel: Samples) -> Samples:
        """What to divide each channel by and multiply its weights by, so that both fit int8 well.

        The normalisation sets a channel's centre and spread from the style alone, so its size is
        known without any audio to calibrate on.
        """
        spread, centre = self._spread_and_centre(styles)
        peaks = (3 * np.abs(spread) + np.abs(centre)).mean(axis=0) + 0.1
        strengths = np.sqrt(np.square(kernel).mean(axis=(0, 2)))
        # As in SmoothQuant. Rounding the signal does more harm than rounding the weights.
        return peaks**0.75 / strengths**0.25

    def __call__(
        self,
        pool: Executor,
        signal: Signal,
        style: Samples,
        into: Samples,
        plus: Samples | None = None,
    ) -> Signal:
        spread, centre = self._spread_and_centre(style)
        scale = self._alpha * spread / np.sqrt(signal.variance + 1e-5)
        shift = self._alpha * centre - signal.mean * scale

        def snake(rows: Samples) -> Samples:
            """x + sin(alpha x)^2 / alpha of the normalised rows, with few temporary arrays."""
            angle = rows * scale
            angle += shift
            result = np.sin(angle)
            result *= result
            result += angle
            result *= self._gain
            return result

        return self._convolution(pool, signal.values, snake, plus, into)


class ResidualBlock:
    def __init__(
        self, weights: Weights, name: str, styles: Samples, convolution: MakeConvolution
    ) -> None:
        layer = partial(Layer, weights, styles=styles, convolution=convolution)
        self._pairs = [
            (layer(f"{name}.{{}}1.{index}", dilation), layer(f"{name}.{{}}2.{index}", 1))
            for index, dilation in enumerate(DILATIONS)
        ]

    def __call__(self, pool: Executor, signal: Signal, style: Samples) -> Samples:
        # The layers share these, since fresh memory of this size is slow to get.
        between, result = np.empty_like(signal.values), np.empty_like(signal.values)
        for first, second in self._pairs:
            signal = second(pool, first(pool, signal, style, between), style, result, signal.values)
        return result


class Generator:
    def __init__(self, weights: Weights, styles: Samples, runtime: Runtime, int8: bool) -> None:
        """For the voice that has these styles. Only the residual blocks bear being int8."""
        convolution = partial(Convolution, runtime=runtime, int8=int8)
        block = partial(ResidualBlock, weights, styles=styles, convolution=convolution)
        self._source_blocks = [block(f"noise_res.{index}") for index in range(2)]
        self._coarse_blocks = [block(f"resblocks.{index}") for index in range(3)]
        self._fine_blocks = [block(f"resblocks.{index}") for index in range(3, 6)]
        self._coarse_source = Convolution(*_unstrided(weights, "noise_convs.0"), runtime)
        self._fine_source = Convolution(*_parameters(weights, "noise_convs.1"), runtime)
        self._upsample = Convolution(*_untransposed(weights, "ups.1"), runtime)
        self._to_spectrum = Convolution(*_parameters(weights, "conv_post"), runtime)

    def __call__(
        self, pool: Executor, features: Callable[[], Samples], source: Samples, style: Samples
    ) -> Samples:
        """Shape the source's spectrum into speech.

        `features` is called as late as possible, so that another core can still be computing them.
        """
        grouped = np.pad(source, ((0, STRIDE - 1), (0, 0))).reshape(-1, STRIDE * source.shape[1])
        coarse_source = Signal.of(self._coarse_source(pool, grouped).values[:-1])
        coarse = self._source_blocks[0](pool, coarse_source, style)
        fine = self._source_blocks[1](pool, self._fine_source(pool, source), style)
        values = _mean_of(self._coarse_blocks, pool, coarse + features(), style)
        values = self._upsample(pool, values, partial(_leaky_relu, slope=0.1)).values
        values = values.reshape(-1, fine.shape[1])
        fine[0] += values[1]  # the spectrum has one more row, which is filled by reflection
        fine[1:] += values
        values = _mean_of(self._fine_blocks, pool, fine, style)
        return to_waveform(self._to_spectrum(pool, values, partial(_leaky_relu, slope=0.01)).values)


def _mean_of(
    blocks: list[ResidualBlock], pool: Executor, values: Samples, style: Samples
) -> Samples:
    signal = Signal.of(values)
    total = blocks[0](pool, signal, style)
    for block in blocks[1:]:
        total += block(pool, signal, style)
    total /= len(blocks)
    return total


def _parameters(weights: Weights, layer: str) -> tuple[Samples, Samples]:
    return weights[f"{layer}.weight"], weights[f"{layer}.bias"]


def _leaky_relu(rows: Samples, slope: float) -> Samples:
    return np.maximum(rows, rows * np.float32(slope))


def _in_three_groups(kernel: Samples) -> Samples:
    """A kernel that is two strides wide, centred in three: [..., stride before/at/after, tap]."""
    padded = np.pad(kernel, ((0, 0), (0, 0), (STRIDE // 2, STRIDE // 2)))
    return padded.reshape(*kernel.shape[:2], 3, STRIDE)


def _unstrided(weights: Weights, layer: str) -> tuple[Samples, Samples]:
    """A strided convolution as a plain one, which reads a stride of rows as one row."""
    kernel, bias = _parameters(weights, layer)
    return _in_three_groups(kernel).transpose(0, 3, 1, 2).reshape(len(kernel), -1, 3), bias


def _untransposed(weights: Weights, layer: str) -> tuple[Samples, Samples]:
    """A transposed convolution as a plain one, which writes a stride of rows as one row."""
    kernel, bias = _parameters(weights, layer)
    taps = _in_three_groups(kernel)[:, :, ::-1].transpose(3, 1, 0, 2)
    return taps.reshape(-1, len(kernel), 3), np.tile(bias, STRIDE)
