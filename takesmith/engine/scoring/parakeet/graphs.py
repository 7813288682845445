"""Parakeet's checkpoint as three int8 ONNX graphs: encoder, predictor and joint.

They compute what transformers' ParakeetForTDT does, with everything that does not depend on the
audio worked out beforehand.
"""

import json
import shutil
from pathlib import Path

import numpy as np
from safetensors import safe_open

from takesmith.engine.audio import Samples
from takesmith.engine.runtime.builder import Builder
from takesmith.engine.scoring.parakeet.features import MOST_FRAMES, mel_filters

CHANNELS_AT_ONCE = 16


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        self.config = json.loads((folder / "config.json").read_bytes())
        self._path = folder / "model.safetensors"

    def __getitem__(self, name: str) -> Samples:
        # Opened for each tensor, so that pages already read do not pile up in this process.
        with safe_open(self._path, "numpy") as tensors:
            return tensors.get_tensor(name)

    def layer(self, name: str) -> tuple[Samples, Samples]:
        return self[f"{name}.weight"], self[f"{name}.bias"]


class Encoder(Builder):
    def __init__(self, weights: Checkpoint) -> None:
        super().__init__()
        self._weights = weights
        self._config = weights.config["encoder_config"]
        self._heads, self._width = self._config["num_attention_heads"], self._config["hidden_size"]

    def write(self, path: Path) -> None:
        x = self._subsample("features")
        self._frames = self.op("Shape", x, start=1, end=2)
        for index in range(self._config["num_hidden_layers"]):
            x = self._block(x, f"encoder.layers.{index}")
        x = self.linear(x, *self._weights.layer("encoder_projector"))
        self.save(path, {"features": ["batch", 1, "time", self._config["num_mel_bins"]]}, [x])

    def _subsample(self, x: str) -> str:
        channels = self._config["subsampling_conv_channels"]
        # The first layer's output is the largest tensor of all. The second layer reads each of its
        # channels alone, so it is made and used up a few channels at a time.
        shares = (slice(at, at + CHANNELS_AT_ONCE) for at in range(0, channels, CHANNELS_AT_ONCE))
        parts = [self._image_layer(self._image_layer(x, 0, own), 2, own) for own in shares]
        x = self.op("Concat", *parts, axis=1)
        for index in (3, 5, 6):
            x = self._image_layer(x, index)
        x = self.op("Reshape", self.op("Transpose", x, perm=[0, 2, 1, 3]), [0, 0, -1])
        return self.linear(x, *self._weights.layer("encoder.subsampling.linear"))

    def _image_layer(self, x: str, index: int, channels: slice = slice(None)) -> str:
        layer = self._weights.layer(f"encoder.subsampling.layers.{index}")
        weight, bias = (part[channels] for part in layer)
        pad, is_depthwise = weight.shape[-1] // 2, index in (2, 5)
        groups = len(weight) if is_depthwise else 1
        x = self.op("Conv", x, weight, bias, group=groups, pads=[pad] * 4, strides=[1 + pad] * 2)
        return x if is_depthwise else self.op("Relu", x)

    def _block(self, x: str, name: str) -> str:
        for norm, part, compute in (
            ("norm_feed_forward1", "feed_forward1", self._feed_forward),
            ("norm_self_att", "self_attn", self._attention),
            ("norm_conv", "conv", self._convolution),
            ("norm_feed_forward2", "feed_forward2", self._feed_forward),
        ):
            x = self.op("Add", x, compute(self._norm(x, f"{name}.{norm}"), f"{name}.{part}"))
        return self._norm(x, f"{name}.norm_out")

    def _norm(self, x: str, name: str) -> str:
        return self.op("LayerNormalization", x, *self._weights.layer(name))

    def _feed_forward(self, x: str, name: str) -> str:
        x = self.silu(self.linear(x, self._weights[f"{name}.linear1.weight"]))
        return self.linear(x, 0.5 * self._weights[f"{name}.linear2.weight"])

    def _attention(self, x: str, name: str) -> str:
        stacked = np.concatenate([self._weights[f"{name}.{part}_proj.weight"] for part in "qkv"])
        heads = self.op("Reshape", self.linear(x, stacked), [0, 0, 3 * self._heads, -1])
        heads = self.op("Transpose", heads, perm=[0, 2, 1, 3])
        query, key, value = self.ops(3, "Split", heads, axis=1, num_outputs=3)
        by_content, by_position = (
            self.op("Add", query, self._weights[f"{name}.bias_{part}"][:, None]) for part in "uv"
        )
        scores = self.op("MatMul", by_content, self.op("Transpose", key, perm=[0, 1, 3, 2]))
        scores = self.op("Add", scores, self._position_scores(by_position, name))
        scores = self.op("Softmax", self.op("Mul", scores, (self._width / self._heads) ** -0.5))
        mixed = self.op("Transpose", self.op("MatMul", scores, value), perm=[0, 2, 1, 3])
        return self.linear(
            self.op("Reshape", mixed, [0, 0, -1]), self._weights[f"{name}.o_proj.weight"]
        )

    def _position_scores(self, query: str, name: str) -> str:
        """Scores against the distances T-1 .. -T, then shifted so that column j is frame j."""
        distances = np.arange(MOST_FRAMES - 1, -MOST_FRAMES - 1, -1)[:, None]
        angles = distances / 10000 ** (np.arange(0, self._width, 2) / self._width)
        table = np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(len(distances), -1)
        keys = table.astype(np.float32) @ self._weights[f"{name}.relative_k_proj.weight"].T
        keys = keys.T.reshape(self._heads, -1, len(distances))
        frames = self._frames
        first, last = (self.op(sign, [MOST_FRAMES], frames) for sign in ("Sub", "Add"))
        near = self.op("Slice", keys, first, last, [2])
        # Rows of length 2T, read again as rows of length 2T-1, slide by one column each.
        flat = self.op("Reshape", self.op("MatMul", query, near), [0, 0, -1])
        flat = self.op("Slice", flat, self.op("Sub", frames, [1]), [-1], [2])
        rows = self.op("Reshape", flat, self.op("Concat", [0, 0], frames, [-1], axis=0))
        return self.op("Slice", rows, [0], frames, [3])

    def _convolution(self, x: str, name: str) -> str:
        weights = self._weights
        x = self.linear(x, weights[f"{name}.pointwise_conv1.weight"][:, :, 0])
        value, gate = self.ops(2, "Split", x, axis=-1, num_outputs=2)
        x = self.op("Mul", value, self.op("Sigmoid", gate))
        gain = weights[f"{name}.norm.weight"] / np.sqrt(weights[f"{name}.norm.running_var"] + 1e-5)
        kernel = (weights[f"{name}.depthwise_conv.weight"] * gain[:, None, None])[:, :, None]
        bias = weights[f"{name}.norm.bias"] - weights[f"{name}.norm.running_mean"] * gain
        x = self.op("Unsqueeze", self.op("Transpose", x, perm=[0, 2, 1]), [2])
        x = self.op("Conv", x, kernel, bias, group=self._width, pads=[0, kernel.shape[-1] // 2] * 2)
        x = self.op("Transpose", self.op("Squeeze", x, [2]), perm=[0, 2, 1])
        return self.linear(self.silu(x), weights[f"{name}.pointwise_conv2.weight"][:, :, 0])


def _write_predictor(weights: Checkpoint, path: Path) -> None:
    """One step of the LSTM. The state holds each layer's output and then its cell."""
    graph, x, state = Builder(), "embedding", []
    layers, width = weights.config["num_decoder_layers"], weights.config["decoder_hidden_size"]
    old = graph.ops(2 * layers, "Split", "state", axis=1, num_outputs=2 * layers)
    for layer in range(layers):
        from_input, from_state = (
            graph.linear(
                source,
                *(weights[f"decoder.lstm.{kind}_{part}_l{layer}"] for kind in ("weight", "bias")),
            )
            for source, part in ((x, "ih"), (old[2 * layer], "hh"))
        )
        gates = graph.ops(
            4, "Split", graph.op("Add", from_input, from_state), axis=1, num_outputs=4
        )
        admit, keep, emit = (graph.op("Sigmoid", gates[index]) for index in (0, 1, 3))
        fresh = graph.op("Mul", admit, graph.op("Tanh", gates[2]))
        cell = graph.op("Add", graph.op("Mul", keep, old[2 * layer + 1]), fresh)
        x = graph.op("Mul", emit, graph.op("Tanh", cell))
        state += [x, cell]
    outputs = [
        graph.linear(x, *weights.layer("decoder.decoder_projector")),
        graph.op("Concat", *state, axis=1),
    ]
    graph.save(path, {"embedding": [1, width], "state": [1, 2 * layers * width]}, outputs)


def _write_joint(weights: Checkpoint, path: Path) -> None:
    graph = Builder()
    logits = graph.linear(graph.op("Relu", "summed"), *weights.layer("joint.head"))
    graph.save(path, {"summed": ["cells", weights.config["decoder_hidden_size"]]}, [logits])


def prepare(source: Path, folder: Path) -> None:
    weights = Checkpoint(source)
    Encoder(weights).write(folder / "encoder.onnx")
    _write_predictor(weights, folder / "predictor.onnx")
    _write_joint(weights, folder / "joint.onnx")
    bands = weights.config["encoder_config"]["num_mel_bins"]
    np.save(folder / "mel.npy", mel_filters(bands))
    np.save(folder / "embeddings.npy", weights["decoder.embedding.weight"])
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(source / name, folder / name)
