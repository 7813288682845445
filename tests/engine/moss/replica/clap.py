"""VoiceCLAP's interface, over a Whisper encoder and a BERT encoder.

As in LAION's own code, audio is padded to whole windows of 30 s, and every frame is averaged.
"""

import torch
from torch import nn
from torch.nn.functional import gelu, normalize, pad, scaled_dot_product_attention
from transformers import (
    BertConfig,
    BertModel,
    PreTrainedConfig,
    PreTrainedModel,
    WhisperFeatureExtractor,
)

WINDOW = 30 * 16_000
FULL = {"width": 768, "layers": 12, "heads": 12, "text_width": 384, "text_layers": 6}
TINY = {"width": 24, "layers": 1, "heads": 2, "text_width": 16, "text_layers": 1}


class ClapConfig(PreTrainedConfig):
    model_type = "replica_clap"

    def __init__(self, sizes=TINY, **others):
        super().__init__(**others)
        self.sizes = sizes


class Block(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads, self.attention_norm = heads, nn.LayerNorm(width)
        self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def forward(self, x):
        normal = self.attention_norm(x)
        parts = (part(normal) for part in (self.query, self.key, self.value))
        heads = (part.unflatten(2, (self.heads, -1)).transpose(1, 2) for part in parts)
        x = x + self.out(scaled_dot_product_attention(*heads).transpose(1, 2).flatten(2))
        return x + self.mlp(x)


class AudioEncoder(nn.Module):
    def __init__(self, width, heads, layers):
        super().__init__()
        self.conv1, self.conv2 = nn.Conv1d(80, width, 3, 1, 1), nn.Conv1d(width, width, 3, 2, 1)
        self.positions = nn.Embedding(1500, width)
        blocks = (Block(width, heads) for _ in range(layers))
        self.layers = nn.Sequential(*blocks, nn.LayerNorm(width))

    def forward(self, mel):
        return self.layers(gelu(self.conv2(gelu(self.conv1(mel)))).mT + self.positions.weight)


class Clap(PreTrainedModel):
    config_class = ClapConfig

    def __init__(self, config):
        super().__init__(config)
        width, heads, text = (config.sizes[key] for key in ("width", "heads", "text_width"))
        self.register_buffer("filters", torch.tensor(WhisperFeatureExtractor().mel_filters).float())
        self.audio_encoder = AudioEncoder(width, heads, config.sizes["layers"])
        self.text = BertModel(
            BertConfig(
                vocab_size=320,
                hidden_size=text,
                num_hidden_layers=config.sizes["text_layers"],
                num_attention_heads=heads,
                intermediate_size=4 * text,
            )
        )
        self.audio_out, self.text_out = nn.Linear(width, width), nn.Linear(text, width)
        self.post_init()

    def encode_waveform(self, audio, sample_rate):
        assert sample_rate == 16000
        windows = pad(audio, (0, -audio.shape[1] % WINDOW)).reshape(-1, WINDOW)
        hann = torch.hann_window(400, device=audio.device)
        power = torch.stft(windows, 400, 160, window=hann, return_complex=True)[..., :-1].abs() ** 2
        mel = (self.filters.T @ power).clamp(min=1e-10).log10()
        mel = mel.maximum(mel.amax((1, 2), keepdim=True) - 8)
        heard = normalize(self.audio_out(self.audio_encoder((mel + 4) / 4).mean(1)))
        return normalize(heard.unflatten(0, (len(audio), -1)).mean(1))

    def encode_text(self, input_ids, attention_mask):
        x = self.text(input_ids, attention_mask).last_hidden_state * attention_mask[..., None]
        return normalize(self.text_out(x.sum(1)))


def head_checkpoint(width, top):
    """A regression head as it is published, with its statistics in NumPy arrays."""
    layers = nn.ModuleDict({"f1": nn.Linear(width, 50), "f2": nn.Linear(50, 1)})
    nn.init.constant_(layers.f2.bias, top / 2)
    mu, sd = torch.randn(width) * 0.1, torch.rand(width) * 0.1 + 0.1
    return {"state_dict": layers.state_dict(), "mu": mu.numpy(), "sd": sd.numpy()}
