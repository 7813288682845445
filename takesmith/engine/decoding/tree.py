"""The student's beam tree."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from takesmith.engine.decoding.context import Context, in_order
from takesmith.engine.decoding.masks import Mask
from takesmith.engine.decoding.options import TokenOptions
from takesmith.engine.decoding.student import Student

Branch = tuple[int, ...]  # the tokens from the root to a node; the root itself is ()


class Node(NamedTuple):
    branch: Branch
    log_prob: float = 0.0  # the student's, of the last token
    score: float = 0.0  # the student's, of the whole branch


def ancestry(branches: Sequence[Branch]) -> Tensor:
    """[i, j] is True where node j is node i or leads to it. Parents come before their children."""
    index = {branch: line for line, branch in enumerate(branches)}
    sees = np.eye(len(branches), dtype=bool)
    for line, branch in enumerate(branches):
        if branch[:-1] in index:
            sees[line] |= sees[index[branch[:-1]]]
    return torch.from_numpy(sees)


class TreeSearch:
    """Follows one utterance, and proposes how it may go on."""

    def __init__(self, student: Student, options: TokenOptions) -> None:
        self._student = student
        self._options = options
        self._mask = Mask(student.teacher.ends, options.search_window, options.min_tokens)
        self._context = Context(student.body)
        self._shortlist = list(student.columns)

    @torch.inference_mode()
    def grow(self, said: list[int], states: Tensor, depth: int) -> list[Node]:
        """The pruned tree, root first. `states` chose the tokens said since the last call."""
        student, context, fresh = self._student, self._context, len(states)
        guesses = student.read(context, student.standardise(states), said[-fresh:], in_order(fresh))
        guesses, beam = guesses[-1:], [Node(())]
        best: list[Node] = []
        read: list[Branch] = []
        for level in range(1, depth + 1):
            # The sort is stable and no child outscores its parent, so no node loses its parent.
            best = sorted(best + self._children(said, beam, guesses), key=lambda node: -node.score)
            best = best[: self._options.tree_nodes]
            lines = {node.branch: line for line, node in enumerate(beam)}
            beam = [node for node in best if len(node.branch) == level][: self._options.tree_beam]
            if not beam or level == depth:
                break
            read += [node.branch for node in beam]
            parents = guesses[[lines[node.branch[:-1]] for node in beam]]
            tokens = [node.branch[-1] for node in beam]
            guesses = student.read(context, parents, tokens, ancestry(read)[-len(beam) :])
        # The accepted branch is read again next time, with the teacher's true states.
        context.trim(len(said))
        return [Node(()), *best]

    def _children(self, said: list[int], beam: list[Node], guesses: Tensor) -> list[Node]:
        """Ending is left to the teacher: a rule that prefers long branches cannot judge it."""
        histories = [[*said, *node.branch] for node in beam]
        logits = self._mask.apply(self._student.logits(guesses), histories, self._student.columns)
        best = logits.log_softmax(-1).topk(min(self._options.tree_beam, logits.shape[1]))
        return [
            Node((*node.branch, self._shortlist[column]), log_prob, node.score + log_prob)
            for node, *row in zip(beam, best.indices.tolist(), best.values.tolist(), strict=True)
            for column, log_prob in zip(*row, strict=True)
            if math.isfinite(log_prob) and self._shortlist[column] not in self._mask.ends
        ]
