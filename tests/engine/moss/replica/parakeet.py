"""Parakeet with random weights, and a made-up word for each token."""

from itertools import product

import torch
from tokenizers import Tokenizer, models
from transformers import ParakeetFeatureExtractor, ParakeetForTDT, ParakeetTDTConfig

FULL = {
    "encoder": {"hidden_size": 1024, "intermediate_size": 4096, "num_hidden_layers": 24},
    "decoder": 640,
    "tokens": 8192,
}
TINY = {
    "encoder": {
        "hidden_size": 32,
        "intermediate_size": 32,
        "num_hidden_layers": 1,
        "subsampling_conv_channels": 4,
        "initializer_range": 0.3,
    },
    "decoder": 16,
    "tokens": 6,
}


def build(sizes):
    """The model, its feature extractor and the text of each token."""
    blank, plain = sizes["tokens"], {"attention_bias": False, "convolution_bias": False}
    config = ParakeetTDTConfig(
        encoder_config={"num_mel_bins": 128, "scale_input": False, **plain, **sizes["encoder"]},
        decoder_hidden_size=sizes["decoder"],
        vocab_size=blank + 1,
        blank_token_id=blank,
    )
    model = ParakeetForTDT(config).eval().requires_grad_(False)
    for part in (model.encoder_projector, model.decoder, model.joint):
        for weight in part.parameters():
            torch.nn.init.normal_(weight, 0, 1.5 * weight.shape[-1] ** -0.5)
    model.generation_config.decoder_start_token_id = blank
    model.generation_config.suppress_tokens = list(range(blank + 1, blank + 6))
    words = ["▁" + "".join(letters) for letters in product(*["bdfgklmnprstvz", "aeiou"] * 2, "ls")]
    pieces = dict(enumerate([*words[:blank], "<blank>"]))
    return model, ParakeetFeatureExtractor(feature_size=128), pieces


def save(folder):
    torch.manual_seed(3)
    model, extractor, pieces = build(TINY)
    model.save_pretrained(folder)
    extractor.save_pretrained(folder)
    vocabulary = {piece: token for token, piece in pieces.items()}
    Tokenizer(models.WordLevel(vocabulary)).save(str(folder / "tokenizer.json"))
