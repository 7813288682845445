"""Training the LM: a small Llama that reads Piper's symbols, and then says codes."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm
from transformers import LlamaConfig, LlamaForCausalLM
from transformers.models.llama.modeling_llama import apply_rotary_pos_emb

from takesmith.engine.models.mini.network import CODES, FRAMES
from takesmith.engine.models.mini.prompt import END, VOCABULARY, prompt_ids
from training.mini.codec import Encoder, symbol_positions
from training.mini.optimiser import Optimiser, by_length
from training.mini.speaker import Encoded, Reading

CONFIG = LlamaConfig(
    vocab_size=VOCABULARY,
    hidden_size=192,
    intermediate_size=512,
    num_hidden_layers=6,
    num_attention_heads=4,
    max_position_embeddings=640,
    tie_word_embeddings=True,
    bos_token_id=None,
    eos_token_id=END,
)
BATCH_TOKENS = 4000
RATE = 3e-3
SLIPS = 0.03  # the share of input codes that are replaced, so that it learns to recover
# Left alone, a model this small takes hours to find out where in its prompt it is. So two heads
# of one layer are taught to look at the symbol that is being said, and at one further on.
GUIDED_LAYER, SYMBOLS_AHEAD, GUIDE_WEIGHT = 2, (0, 2), 0.5
IGNORED = -100
SAVE_STEPS = 500


@dataclass(frozen=True)
class Lesson:
    prompt: np.ndarray
    codes: np.ndarray
    symbols: np.ndarray  # for each code, the position in the prompt that it says

    @classmethod
    def of(cls, passage: Encoded, reading: Reading, encoder: Encoder, codebook: Tensor) -> "Lesson":
        codes = encoder.codes(torch.from_numpy(reading.latents), codebook).numpy()
        symbols = symbol_positions(passage, reading)[FRAMES // 2 :: FRAMES]
        return cls(
            *(np.array(each, np.int16) for each in (prompt_ids(passage.ids), codes, symbols))
        )

    def __len__(self) -> int:
        return len(self.prompt) + len(self.codes)


@dataclass(frozen=True)
class Batch:
    """Tensors of [lessons, positions]. What is wanted at the prompt and the padding is IGNORED."""

    ids: Tensor
    wanted: Tensor
    looks: Tensor  # [lessons, guided heads, positions]

    @classmethod
    def of(cls, lessons: Sequence[Lesson], rng: np.random.Generator) -> "Batch":
        shape = len(lessons), max(map(len, lessons))
        ids, wanted = np.full(shape, END), np.full(shape, IGNORED)
        looks = np.full((shape[0], len(SYMBOLS_AHEAD), shape[1]), IGNORED)
        for row, lesson in enumerate(lessons):
            start, end = len(lesson.prompt) - 1, len(lesson)
            slipped = rng.random(len(lesson.codes)) < SLIPS
            codes = np.where(slipped, rng.integers(CODES, size=len(slipped)), lesson.codes)
            ids[row, :end] = np.concatenate([lesson.prompt, codes])
            wanted[row, start:end] = np.append(lesson.codes, END)
            symbols = np.append(lesson.symbols, start)
            looks[row, :, start:end] = np.minimum(np.add.outer(SYMBOLS_AHEAD, symbols), start)
        return cls(*map(torch.from_numpy, (ids, wanted, looks)))


def train_lm(lessons: Sequence[Lesson], codebook: Tensor, seed: int, folder: Path) -> None:
    """One pass over the lessons. The folder always holds a recent model, to listen to."""
    rng, model = np.random.default_rng(seed), _new_model(codebook)
    optimiser = Optimiser(model, model.model.layers, RATE)
    groups = list(by_length(lessons, BATCH_TOKENS))
    losses = torch.compile(_losses, dynamic=True)
    for step, index in enumerate(bar := tqdm(rng.permutation(len(groups)), "LM", mininterval=10)):
        with torch.autocast("cpu", torch.bfloat16):
            codes, guide = losses(model, *vars(Batch.of(groups[index], rng)).values())
        optimiser.step(codes + GUIDE_WEIGHT * guide, step / len(groups))
        bar.set_postfix_str(f"codes {codes.item():.3f}, guide {guide.item():.3f}", refresh=False)
        if step % SAVE_STEPS == 0 or step == len(groups) - 1:
            copy.deepcopy(model).bfloat16().save_pretrained(folder)


def _new_model(codebook: Tensor) -> LlamaForCausalLM:
    """Codes that sound alike start with embeddings that are alike."""
    model = LlamaForCausalLM(CONFIG)
    waves = codebook @ (2 * torch.randn(codebook.shape[1], CONFIG.hidden_size))
    phases = 2 * torch.pi * torch.rand(CONFIG.hidden_size)
    model.get_input_embeddings().weight.data[:CODES] = 0.04 * torch.cos(waves + phases)
    return model


def _losses(
    model: LlamaForCausalLM, ids: Tensor, wanted: Tensor, looks: Tensor
) -> tuple[Tensor, Tensor]:
    body = model.model
    states = body.embed_tokens(ids)
    angles = body.rotary_emb(states, torch.arange(ids.shape[1])[None])
    for index, layer in enumerate(body.layers):
        if index == GUIDED_LAYER:
            scores = _attention(layer, states, angles)
        states = layer(states, position_embeddings=angles)
    logits = functional.linear(body.norm(states), model.lm_head.weight[: END + 1])
    return (
        functional.cross_entropy(logits.flatten(0, 1), wanted.flatten()),
        functional.cross_entropy(scores.flatten(0, 2), looks.flatten()),
    )


def _attention(layer: torch.nn.Module, states: Tensor, angles: tuple[Tensor, Tensor]) -> Tensor:
    """The guided heads' scores, which the layer itself does not give back."""
    attention, normed = layer.self_attn, layer.input_layernorm(states)
    query, key = (
        project(normed).unflatten(-1, (-1, attention.head_dim))[:, :, : len(SYMBOLS_AHEAD)]
        for project in (attention.q_proj, attention.k_proj)
    )
    query, key = apply_rotary_pos_emb(query.transpose(1, 2), key.transpose(1, 2), *angles)
    scores = query @ key.mT * attention.scaling
    positions = torch.arange(scores.shape[-1])
    return scores.masked_fill(positions[:, None] < positions, -1e4)
