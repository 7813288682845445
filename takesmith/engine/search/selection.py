"""Which candidates survive a step, how many children each gets, and what is committed."""

from collections.abc import Sequence
from dataclasses import replace

from takesmith.engine.methods import Keep
from takesmith.engine.scoring.reward import reward
from takesmith.engine.search.guards import PENALTY
from takesmith.engine.search.prefix import Prefix
from takesmith.engine.search.ranking import Choice, Ranking, decide
from takesmith.engine.settings import Settings
from takesmith.engine.take import Candidate

BY_REWARD: Ranking = {
    "reward": lambda candidate: -standing(candidate),
    "wer": lambda candidate: candidate.wer or 0,
    "row": lambda candidate: candidate.row,
}


def standing(candidate: Candidate | Prefix) -> float:
    return reward(candidate.quality, candidate.wer) * (PENALTY if candidate.barred else 1.0)


def keep(scored: Sequence[Prefix], settings: Settings) -> Choice:
    candidates = [prefix.traced() for prefix in scored]
    choice = decide(candidates, BY_REWARD, settings.survivors)
    if settings.search.keep is Keep.SIBLINGS:
        choice = _among_siblings(choice.best, candidates, settings.survivors)
    if settings.survivors > 1 and all(p.final for p in scored if p.row in choice.kept):
        # The search ends here, so the best one is the rival of all the others.
        return replace(decide(candidates, BY_REWARD), kept=choice.kept)
    return choice


def _among_siblings(best: Candidate, candidates: Sequence[Candidate], places: int) -> Choice:
    """The best child decides between the two parents, so a commit is never over a chunk late."""
    ranking: Ranking = {"parent": lambda candidate: candidate.parent != best.parent, **BY_REWARD}
    siblings = sum(candidate.parent == best.parent for candidate in candidates)
    return decide(candidates, ranking, min(places, siblings)).including(best)


def allocate(kept: Sequence[Prefix], count: int) -> list[Prefix]:
    """The parent of each of the next step's rows. Where one has more children, it is the better."""
    return [kept[row * len(kept) // count] for row in range(count)]


def shared_ancestor(kept: Sequence[Prefix]) -> Prefix:
    """The longest history that all survivors share. What has settled in it is committed."""
    lineages = zip(*(prefix.lineage() for prefix in kept), strict=True)
    return next(first for first, *others in lineages if all(other is first for other in others))
