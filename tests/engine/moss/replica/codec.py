"""MOSS-Audio-Tokenizer-v2's architecture and streaming interface, written plainly."""

from contextlib import contextmanager
from types import SimpleNamespace

import torch
from torch import nn
from torch.nn.functional import pad, scaled_dot_product_attention
from transformers import PreTrainedConfig, PreTrainedModel

# A stage is (input width, width, output width, layers, context, factor to the next stage's rate).
FULL = {
    "codebook": 1024,
    "head": 64,
    "stages": [
        (768, 1280, 1280, 32, 125, 2),
        (640, 768, 768, 12, 250, 2),
        *[(384, 768, 768, 12, 400, 2)] * 3,
        (384, 768, 240, 12, 400, 240),
    ],
}
TINY = {"codebook": 64, "head": 8, "stages": [(16, 16, 16, 1, 14, 2), (8, 16, 3840, 1, 9, 3840)]}


class CodecConfig(PreTrainedConfig):
    model_type = "replica_codec"

    def __init__(self, sizes=TINY, codec_weight_dtype="fp32", **others):
        super().__init__(**others)
        self.sizes, self.codec_weight_dtype = sizes, codec_weight_dtype


def _turn(q, k, positions):
    size = q.shape[-1]
    rates = torch.exp(torch.arange(size // 2, device=q.device) * (-9.21034 * 2 / size))
    angles = positions[:, None, :, None] * rates
    cos, sin, turned = angles.cos(), angles.sin(), []
    for part in (q, k):
        even, odd = part[..., ::2].float(), part[..., 1::2].float()
        pair = (even * cos - odd * sin).to(part.dtype), (even * sin + odd * cos).to(part.dtype)
        turned.append(torch.stack(pair, -1).flatten(-2))
    return turned


class Layer(nn.Module):
    _streaming_state = None

    def __init__(self, width, head, context):
        super().__init__()
        self.head, self.context = head, context
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.qkv, self.out = nn.Linear(width, 3 * width, False), nn.Linear(width, width, False)
        self.ffn = nn.Sequential(
            nn.Linear(width, 4 * width, False), nn.GELU(), nn.Linear(4 * width, width, False)
        )
        self.scales = nn.Parameter(torch.ones(2, width))

    def forward(self, x):
        x = x.float() + self.scales[0] * self._attend(self.norm1(x))
        return x + self.scales[1] * self.ffn(self.norm2(x))

    def _attend(self, x):
        state = self._streaming_state
        q, k, v = self.qkv(x).unflatten(-1, (3, -1, self.head)).permute(2, 0, 3, 1, 4)
        now = torch.arange(x.shape[1], device=x.device) + (state.offset[:, None] if state else 0)
        now = then = now.expand(len(x), -1)
        q, k = _turn(q, k, now)
        if state:
            k, v, then = self._remember(state, k, v, now)
        age = now[:, :, None] - then[:, None]
        allowed = (then[:, None] >= 0) & (age >= 0) & (age < self.context)
        mixed = scaled_dot_product_attention(q, k, v, allowed[:, None])
        return self.out(mixed.transpose(1, 2).flatten(2))

    def _remember(self, state, k, v, now):
        if state.cached_keys is None:
            state.cached_keys = k.new_zeros(*k.shape[:2], self.context, self.head)
            state.cached_values = torch.zeros_like(state.cached_keys)
            state.cached_positions = now.new_full((len(now), self.context), -1)
        joined = []
        for name, new, axis in (("keys", k, 2), ("values", v, 2), ("positions", now, 1)):
            old = getattr(state, f"cached_{name}")
            joined.append(torch.cat([old, new], axis))
            recent = joined[-1].narrow(axis, now.shape[1], self.context).contiguous()
            moves = state.exec_mask.view(-1, *[1] * (old.ndim - 1))
            setattr(state, f"cached_{name}", recent.where(moves, old))
        state.offset[:] = (state.offset + now.shape[1]).where(state.exec_mask, state.offset)
        return joined


def _stage(before, width, after, layers, context, head):
    inner = [Layer(width, head, context) for _ in range(layers)]
    return nn.Sequential(nn.Linear(before, width, False), *inner, nn.Linear(width, after, False))


class Codec(PreTrainedModel):
    config_class = CodecConfig

    def __init__(self, config):
        super().__init__(config)
        stages, head = config.sizes["stages"], config.sizes["head"]
        self.factors = [stage[-1] for stage in stages]
        self.decoder = nn.ModuleList(_stage(a, w, b, n, c, head) for a, w, b, n, c, _ in stages)
        self.encoder = nn.ModuleList(_stage(b, w, a, n, c, head) for a, w, b, n, c, _ in stages)
        self.codebooks = nn.Parameter(torch.zeros(12, config.sizes["codebook"], stages[0][0]))
        self.half_precision = False
        self.post_init()

    @torch.no_grad()
    def randomise(self):
        for name, weight in self.named_parameters():
            if name.endswith("scales"):
                weight.fill_(0.3)
            elif weight.ndim > 1:
                weight.normal_(0, 0.3 if weight.ndim == 3 else weight.shape[1] ** -0.5)
            else:
                weight.fill_(name.endswith("weight"))
        self.decoder[-1][-1].weight *= 0.1
        return self.eval()

    def set_compute_dtype(self, name):
        self.half_precision = name == "bf16"
        for half in (self.encoder, self.decoder):
            half.to(torch.bfloat16 if self.half_precision else torch.float32)

    def set_attention_implementation(self, name):
        assert name == "sdpa"

    @contextmanager
    def streaming(self, batch_size):
        layers = [module for module in self.modules() if isinstance(module, Layer)]
        for layer in layers:
            layer._streaming_state = SimpleNamespace(
                batch_size=batch_size,
                exec_mask=torch.ones(batch_size, dtype=bool, device=self.device),
                offset=torch.zeros(batch_size, dtype=int, device=self.device),
                **dict.fromkeys(["cached_keys", "cached_values", "cached_positions"]),
            )
        try:
            yield
        finally:
            for layer in layers:
                layer._streaming_state = None

    def _set_streaming_exec_mask(self, mask):
        for module in self.modules():
            if state := getattr(module, "_streaming_state", None):
                state.exec_mask[:] = mask

    def _decode_frame(self, codes, lengths=None):
        x = sum(book[channel] for book, channel in zip(self.codebooks, codes, strict=True))
        with torch.autocast(x.device.type, torch.bfloat16, self.half_precision):
            for stage, factor in zip(self.decoder, self.factors, strict=True):
                x = stage(x).unflatten(-1, (-1, factor)).transpose(2, 3).flatten(1, 2)
        return SimpleNamespace(audio=x.reshape(len(x), -1, 2).transpose(1, 2).float())

    def decode(self, codes, num_quantizers, return_dict):
        return self._decode_frame(codes[:num_quantizers])

    def batch_encode(self, clips, num_quantizers):
        (stereo,) = clips
        x = pad(stereo, (0, -stereo.shape[1] % 3840)).T.reshape(1, -1, 1)
        with torch.autocast(x.device.type, torch.bfloat16, self.half_precision):
            for stage, factor in zip(self.encoder[::-1], self.factors[::-1], strict=True):
                x = stage(x.unflatten(1, (-1, factor)).transpose(2, 3).flatten(2))
        codes = (x.float() @ self.codebooks[:num_quantizers].mT).argmax(-1)[:, None]
        return SimpleNamespace(audio_codes=codes, audio_codes_lengths=[stereo.shape[1] // 3840])
