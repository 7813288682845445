"""Small models with random weights, of the real classes."""

import numpy as np
import soundfile
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers

from takesmith.engine.decoding.student import Student
from takesmith.engine.decoding.teacher import Teacher

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
VOCABULARY, END = 48, 47
SHAPE = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 8,
}
# Its norms have 32 groups, and one code must give each of them more than one value.
CODEC_SHAPE = {"hidden_size": 64, "head_dim": 16, "num_hidden_layers": 1, "num_key_value_heads": 4}


def language_model(kind="llama", seed=0, vocabulary=VOCABULARY, **config):
    """Its weights are large, so that what it says depends strongly on what it has read."""
    torch.manual_seed(seed)
    shape = {"n_embd": 32, "n_layer": 2, "n_head": 4} if kind == "gpt2" else SHAPE
    special = dict.fromkeys(("bos_token_id", "eos_token_id", "pad_token_id"))
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=vocabulary, **{"initializer_range": 0.3} | shape | special | config
    )
    return transformers.AutoModelForCausalLM.from_config(config).eval()


def teacher(kind="llama", seed=0, **config):
    return Teacher(language_model(kind, seed, **config).to(DEVICE), f"{kind}-{seed}", [END])


def untrained_student(teacher):
    torch.manual_seed(0)
    return Student(teacher, 1, torch.arange(len(teacher.ids)))


@torch.no_grad()
def plain_logits(teacher, ids):
    """The logits after each id, from the model's own causal pass with no cache."""
    return teacher.model(torch.tensor([ids], device=DEVICE), use_cache=False).logits[0]


def byte_tokenizer(*added):
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    core = Tokenizer(models.BPE({byte: index for index, byte in enumerate(alphabet)}, []))
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=core)
    tokenizer.add_tokens(list(added))
    return tokenizer


def save_neutts(folder, seed=0):
    """A folder for --model-dir, with 64 codes, and a reference clip in it."""
    marks = "TEXT_PROMPT_START", "TEXT_PROMPT_END", "SPEECH_GENERATION_START"
    names = "SPEECH_GENERATION_END", *marks, *(f"speech_{code}" for code in range(64))
    tokenizer = byte_tokenizer(*(f"<|{name}|>" for name in names))
    tokenizer.save_pretrained(folder)
    model = language_model("qwen2", seed, len(tokenizer) + 1, tie_word_embeddings=True)
    model.save_pretrained(folder)
    _codec().save_pretrained(folder / "codec")
    transformers.NeuCodecFeatureExtractor().save_pretrained(folder / "codec")
    soundfile.write(folder / "clip.wav", 0.3 * np.sin(np.arange(16_000) ** 1.2 / 50), 16_000)
    return folder


def _codec():
    semantic = transformers.Wav2Vec2BertConfig(
        hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=16
    )
    config = transformers.NeuCodecConfig(
        **SHAPE | CODEC_SHAPE,
        encoder_hidden_size=2,
        semantic_model_config=semantic,
        quantization_dim=80,
        quantization_levels=[4, 4, 4],
        initializer_range=0.1,
    )
    return transformers.NeuCodecModel(config)
