"""Fitting a student to stored rollouts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from takesmith.engine.decoding.masks import Mask
from takesmith.engine.decoding.student import Student
from takesmith.engine.decoding.teacher import Teacher
from takesmith.engine.distill.recipe import Recipe
from takesmith.engine.distill.rollouts import Rollouts

RIDGE = 0.01
STATE_WEIGHT = 10.0  # a state says far more than a ranking, and rollouts are dear
SKIP_RATE = 0.2  # the linear path starts at its optimum, so it needs only to follow the layers
WARM_UP = 0.03


def new_student(teacher: Teacher, layers: int, rollouts: Rollouts, seed: int) -> Student:
    """An untrained student that may propose the tokens of these rollouts."""
    heard = rollouts.tokens[rollouts.tokens >= 0]
    shortlist = torch.cat([heard, torch.tensor(sorted(teacher.ends))]).unique()
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return Student(teacher, layers, shortlist)


@torch.no_grad()
def fit_linear(student: Student, rollouts: Rollouts) -> None:
    """Solve for the best linear guess, and silence the layers so that training starts from it.

    This takes seconds and gives most of the final agreement.
    """
    deviation, mean = torch.std_mean(rollouts.states[rollouts.tokens >= 0], dim=0)
    student.mean.copy_(mean)
    student.deviation.copy_(deviation.clamp(min=1e-3))
    width = student.skip.in_features + 1
    gram = torch.zeros(width, width, dtype=torch.float64)
    cross = torch.zeros(width, student.skip.out_features, dtype=torch.float64)
    for start in range(0, len(rollouts), 32):
        batch = rollouts[start : start + 32].to(student.teacher.device)
        states, real = student.standardise(batch.states), batch.tokens[:, 1:] >= 0
        features = student.features(states[:, :-1][real], batch.tokens[:, :-1][real])
        features = functional.pad(features, (0, 1), value=1.0)
        gram += (features.T @ features).cpu()
        cross += (features.T @ states[:, 1:][real]).cpu()
    solution = torch.linalg.solve(gram + RIDGE * gram[-1, -1] * torch.eye(width), cross).T
    student.skip.load_state_dict({"weight": solution[:, :-1], "bias": solution[:, -1]})
    student.out.weight.zero_()
    student.out.bias.zero_()


@dataclass(frozen=True)
class Guess:
    """The student beside the teacher, a line for every token but a rollout's first."""

    states: Tensor
    true_states: Tensor
    logits: Tensor  # masked, over the shortlist
    ranked: Tensor  # the columns of the teacher's best tokens; -1 if not on the shortlist
    log_probs: Tensor  # the teacher's, of those tokens


def guesses(student: Student, rollouts: Rollouts, mask: Mask) -> Iterator[Guess]:
    """Guess from the teacher's states, as at a tree's root, then from its own, as further down."""
    batch = rollouts.to(student.teacher.device)
    states, real = student.standardise(batch.states), batch.tokens[:, 1:] >= 0
    rows = rollouts.tokens.tolist()
    histories = [row[:at] for row in rows for at in range(1, len(row)) if row[at] >= 0]
    columns = torch.full_like(student.teacher.ids, -1)
    columns[student.shortlist] = torch.arange(len(student.shortlist), device=columns.device)
    ranked, log_probs = columns[batch.ranked[:, 1:][real]], batch.log_probs[:, 1:][real].float()
    given = states[:, :-1]
    for _ in range(2):
        guessed = student(given, batch.tokens[:, :-1].clamp(min=0))
        logits = mask.apply(student.logits(guessed[real]), histories, student.columns)
        yield Guess(guessed[real], states[:, 1:][real], logits, ranked, log_probs)
        given = torch.cat([states[:, :1], guessed[:, :-1]], 1)


def loss(guess: Guess, temperature: float) -> Tensor:
    """Softened rankings teach the runners-up; plain ones keep the acceptance ratio meaningful."""
    states = functional.mse_loss(guess.states, guess.true_states)
    return _cross_entropy(guess, temperature) + _cross_entropy(guess, 1.0) + STATE_WEIGHT * states


def _cross_entropy(guess: Guess, temperature: float) -> Tensor:
    taught = (guess.log_probs / temperature).softmax(-1) * (guess.ranked >= 0)
    learnt = (guess.logits / temperature).log_softmax(-1).gather(1, guess.ranked.clamp(min=0))
    return -(taught * learnt.masked_fill(taught == 0, 0)).sum(-1).mean()


class Trainer:
    """Takes one step at a time. Its state is all that is needed to go on later."""

    def __init__(self, student: Student, rollouts: Rollouts, mask: Mask, recipe: Recipe) -> None:
        self._student, self._rollouts, self._mask, self._recipe = student, rollouts, mask, recipe
        generator = torch.Generator().manual_seed(recipe.seed)
        orders = [torch.randperm(len(rollouts), generator=generator) for _ in range(recipe.epochs)]
        self._batches = torch.cat(orders).split(recipe.batch)
        self.done, self.steps = 0, len(self._batches)
        rest = [p for name, p in student.named_parameters() if not name.startswith("skip.")]
        groups = [
            {"params": rest, "share": 1.0},
            {"params": student.skip.parameters(), "share": SKIP_RATE},
        ]
        self._optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.95), fused=True)

    def step(self) -> None:
        warmed = min(1, (self.done + 1) / math.ceil(WARM_UP * self.steps))
        rate = self._recipe.learning_rate * warmed * (1 - self.done / self.steps)
        for group in self._optimiser.param_groups:
            group["lr"] = rate * group["share"]
        self._optimiser.zero_grad()
        found = guesses(self._student, self._rollouts[self._batches[self.done]], self._mask)
        torch.stack([loss(guess, self._recipe.temperature) for guess in found]).sum().backward()
        torch.nn.utils.clip_grad_norm_(self._student.parameters(), 1.0)
        self._optimiser.step()
        self.done += 1

    def state(self) -> dict[str, Any]:
        student, optimiser = self._student.state_dict(), self._optimiser.state_dict()
        return {"done": self.done, "student": student, "optimiser": optimiser}

    def restore(self, state: dict[str, Any]) -> None:
        self.done = state["done"]
        self._student.load_state_dict(state["student"])
        self._optimiser.load_state_dict(state["optimiser"])
