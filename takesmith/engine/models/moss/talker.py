"""The Talker: from the backbone's state to a stop decision and one frame's codes."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from takesmith.engine.decoding.sampling import Sampler


@dataclass(frozen=True)
class Decoding:
    sampler: Sampler
    guidance: float = 1.0

    @property
    def branches(self) -> int:
        """The conditional prompt, and with guidance the neutral one."""
        return 1 if self.guidance == 1 else 2

    def guide(self, logits: Tensor) -> Tensor:
        """From [lines, branches, ...] to neutral + guidance x (conditional - neutral)."""
        return logits[:, -1].lerp(logits[:, 0], self.guidance)

    def stops(self, logits: Tensor, uniform: Tensor) -> Tensor:
        """The stop head is read unguided and at temperature 1, unless decoding is greedy."""
        chance = logits[:, 0].softmax(-1)[..., 1]
        return chance > (uniform if self.sampler.temperature else 0.5)


class Frame(NamedTuple):
    stops: Tensor  # [lines, rows]; a row that stops has no use for its codes
    codes: Tensor  # [lines, rows, channels]
    logits: Tensor  # [lines, rows, channels, codebook], guided


class Talker:
    def __init__(self, network: Any) -> None:
        self._network = network
        self._blocks = network.local_transformer.h
        self._rotations = _rotations(self._blocks[0].attn, network.config.n_vq)

    def __call__(self, hidden: Tensor, noise: Tensor, decoding: Decoding) -> Frame:
        """Take hidden [lines, branches, rows, width] and noise [lines, rows, 1 + channels]."""
        network = self._network
        pasts: list[list[Tensor]] = [[] for _ in self._blocks]
        x = network._global_hidden_to_local(hidden.flatten(0, 2))
        x = self._step(x.unflatten(0, hidden.shape[:3]), pasts)
        stops = decoding.stops(network.local_text_lm_head(x).float(), noise[..., 0])
        codes: list[Tensor] = []
        logits = []
        for channel, head in enumerate(network.audio_lm_heads):
            if codes:  # both branches go on from the same code
                heard = network.audio_embeddings[channel - 1](codes[-1])
                x = self._step(heard[:, None].expand_as(x), pasts)
            logits.append(decoding.guide(head(x).float()))
            codes.append(decoding.sampler(logits[-1], noise[..., 1 + channel]))
        return Frame(stops, torch.stack(codes, -1), torch.stack(logits, -2))

    def _step(self, x: Tensor, pasts: list[list[Tensor]]) -> Tensor:
        for block, past in zip(self._blocks, pasts, strict=True):
            x = x + self._attend(block.attn, block.ln_1(x), past)
            x = x + block.mlp(block.ln_2(x))
        return self._network.local_transformer.ln_f(x)

    def _attend(self, attention: Any, x: Tensor, past: list[Tensor]) -> Tensor:
        qkv = attention.c_attn(x).view(-1, 3, attention.num_heads, attention.head_dim)
        qkv[:, :2] = qkv[:, :2].contiguous() @ self._rotations[len(past)]
        past.append(qkv[:, 1:])
        keys, values = torch.stack(past, 3).unbind(1)
        mixed = scaled_dot_product_attention(qkv[:, 0, :, None], keys, values)
        return attention.c_proj(mixed.reshape(x.shape))


def _rotations(attention: Any, positions: int) -> Tensor:
    """Each position's rotary embedding, which turns neighbouring pairs, as one matrix."""
    weight = attention.c_attn.weight
    steps = torch.arange(positions, device=weight.device)
    cos, sin = attention.rotary_emb(steps[None], device=weight.device, dtype=weight.dtype)
    quarter_turn = weight.new_tensor([[0, 1], [-1, 0]])
    quarter_turns = torch.block_diag(*[quarter_turn] * (attention.head_dim // 2))
    return cos[0, :, 0].diag_embed() + quarter_turns * sin[0]
