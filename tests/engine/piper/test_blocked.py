"""Small decoders of the shapes that Piper's voices have, before and after their rewriting."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from takesmith.engine.models.piper.blocked import all_convolutions, as_images
from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.builder import Builder
from takesmith.engine.runtime.sessions import open_session

LATENTS, CHANNELS, EMBEDDING, FRAMES = 16, 64, 32, 23


class SmallDecoder(Builder):
    """It has random weights, and the steps and attributes that torch exports."""

    def __init__(self):
        super().__init__()
        self.random = np.random.default_rng(0)

    def build(self, speakers, layers, upsamplings):
        channels = CHANNELS
        signal = self.convolved("features", LATENTS, channels, 7)
        if speakers > 1:
            table = self.random.standard_normal((speakers, EMBEDDING))
            speaker = self.op("Unsqueeze", self.op("Gather", table, "sid"), [-1])
            signal = self.op("Add", signal, self.convolved(speaker, EMBEDDING, channels, 1))
        for stride, width in upsamplings:
            signal = self.upsampled(self.activated(signal), channels, stride, width)
            channels //= 2
            blocks = [self.residual(signal, channels, size, layers) for size in (3, 5)]
            count = self.op("Constant", value=helper.make_tensor("", TensorProto.FLOAT, [], [2]))
            signal = self.op("Div", self.op("Add", *blocks), count)
        signal = self.convolved(self.activated(signal, 0.01), channels, 1, 7, has_bias=False)
        model = self.model({"features": [1, LATENTS, "frames"]}, [self.op("Tanh", signal)])
        model.graph.input.append(helper.make_tensor_value_info("sid", TensorProto.INT64, [1]))
        return model

    def weights(self, *shape):
        return self.random.standard_normal(shape) / np.sqrt(2 * np.prod(shape[1:]))

    def activated(self, signal, slope=0.1):
        return self.op("LeakyRelu", signal, alpha=slope)

    def convolved(self, signal, inputs, outputs, width, dilation=1, has_bias=True):
        weights = self.weights(outputs, inputs, width), *[self.weights(outputs) / 10] * has_bias
        return self.op("Conv", signal, *weights, **shaped(width, 1, dilation))

    def upsampled(self, signal, inputs, stride, width):
        weights = self.weights(inputs, inputs // 2, width), self.weights(inputs // 2) / 10
        return self.op("ConvTranspose", signal, *weights, **shaped(width, stride, 1))

    def residual(self, signal, channels, width, layers):
        """Voices of high quality have two layers in each step, and the others one."""
        for dilation in (1, 3):
            change = signal
            for each in (dilation, 1)[:layers]:
                change = self.convolved(self.activated(change), channels, channels, width, each)
            signal = self.op("Add", change, signal)
        return signal


def shaped(width, stride, dilation):
    steps = {"dilations": [dilation], "group": 1, "kernel_shape": [width], "strides": [stride]}
    return steps | {"pads": [(width - stride) * dilation // 2] * 2}


@pytest.mark.parametrize(
    ("speakers", "layers", "upsamplings"),
    [
        pytest.param(1, 1, [(8, 16), (4, 8)], id="medium"),
        pytest.param(3, 1, [(8, 16), (4, 8)], id="several speakers"),
        pytest.param(3, 2, [(8, 16), (2, 4)], id="high"),
        pytest.param(1, 1, [(5, 11), (4, 6)], id="kernels that are no whole strides"),
        pytest.param(1, 1, [(8, 16), (2, 2)], id="a kernel with no padding"),
    ],
)
def test_a_rewritten_decoder_gives_the_same_samples(tmp_path, speakers, layers, upsamplings):
    def run(model, threads, **inputs):
        session = open_session(model.SerializeToString(), Runtime(tmp_path, threads=threads))
        return session.run(None, inputs)[0].ravel()

    original = SmallDecoder().build(speakers, layers, upsamplings)
    images = onnx.ModelProto.FromString(original.SerializeToString())
    as_images(images, LATENTS)
    rewritten = all_convolutions(images)
    features = np.random.default_rng(1).standard_normal((1, LATENTS, FRAMES), np.float32)
    heard = set()
    for sid in np.arange(speakers)[:, None]:
        one, three = (run(rewritten, n, features=features[:, :, None], sid=sid) for n in (1, 3))
        assert one == pytest.approx(run(original, 1, features=features, sid=sid), abs=1e-5)
        assert np.array_equal(one, three)
        heard.add(one.tobytes())
    assert len(heard) == speakers
