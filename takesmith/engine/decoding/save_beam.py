"""SaVE-Beam: a student searches a tree of tokens, and the teacher evaluates it in one pass."""

import math
from collections.abc import Iterator, Sequence
from time import perf_counter
from typing import NamedTuple

from torch import Tensor

from takesmith.engine.decoding.masks import Mask
from takesmith.engine.decoding.options import TokenOptions
from takesmith.engine.decoding.rounds import Round
from takesmith.engine.decoding.student import Student
from takesmith.engine.decoding.tree import Branch, Node, TreeSearch, ancestry


class Eligible(NamedTuple):
    """What the teacher would say after a node."""

    log_probs: dict[int, float]  # its masked top K, best first, as it scores them with no mask
    unbarred: float = 0.0  # the log of the probability that the mask leaves

    @property
    def best(self) -> int:
        return next(iter(self.log_probs))


def save_beam(
    student: Student, prompt: Sequence[int], options: TokenOptions, limit: int
) -> Iterator[Round]:
    """Decode until the end token or `limit` tokens. The first round is the teacher's alone."""
    teacher, search = student.teacher, TreeSearch(student, options)
    mask = Mask(teacher.ends, options.evaluation_window, options.min_tokens)
    context, reading = teacher.start([prompt])
    said = [_eligible(reading.logits, mask, [[]], 1)[0].best]
    states = reading.states
    yield Round(said.copy(), {})
    while said[-1] not in teacher.ends and len(said) < limit:
        started = perf_counter()
        tree = search.grow(said, states, min(options.tree_depth, limit - len(said) - 1))
        searched = perf_counter()

        # The root is the last token said, which the teacher has yet to read.
        branches, length = [node.branch for node in tree], len(context)
        histories = [[*said, *branch] for branch in branches]
        sees = ancestry(branches)
        reading = teacher.read_tree(context, [history[-1] for history in histories], sees)
        best = _eligible(reading.logits, mask, histories, options.filter_k)
        eligible = dict(zip(branches, best, strict=True))
        branch = choose(tree, eligible, options.alpha, teacher.ends)

        path = sees[branches.index(branch)].nonzero()[:, 0].tolist()
        context.trim(length, path)
        states = reading.states[path]
        tokens = [*branch, eligible[branch].best]
        said += tokens
        measures = {
            "tree_size": len(tree) - 1,
            "accepted": len(branch),
            "search_s": searched - started,
            "evaluation_s": perf_counter() - searched,
        }
        yield Round(tokens, measures)


def choose(
    tree: Sequence[Node], eligible: dict[Branch, Eligible], alpha: float, ends: frozenset[int]
) -> Branch:
    """The longest accepted branch; of those, the likeliest with the token that would follow."""
    accepted: dict[Branch, float] = {(): 0.0}
    for node in tree[1:]:
        parent, token = node.branch[:-1], node.branch[-1]
        choices = eligible[parent]
        # Where the teacher would rather end, a longer branch must not talk it out of that.
        if parent not in accepted or token not in choices.log_probs or choices.best in ends:
            continue
        log_prob = choices.log_probs[token]
        # The student's probability is a share of what its mask leaves, so the teacher's is too.
        if math.exp(log_prob - choices.unbarred) >= alpha * math.exp(node.log_prob):
            accepted[node.branch] = accepted[parent] + log_prob

    def merit(branch: Branch) -> tuple[int, float]:
        return len(branch), accepted[branch] + max(eligible[branch].log_probs.values())

    return max(accepted, key=merit)


def _eligible(
    logits: Tensor, mask: Mask, histories: Sequence[Sequence[int]], count: int
) -> list[Eligible]:
    masked = mask.apply(logits.log_softmax(-1), histories)
    best = masked.topk(min(count, masked.shape[1]))
    lines = best.indices.tolist(), best.values.tolist(), masked.logsumexp(-1).tolist()
    return [
        Eligible({t: p for t, p in zip(tokens, log_probs, strict=True) if p > -math.inf}, unbarred)
        for tokens, log_probs, unbarred in zip(*lines, strict=True)
    ]
