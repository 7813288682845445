"""Choosing among candidates, and noting why.

Every choice is made here, from the records that the trace stores. A ranking is some named criteria
that are compared in order, and the first in which two candidates differ is the reason why one beat
the other. So a reason cannot disagree with its choice.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from takesmith.engine.take import Candidate, Goal, Reason, Step, Stop

# Lower is better. The last criterion is the row, so that no two candidates are equal.
Ranking = Mapping[Reason, Callable[[Candidate], float]]


@dataclass(frozen=True)
class Choice:
    """What one step decided."""

    candidates: tuple[Candidate, ...]  # in the order of their rows, each with its reason
    kept: tuple[int, ...]  # rows, best first
    goal: Goal | None = None
    stop: Stop | None = None

    def __getitem__(self, row: int) -> Candidate:
        return next(candidate for candidate in self.candidates if candidate.row == row)

    @property
    def best(self) -> Candidate:
        return self[self.kept[0]]

    def including(self, *candidates: Candidate) -> "Choice":
        """Add these candidates, in place of any with the same rows."""
        by_row = {candidate.row: candidate for candidate in (*self.candidates, *candidates)}
        return replace(self, candidates=tuple(by_row[row] for row in sorted(by_row)))

    def as_step(
        self, passage: int, edge_s: float, committed: int, rounds: tuple[dict[str, float], ...] = ()
    ) -> Step:
        return Step(passage, edge_s, committed_samples=committed, rounds=rounds, **vars(self))


def cost(candidate: Candidate, ranking: Ranking) -> tuple[float, ...]:
    return tuple(criterion(candidate) for criterion in ranking.values())


def ranked(candidates: Sequence[Candidate], ranking: Ranking) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: cost(candidate, ranking))


def compared(candidate: Candidate, rival: Candidate, ranking: Ranking) -> Candidate:
    """The candidate, with the reason why it ranks above or below its rival."""
    reason = next(name for name, value in ranking.items() if value(candidate) != value(rival))
    return replace(candidate, reason=reason, rival=rival.row)


def decide(
    candidates: Sequence[Candidate],
    ranking: Ranking,
    places: int = 1,
    *,
    goal: Goal | None = None,
    stop: Stop | None = None,
) -> Choice:
    """Keep the best. A survivor's rival is the next in rank, and a loser's is the last survivor."""
    order = ranked(candidates, ranking)
    kept, dropped = order[:places], order[places:]
    judged = [compared(one, rival, ranking) for one, rival in zip(kept, order[1:], strict=False)]
    judged += [compared(loser, kept[-1], ranking) for loser in dropped]
    if not dropped:
        judged.append(replace(kept[-1], reason="room" if len(kept) > 1 else "only", rival=None))
    return Choice((), tuple(each.row for each in kept), goal, stop).including(*judged)


def unopposed(candidate: Candidate, reason: Reason = "only") -> Choice:
    return Choice((replace(candidate, reason=reason),), (candidate.row,))


def no_worse_than(base: Candidate) -> Ranking:
    """The first criterion of a change that is not made for the sake of the words."""
    return {"added_errors": lambda candidate: (candidate.errors or 0) > (base.errors or 0)}
