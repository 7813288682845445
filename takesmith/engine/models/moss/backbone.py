"""The Qwen3 backbone's step over a static cache, using the published model's weights."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, rms_norm, scaled_dot_product_attention, silu


class Backbone:
    def __init__(self, transformer: Any) -> None:
        self._transformer = transformer
        self._layers = [_BackboneLayer(layer) for layer in transformer.layers]

    def new_cache(self, sequences: int, capacity: int) -> list[Tensor]:
        """For each layer [sequences, capacity, key heads then value heads, head size]."""
        return [
            layer.qkv.new_zeros(sequences, capacity, 2 * layer.kv_heads, layer.size)
            for layer in self._layers
        ]

    def __call__(
        self, x: Tensor, positions: Tensor, places: Tensor, visible: Tensor, cache: list[Tensor]
    ) -> Tensor:
        """Read x [sequences, queries, width] at `positions`, and store it at `places` in the cache.

        `visible` [sequences, queries, window] says which of the first places each query sees.
        """
        cos, sin = self._transformer.rotary_emb(x, positions)
        first, second = sin.chunk(2, -1)
        turn = cos[:, :, None], torch.cat([-first, second], -1)[:, :, None]
        bias = x.new_zeros(visible.shape).masked_fill_(~visible, -torch.inf)
        bias = bias.repeat(1, self._layers[0].group, 1)[:, None]
        where = torch.arange(len(x), device=x.device)[:, None], places
        x = x.clone()
        for layer, stored in zip(self._layers, cache, strict=True):
            layer.attend(x, turn, bias, stored, where)
            layer.feed_forward(x)
        return _normalise(self._transformer.norm, x)


class _BackboneLayer:
    """A frame is bound by the number of kernels, so projections are fused and sums are in place."""

    def __init__(self, layer: Any) -> None:
        attention = layer.self_attn
        self.layer = layer
        self.heads, self.kv_heads = attention.num_heads, attention.num_key_value_heads
        self.group = self.heads // self.kv_heads
        self.size = attention.head_dim
        self.qkv = _fuse(attention.q_proj, attention.k_proj, attention.v_proj)
        self.gate_up = _fuse(layer.mlp.gate_proj, layer.mlp.up_proj)
        self.qk_gain = torch.stack(
            [attention.q_norm.weight] * self.heads + [attention.k_norm.weight] * self.kv_heads
        )

    def attend(
        self,
        x: Tensor,
        turn: tuple[Tensor, Tensor],
        bias: Tensor,
        stored: Tensor,
        where: tuple[Tensor, Tensor],
    ) -> None:
        attention = self.layer.self_attn
        qkv = linear(_normalise(self.layer.input_layernorm, x), self.qkv)
        qkv = qkv.unflatten(-1, (-1, self.size))
        qk = qkv[:, :, : -self.kv_heads]
        unit = rms_norm(qk, [self.size], eps=attention.q_norm.variance_epsilon) * self.qk_gain
        torch.addcmul(unit * turn[0], unit.roll(self.size // 2, -1), turn[1], out=qk)
        stored[where] = qkv[:, :, self.heads :]

        # Heads that share a key head become further queries of it, so no key is repeated.
        queries = qkv[:, :, : self.heads].transpose(1, 2)
        queries = queries.reshape(len(x), self.kv_heads, -1, self.size)
        keys, values = stored[:, : bias.shape[-1]].transpose(1, 2).chunk(2, 1)
        mixed = scaled_dot_product_attention(queries, keys, values, bias)
        mixed = mixed.unflatten(2, (self.group, -1)).permute(0, 3, 1, 2, 4)
        _add(x, mixed.flatten(2), attention.o_proj)

    def feed_forward(self, x: Tensor) -> None:
        normal = _normalise(self.layer.post_attention_layernorm, x)
        gate, up = linear(normal, self.gate_up).chunk(2, -1)
        _add(x, silu(gate) * up, self.layer.mlp.down_proj)


def _normalise(norm: Any, x: Tensor) -> Tensor:
    return rms_norm(x, norm.weight.shape, norm.weight, norm.variance_epsilon)


def _add(x: Tensor, update: Tensor, projection: nn.Linear) -> None:
    x.view(-1, x.shape[-1]).addmm_(update.flatten(0, 1), projection.weight.T)


def _fuse(*projections: nn.Linear) -> Tensor:
    """One matrix for all. The originals become views of it, so it takes no more memory."""
    fused = torch.cat([projection.weight.data for projection in projections])
    parts = fused.split([projection.out_features for projection in projections])
    for projection, part in zip(projections, parts, strict=True):
        projection.weight.data = part
    return fused
