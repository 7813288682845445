"""A distillation from start to end, kept in a folder so that it can be stopped and resumed."""

import hashlib
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from time import monotonic

import torch
from safetensors.torch import load_file, save_file

from takesmith.engine.decoding.masks import Mask
from takesmith.engine.decoding.options import WEIGHTS
from takesmith.engine.decoding.save_beam import save_beam
from takesmith.engine.decoding.student import Student
from takesmith.engine.distill.lesson import Lesson
from takesmith.engine.distill.recipe import Recipe
from takesmith.engine.distill.rollouts import Rollouts, roll_out
from takesmith.engine.distill.training import Trainer, fit_linear, guesses, new_student
from takesmith.engine.runtime.checkpoints import read_checkpoint
from takesmith.errors import InputError

HELD_OUT = 32  # at most, and at most a tenth of the prompts
TRIALS = 8  # held-out prompts that are also decoded
CHECKPOINT_S = 30

Prompt = Sequence[int]
Progress = Callable[[str, int, int], None]  # stage, done, total


@dataclass(frozen=True)
class DistillReport:
    """Agreement and accepted length are measured on prompts that training never saw."""

    trained_tokens: int
    held_out_tokens: int
    top_1_agreement: float  # how often the student's best token is the teacher's
    top_k_agreement: float  # the share of the teacher's top K that is in the student's
    accepted_length: float  # tree tokens per round, without the one that the teacher adds


class Distillation:
    def __init__(self, lesson: Lesson, folder: Path, recipe: Recipe, progress: Progress) -> None:
        self.teacher, self.options = lesson.teacher, lesson.options
        self.folder, self.recipe, self.progress = folder, recipe, progress
        # A prompt that came twice could be both held out and trained on.
        self.prompts = list(dict.fromkeys(map(tuple, lesson.prompts)))
        self._mask = Mask(
            self.teacher.ends, self.options.evaluation_window, self.options.min_tokens
        )

    def run(self) -> DistillReport:
        """Do what the folder does not hold yet, and leave the student in it."""
        prompts = self.prompts
        self._check(prompts)
        checkpoint = self._path("training", prompts, self.recipe.model_dump())
        if (self.folder / WEIGHTS).exists() and not checkpoint.exists():
            raise InputError(
                f"{self.folder} holds a student that was made another way. Choose another "
                f"folder, or remove {WEIGHTS} from this one; its rollouts will be reused."
            )
        try:
            checkpoint.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot write to {self.folder}: {error.strerror}") from error
        rollouts = self._roll_out(prompts)
        held = torch.arange(len(prompts)) % max(10, math.ceil(len(prompts) / HELD_OUT)) == 0
        spoken = rollouts.tokens[:, 1] >= 0  # one that ends at once teaches nothing
        training, held_out = rollouts[spoken & ~held], rollouts[spoken & held]
        if not len(training) or not len(held_out):
            raise InputError(f"{self.teacher.name} says nothing in reply to these lines.")
        student = self._train(training, checkpoint)
        with _replacing(self.folder / WEIGHTS) as partial:
            partial.write_bytes(student.serialise())
        trials = [prompts[index] for index in (spoken & held).nonzero()[:TRIALS, 0].tolist()]
        top_1, top_k = self._agreement(student, held_out)
        return DistillReport(
            int((training.tokens >= 0).sum()),
            int((held_out.tokens >= 0).sum()),
            top_1,
            top_k,
            self._accepted_length(student, trials),
        )

    def _check(self, prompts: Sequence[Prompt]) -> None:
        if len(prompts) < 2:
            raise InputError("Distilling needs at least 2 different lines, as one is held out.")
        longest = max(map(len, prompts))
        if longest + self.recipe.length > self.teacher.max_length:
            raise InputError(
                f"The longest line makes a prompt of {longest} tokens. With a rollout of "
                f"{self.recipe.length} that is past the model's {self.teacher.max_length}."
            )

    def _path(self, kind: str, *causes: object) -> Path:
        """Work is named after all that it depends on, so none is reused wrongly."""
        key = repr((self.teacher.fingerprint, self._mask, self.options.filter_k, causes))
        return self.folder / "work" / f"{kind}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"

    def _roll_out(self, prompts: Sequence[Prompt]) -> Rollouts:
        size, length, parts = self.recipe.rollout_batch, self.recipe.length, []
        for index, start in enumerate(range(0, len(prompts), size)):
            self.progress("Rolling out", start, len(prompts))
            batch, seed = prompts[start : start + size], self.recipe.seed + index
            path = self._path("rollouts", batch, length, seed)
            if not path.exists():
                made = roll_out(
                    self.teacher, batch, self._mask, self.options.filter_k, length, seed
                )
                with _replacing(path) as partial:
                    save_file(vars(made), partial)
            parts.append(Rollouts(**load_file(path)))
        self.progress("Rolling out", len(prompts), len(prompts))
        return Rollouts.join(parts)

    def _train(self, rollouts: Rollouts, checkpoint: Path) -> Student:
        student = new_student(self.teacher, self.recipe.layers, rollouts, self.recipe.seed)
        trainer = Trainer(student, rollouts, self._mask, self.recipe)
        if checkpoint.exists():
            trainer.restore(read_checkpoint(checkpoint))
        else:
            fit_linear(student, rollouts)
        saved = -math.inf
        while trainer.done < trainer.steps:
            trainer.step()
            if trainer.done == trainer.steps or monotonic() - saved > CHECKPOINT_S:
                with _replacing(checkpoint) as partial:
                    torch.save(trainer.state(), partial)
                saved = monotonic()
            self.progress("Training", trainer.done, trainer.steps)
        return student

    @torch.no_grad()
    def _agreement(self, student: Student, rollouts: Rollouts) -> tuple[float, float]:
        count, matches = min(self.options.filter_k, len(student.shortlist)), []
        for batch in torch.arange(len(rollouts)).split(self.recipe.batch):
            guess = next(guesses(student, rollouts[batch], self._mask))
            ours = guess.logits.topk(count).indices
            matches.append(guess.ranked[:, :count, None] == ours[:, None])
        same = torch.cat(matches)
        return float(same[:, 0, 0].float().mean()), float(same.any(-1).float().mean())

    def _accepted_length(self, student: Student, prompts: Sequence[Prompt]) -> float:
        lengths: list[float] = []
        for done, prompt in enumerate(prompts, 1):
            _, *rounds = save_beam(student, prompt, self.options, self.recipe.length)
            lengths += [each.measures["accepted"] for each in rounds]
            self.progress("Trying the student", done, len(prompts))
        return fmean(lengths or [0])


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """Write beside the file, so that an interruption leaves no half of one."""
    partial = path.with_suffix(".partial")
    yield partial
    partial.replace(path)
