"""The small model that searches in the teacher's place."""

import copy
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel

from takesmith.engine.decoding.context import Context
from takesmith.engine.decoding.options import WEIGHTS
from takesmith.engine.decoding.teacher import Teacher
from takesmith.errors import ModelUnavailableError


class Student(nn.Module):
    """One or two layers of the teacher's kind, between the teacher's own embeddings and head.

    From a token and the teacher's state that chose it, it guesses the teacher's next state; deeper
    in a tree it goes on from its own guesses. The states carry the prompt, which it never reads.
    """

    def __init__(self, teacher: Teacher, layers: int, shortlist: Tensor) -> None:
        """`shortlist` holds the tokens that it may propose. A full head would outweigh it."""
        super().__init__()
        self.teacher = teacher
        self.columns = {token: column for column, token in enumerate(shortlist.tolist())}
        self.body = AutoModel.from_config(_shrunk(teacher, layers), dtype=torch.float32)
        width = teacher.head.in_features
        features = width + teacher.model.get_input_embeddings().embedding_dim
        self.into = nn.Linear(features, self.body.config.hidden_size)
        self.out = nn.Linear(self.body.config.hidden_size, width)
        self.skip = nn.Linear(features, width)
        self.gain = nn.Parameter(torch.ones(()))
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("deviation", torch.ones(width))
        self.register_buffer("shortlist", shortlist)
        self.register_buffer("head", teacher.head.weight[shortlist].float(), persistent=False)
        self.to(teacher.device).eval()

    def standardise(self, states: Tensor) -> Tensor:
        """The teacher's states on the scale of the student's: a few of their values are huge."""
        return (states.float() - self.mean) / self.deviation

    def features(self, states: Tensor, tokens: Tensor) -> Tensor:
        embedded = self.teacher.embed(tokens).float()
        return torch.cat([states, functional.rms_norm(embedded, embedded.shape[-1:])], -1)

    def forward(self, states: Tensor, tokens: Tensor) -> Tensor:
        """The next state at every position of whole sequences, for training."""
        features = self.features(states, tokens)
        output = self.body(inputs_embeds=self.into(features), use_cache=False)
        return self.skip(features) + self.out(output.last_hidden_state)

    def read(self, context: Context, states: Tensor, tokens: list[int], sees: Tensor) -> Tensor:
        """The next state after each of some new tokens."""
        features = self.features(states, torch.tensor(tokens, device=states.device))
        output = context.read(sees, inputs_embeds=self.into(features)[None])
        return self.skip(features) + self.out(output.last_hidden_state[0])

    def logits(self, states: Tensor) -> Tensor:
        """One column per token of the shortlist."""
        return functional.linear(self.gain * (self.mean + self.deviation * states), self.head)

    def serialise(self) -> bytes:
        names = {
            "teacher": self.teacher.name,
            "teacher_fingerprint": self.teacher.fingerprint,
            "layers": str(self.body.config.num_hidden_layers),
        }
        return save(self.state_dict(), names)

    @classmethod
    def load(cls, folder: Path, teacher: Teacher) -> "Student":
        try:
            with safe_open(folder / WEIGHTS, "pt") as file:
                names, weights = file.metadata() or {}, file.get_tensors()
        except (OSError, SafetensorError) as error:
            raise ModelUnavailableError(f"Cannot read the student in {folder}: {error}") from error
        if names.get("teacher_fingerprint") != teacher.fingerprint:
            raise ModelUnavailableError(
                f"The student in {folder} learnt from {names.get('teacher', 'an unnamed model')}, "
                f"whose weights differ from those of {teacher.name}. "
                "Make one for this model with `takesmith distill`."
            )
        student = cls(teacher, int(names["layers"]), weights["shortlist"])
        student.load_state_dict(weights)
        return student


def _shrunk(teacher: Teacher, layers: int) -> object:
    config = copy.deepcopy(teacher.model.config)
    config.num_hidden_layers = layers
    if getattr(config, "layer_types", None):
        config.layer_types = config.layer_types[:layers]
    # It reads vectors, so it needs no embeddings of its own.
    config.pad_token_id = config.bos_token_id = config.eos_token_id = None
    config.vocab_size = 1
    return config
