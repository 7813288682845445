"""The teacher's own continuations, kept with all that training needs of the teacher."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from takesmith.engine.decoding.masks import Mask
from takesmith.engine.decoding.teacher import Teacher

RANKED = 32  # how many of the teacher's best tokens are kept at each position


@dataclass(frozen=True)
class Rollouts:
    """Tensors of [rollouts, positions, ...]. Past a rollout's end, its tokens are -1."""

    tokens: Tensor
    states: Tensor  # the teacher's state when it chose the token
    ranked: Tensor  # its best tokens under the mask, best first
    log_probs: Tensor  # and theirs

    def __len__(self) -> int:
        return len(self.tokens)

    def __getitem__(self, index: Tensor | slice) -> "Rollouts":
        return Rollouts(*(tensor[index] for tensor in vars(self).values()))

    def to(self, device: torch.device) -> "Rollouts":
        return Rollouts(*(tensor.to(device) for tensor in vars(self).values()))

    @classmethod
    def join(cls, parts: Sequence["Rollouts"]) -> "Rollouts":
        return cls(*map(torch.cat, zip(*(vars(part).values() for part in parts), strict=True)))


def roll_out(
    teacher: Teacher,
    prompts: Sequence[Sequence[int]],
    mask: Mask,
    top_k: int,
    length: int,
    seed: int,
) -> Rollouts:
    """Sample among the teacher's masked top K, which is where SaVE-Beam will lead the student."""
    generator = torch.Generator().manual_seed(seed)
    context, reading = teacher.start(prompts)
    shape, width = (len(prompts), length), min(RANKED, len(teacher.ids))
    rollouts = Rollouts(
        torch.full(shape, -1),
        torch.zeros(*shape, reading.states.shape[1], dtype=torch.float16),
        torch.zeros(*shape, width, dtype=torch.int32),
        torch.zeros(*shape, width, dtype=torch.float16),
    )
    rows = torch.arange(len(prompts))
    for position in range(length):
        said = rollouts.tokens[rows, :position].tolist()
        best = mask.apply(reading.logits, said).log_softmax(-1).topk(width)
        log_probs, ranked = best.values.cpu(), best.indices.cpu()
        ranks = torch.multinomial(log_probs[:, :top_k].exp(), 1, generator=generator)
        tokens = ranked.gather(1, ranks)[:, 0]
        found = (tokens, reading.states, ranked, log_probs)
        for stored, new in zip(vars(rollouts).values(), found, strict=True):
            stored[rows, position] = new.to(stored)
        going = [row for row, token in enumerate(tokens.tolist()) if token not in teacher.ends]
        if not going or position + 1 == length:
            break
        # Dropping rows copies the cache, so it is done only when one has ended.
        if len(going) < len(rows):
            context.fork(going)
        rows = rows[going]
        reading = teacher.step(context, tokens[going].tolist())
    return rollouts
