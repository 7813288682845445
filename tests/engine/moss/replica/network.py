"""Humaneness Voice's architecture behind its published interface, written plainly.

It is what the adapter's fused steps are compared with, and what the benchmark's baseline runs.
"""

from collections import namedtuple

import torch
from torch import nn
from torch.nn.functional import scaled_dot_product_attention, silu
from transformers import PreTrainedConfig, PreTrainedModel, Qwen3Config, Qwen3Model
from transformers.models.qwen3.modeling_qwen3 import apply_rotary_pos_emb

SMALL = {
    "backbone": {
        "vocab_size": 151936,
        "hidden_size": 1024,
        "intermediate_size": 3072,
        "num_hidden_layers": 28,
        "num_attention_heads": 16,
        "num_key_value_heads": 8,
        "head_dim": 128,
    },
    "talker": {"width": 2560, "inner": 9728, "heads": 32},
    "codebook": 1024,
}
TINY = {
    "backbone": {
        "vocab_size": 320,
        "hidden_size": 32,
        "intermediate_size": 48,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "head_dim": 16,
    },
    "talker": {"width": 48, "inner": 64, "heads": 3},
    "codebook": 64,
}
Output = namedtuple("Output", "last_hidden_state past_key_values")


class NetworkConfig(PreTrainedConfig):
    model_type = "replica_network"

    def __init__(self, sizes=TINY, **others):
        super().__init__(**others)
        self.sizes, self.n_vq, self.audio_pad_token_id = sizes, 12, sizes["codebook"]
        names = "pad im_start im_end audio_start audio_end audio_user_slot audio_assistant_slot"
        for token, name in enumerate(names.split(), 300):
            setattr(self, f"{name}_token_id", token)


class Backbone(Qwen3Model):
    """Qwen3 with MOSS's cache: for each layer, keys and values as [rows, time, heads, size]."""

    def __init__(self, sizes):
        super().__init__(Qwen3Config(**sizes, rope_parameters={"rope_theta": 1e6}))
        for layer in self.layers:
            layer.self_attn.num_heads = sizes["num_attention_heads"]
            layer.self_attn.num_key_value_heads = sizes["num_key_value_heads"]

    def forward(self, inputs_embeds, attention_mask=None, past_key_values=None, use_cache=True):
        x, new = inputs_embeds, inputs_embeds.shape[1]
        mask = x.new_ones(x.shape[:2], dtype=bool) if attention_mask is None else attention_mask
        turn = self.rotary_emb(x, (mask.cumsum(1) - 1).clamp(min=0)[:, -new:])
        order = torch.arange(mask.shape[1], device=x.device)
        allowed = mask[:, None, None] & (order <= order[-new:, None])
        present = []
        for index, layer in enumerate(self.layers):
            past = past_key_values and past_key_values[index]
            mixed, cached = _attend(layer.self_attn, layer.input_layernorm(x), turn, allowed, past)
            x = x + mixed
            x = (x + layer.mlp(layer.post_attention_layernorm(x))) * mask[:, -new:, None]
            present.append(cached)
        return Output(self.norm(x), tuple(present))


def _attend(attention, x, turn, allowed, past):
    shape = (*x.shape[:2], -1, attention.head_dim)
    q = attention.q_norm(attention.q_proj(x).view(shape))
    k, v = attention.k_norm(attention.k_proj(x).view(shape)), attention.v_proj(x).view(shape)
    q, k = apply_rotary_pos_emb(q, k, *turn, unsqueeze_dim=2)
    if past:
        k, v = torch.cat([past[0], k], 1), torch.cat([past[1], v], 1)
    group = attention.num_key_value_groups
    wide = [part[:, :, :, None].expand(-1, -1, -1, group, -1).flatten(2, 3) for part in (k, v)]
    mixed = scaled_dot_product_attention(*(part.transpose(1, 2) for part in (q, *wide)), allowed)
    return attention.o_proj(mixed.transpose(1, 2).flatten(2)), (k, v)


class TalkerAttention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.num_heads, self.head_dim = heads, width // heads
        self.c_attn, self.c_proj = nn.Linear(width, 3 * width), nn.Linear(width, width)

    def rotary_emb(self, positions, device, dtype):
        rates = 1e6 ** -(torch.arange(0, self.head_dim, 2, device=device) / self.head_dim)
        angles = (positions[..., None] * rates).repeat_interleave(2, -1)[:, :, None]
        return angles.cos().to(dtype), angles.sin().to(dtype)

    def forward(self, x, past):
        q, k, v = self.c_attn(x).unflatten(-1, (3, self.num_heads, -1)).unbind(2)
        position = torch.full((1, 1), past[0].shape[1] if past else 0, device=x.device)
        cos, sin = self.rotary_emb(position, x.device, q.dtype)
        q, k = (
            part * cos + torch.stack([-part[..., 1::2], part[..., ::2]], -1).flatten(-2) * sin
            for part in (q, k)
        )
        if past:
            k, v = torch.cat([past[0], k], 1), torch.cat([past[1], v], 1)
        mixed = scaled_dot_product_attention(*(part.transpose(1, 2) for part in (q, k, v)))
        return self.c_proj(mixed.transpose(1, 2).flatten(2)), (k, v)


class TalkerMlp(nn.Module):
    def __init__(self, width, inner):
        super().__init__()
        self.fc_in, self.fc_out = nn.Linear(width, inner), nn.Linear(inner, width)

    def forward(self, x):
        return self.fc_out(silu(self.fc_in(x)))


class Network(PreTrainedModel):
    config_class = NetworkConfig
    _supports_sdpa = True

    def __init__(self, config):
        super().__init__(config)
        width, inner, heads = (config.sizes["talker"][key] for key in ("width", "inner", "heads"))
        codebook, channels = config.sizes["codebook"], range(config.n_vq)
        self.transformer = Backbone(config.sizes["backbone"])
        block = {
            "ln_1": nn.LayerNorm(width),
            "attn": TalkerAttention(width, heads),
            "ln_2": nn.LayerNorm(width),
            "mlp": TalkerMlp(width, inner),
        }
        blocks = nn.ModuleList([nn.ModuleDict(block)])
        self.local_transformer = nn.ModuleDict({"h": blocks, "ln_f": nn.LayerNorm(width)})
        self.audio_embeddings = nn.ModuleList(nn.Embedding(codebook, width) for _ in channels)
        self.audio_lm_heads = nn.ModuleList(nn.Linear(width, codebook, False) for _ in channels)
        self.local_text_lm_head = nn.Linear(width, 2, bias=False)
        self.up = nn.Linear(self.transformer.config.hidden_size, width, bias=False)
        self.down = nn.Linear(width, self.transformer.config.hidden_size, bias=False)
        self.post_init()

    @torch.no_grad()
    def randomise(self, stop_logit):
        """Weights under which every part matters. The stop head hovers around `stop_logit`."""
        for name, weight in self.named_parameters():
            if weight.ndim == 2:
                weight.normal_(0, weight.shape[1] ** -0.5)
            else:
                weight.normal_(1 if name.endswith("weight") else 0, 0.2)
        final = self.local_transformer.ln_f
        final.weight[0], final.bias[0] = 0, 1
        self.local_text_lm_head.weight[:, 0] = torch.tensor([0, stop_logit])
        return self.eval()

    def _build_inputs_embeds(self, ids):
        audio = 0
        for channel, embedding in enumerate(self.audio_embeddings, 1):
            present = ids[..., channel] != self.config.audio_pad_token_id
            audio = audio + embedding(ids[..., channel] * present) * present[..., None]
        return self.transformer.embed_tokens(ids[..., 0]) + self.down(audio)

    def _global_hidden_to_local(self, hidden):
        return self.up(hidden)

    def _decode_local_hidden_states_with_cache(self, x, past=None):
        (block,) = self.local_transformer.h
        mixed, past = block.attn(block.ln_1(x), past)
        x = x + mixed
        return self.local_transformer.ln_f(x + block.mlp(block.ln_2(x))), past
