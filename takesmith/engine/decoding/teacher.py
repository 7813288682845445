"""A transformers causal LM as the decoders see it."""

import hashlib
import inspect
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import torch
from torch import Tensor, nn
from transformers import AutoModelForCausalLM, PreTrainedModel

from takesmith.engine.decoding.context import Context, in_order
from takesmith.errors import ModelUnavailableError


@dataclass(frozen=True)
class Prediction:
    """What the model makes of its inputs, one line of each tensor per input."""

    logits: Tensor
    states: Tensor  # what the head turned into the logits


class Teacher:
    """The full model, with its head cut down to the ids that it may say.

    A *token* is an index into those ids, so no decoder can emit anything else.
    """

    def __init__(
        self,
        model: PreTrainedModel,
        name: str,
        ends: Collection[int],
        ids: Sequence[int] | None = None,
        max_length: int | None = None,
    ) -> None:
        """`ends` are the ids that finish an utterance. Without `ids`, it may say anything."""
        _check_supported(model, name)
        self.model = model.eval().requires_grad_(False)
        self.name = name
        self.device = model.device
        # Our masks replace the model's own, so it must not read past a sliding window.
        window = getattr(model.config, "sliding_window", None)
        limits = max_length, model.config.max_position_embeddings, window
        self.max_length: int = min(limit for limit in limits if limit)
        ids = ids or range(len(self.head.weight))
        self.ends = frozenset(ids.index(end) for end in ends)
        self.ids = torch.tensor(ids, device=self.device)
        self.fingerprint = _fingerprint([*model.parameters(), self.ids])
        if len(ids) < len(self.head.weight):
            model.set_output_embeddings(_cut(self.head, self.ids))

    @property
    def head(self) -> nn.Linear:
        return self.model.get_output_embeddings()

    def embed(self, tokens: Tensor) -> Tensor:
        return self.model.get_input_embeddings()(self.ids[tokens])

    def start(self, prompts: Sequence[Sequence[int]]) -> tuple[Context, Prediction]:
        """Read prompts of model ids, a row each. The opening that they share is read once."""
        context = Context(self.model)
        columns = takewhile(lambda ids: len(set(ids)) == 1, zip(*prompts, strict=False))
        shared = len(list(columns)[: min(map(len, prompts)) - 1]) if len(prompts) > 1 else 0
        if shared:
            self._read_prompts(context, [prompts[0][:shared]])
        context.fork([0] * len(prompts))
        return context, self._read_prompts(context, [prompt[shared:] for prompt in prompts])

    def step(self, context: Context, tokens: Sequence[int]) -> Prediction:
        """Read one more token in every row."""
        return self._read(context, self.ids[list(tokens), None], in_order(1))

    def read_tree(self, context: Context, tokens: Sequence[int], sees: Tensor) -> Prediction:
        """Read the nodes of a tree in one pass over a context of one row."""
        return self._read(context, self.ids[None, list(tokens)], sees, keep=len(tokens))

    def _read_prompts(self, context: Context, prompts: Sequence[Sequence[int]]) -> Prediction:
        width = max(map(len, prompts))
        padded = [[-1] * (width - len(prompt)) + list(prompt) for prompt in prompts]
        ids = torch.tensor(padded, device=self.device)
        return self._read(context, ids.clamp(min=0), in_order(width), real=ids >= 0)

    @torch.inference_mode()
    def _read(
        self, context: Context, ids: Tensor, sees: Tensor, real: Tensor | None = None, keep: int = 1
    ) -> Prediction:
        states: list[Tensor] = []
        with self.head.register_forward_pre_hook(lambda _, inputs: states.append(inputs[0])):
            logits = context.read(sees, real, input_ids=ids, logits_to_keep=keep).logits
        return Prediction(
            logits[:, -keep:].flatten(0, 1).float(), states[0][:, -keep:].flatten(0, 1)
        )


def load_lm(source: str | Path, device: str) -> PreTrainedModel:
    """From a folder or by name. Few CPUs are quick in bfloat16, so they get float32."""
    dtype = torch.float32 if device == "cpu" else torch.bfloat16
    return AutoModelForCausalLM.from_pretrained(source, dtype=dtype).to(device)


def _check_supported(model: PreTrainedModel, name: str) -> None:
    """Recurrent layers and ALiBi go by where an input is stored, and would misread a tree."""
    layers = set(getattr(model.config, "layer_types", None) or ())
    if (
        "position_ids" not in inspect.signature(model.forward).parameters
        or getattr(model.config, "alibi", False)
        or layers - {"full_attention", "sliding_attention"}
    ):
        raise ModelUnavailableError(
            f"{name} cannot read a tree of tokens: that needs position ids, "
            "and attention with a KV cache in every layer."
        )


def _fingerprint(tensors: Sequence[Tensor]) -> str:
    """A digest of a sample of every tensor, the same on any device and in either precision."""
    samples = [tensor.flatten()[:: tensor.numel() // 4096 + 1] for tensor in tensors]
    rounded = [sample.bfloat16().float().cpu().numpy().tobytes() for sample in samples]
    return hashlib.sha256(b"".join(sorted(rounded))).hexdigest()[:16]


def _cut(head: nn.Linear, ids: Tensor) -> nn.Linear:
    cut = nn.Linear(head.in_features, len(ids), bias=head.bias is not None, device="meta")
    cut.load_state_dict({key: rows[ids] for key, rows in head.state_dict().items()}, assign=True)
    return cut.requires_grad_(False)
