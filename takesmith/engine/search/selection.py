"""Which candidates survive a step, how many children each gets, and what is committed."""

from collections.abc import Sequence

from takesmith.engine.methods import Keep
from takesmith.engine.search.guards import penalty
from takesmith.engine.search.prefix import Prefix
from takesmith.engine.settings import Settings


def standing(prefix: Prefix) -> float:
    return prefix.reward * penalty(prefix)


def keep(scored: Sequence[Prefix], settings: Settings) -> list[Prefix]:
    """The survivors, best first. Ties go to the lower word error rate, then the lower row."""
    ranked = sorted(scored, key=lambda p: (-standing(p), p.wer or 0, p.row))
    if settings.search.keep is Keep.SIBLINGS:
        # The best child decides between the two parents, so a commit is never over a chunk late.
        ranked = [prefix for prefix in ranked if prefix.parent is ranked[0].parent]
    return ranked[: settings.survivors]


def allocate(kept: Sequence[Prefix], count: int) -> list[Prefix]:
    """The parent of each of the next step's rows. Where one has more children, it is the better."""
    return [kept[row * len(kept) // count] for row in range(count)]


def shared_ancestor(kept: Sequence[Prefix]) -> Prefix:
    """The longest history that all survivors share. What has settled in it is committed."""
    lineages = zip(*(prefix.lineage() for prefix in kept), strict=True)
    return next(first for first, *others in lineages if all(other is first for other in others))
