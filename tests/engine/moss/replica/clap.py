"""VoiceCLAP's interface, over a Whisper encoder that takes any length and a BERT encoder."""

import torch
from torch import nn
from torch.nn.functional import gelu, normalize
from transformers import (
    BertConfig,
    BertModel,
    PreTrainedConfig,
    PreTrainedModel,
    WhisperFeatureExtractor,
)

FULL = {"width": 768, "layers": 12, "heads": 12, "text_width": 384, "text_layers": 6}
TINY = {"width": 24, "layers": 1, "heads": 2, "text_width": 16, "text_layers": 1}


class ClapConfig(PreTrainedConfig):
    model_type = "replica_clap"

    def __init__(self, sizes=TINY, **others):
        super().__init__(**others)
        self.sizes = sizes


class Clap(PreTrainedModel):
    config_class = ClapConfig

    def __init__(self, config):
        super().__init__(config)
        width, heads, text = (config.sizes[key] for key in ("width", "heads", "text_width"))
        self.register_buffer("filters", torch.tensor(WhisperFeatureExtractor().mel_filters).float())
        self.conv1, self.conv2 = nn.Conv1d(80, width, 3, 1, 1), nn.Conv1d(width, width, 3, 2, 1)
        self.positions = nn.Embedding(1500, width)
        shape = {"dropout": 0, "activation": "gelu", "batch_first": True, "norm_first": True}
        self.layers = nn.Sequential(
            *(
                nn.TransformerEncoderLayer(width, heads, 4 * width, **shape)
                for _ in range(config.sizes["layers"])
            )
        )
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
        window = torch.hann_window(400, device=audio.device)
        power = torch.stft(audio, 400, 160, window=window, return_complex=True)[..., :-1].abs() ** 2
        mel = ((self.filters.T @ power).clamp(min=1e-10).log10() + 4) / 4
        x = gelu(self.conv2(gelu(self.conv1(mel)))).mT
        x = self.layers(x + self.positions.weight[: x.shape[1]])
        return normalize(self.audio_out(x.mean(1)))

    def encode_text(self, input_ids, attention_mask):
        x = self.text(input_ids, attention_mask).last_hidden_state * attention_mask[..., None]
        return normalize(self.text_out(x.sum(1)))


def head_checkpoint(width, top):
    """A regression head as it is published, with its statistics in NumPy arrays."""
    layers = nn.ModuleDict({"f1": nn.Linear(width, 50), "f2": nn.Linear(50, 1)})
    nn.init.constant_(layers.f2.bias, top / 2)
    mu, sd = torch.randn(width) * 0.1, torch.rand(width) * 0.1 + 0.1
    return {"state_dict": layers.state_dict(), "mu": mu.numpy(), "sd": sd.numpy()}
