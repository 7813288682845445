"""Which of a script's removed lines a new line was made from."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from takesmith.choices.lines import OutlineLine
from takesmith.choices.sentences import Sentences

STOCK_PHRASE_BYTES = 20  # unrelated lines share sentences that are shorter, such as "Thank you."
MOST_ALIKE = 4  # of the lines that have a sentence, since thousands may have it


@dataclass(frozen=True, eq=False)
class Removed:
    """A line that the script no longer has, with the take that it shipped."""

    slot: tuple[int | None, str]  # its setup and its key
    name: str  # the id of the line that may stand in its place
    gap: str | None  # see `gaps`; None if it went in an earlier version
    sentences: Sentences
    decided_at: float = 0.0
    model_set: str | None = None  # a take that nobody chose is kept only under the same versions

    @cached_property
    def wordings(self) -> set[str]:
        return set(self.sentences.wordings)


@dataclass(frozen=True)
class Added:
    """A line that is new in this version."""

    setup_id: int | None
    name: str
    gap: str
    sizes: Mapping[str, int]  # of each sentence in bytes, by its wording


def gaps(lines: Sequence[OutlineLine], unchanged: Set[str]) -> dict[str, str]:
    """Where each line stands, as the key of the last unchanged line before it."""
    found, last = {}, ""
    for line in lines:
        found[line.key] = last
        last = line.key if line.key in unchanged else last
    return found


def is_akin(old: Removed, new: Added) -> bool:
    """Whether the new line was made from the old one, by an edit, a split or a join."""
    shared = old.wordings & new.sizes.keys()
    if not shared or old.name == new.name:
        return bool(shared)
    share = len(shared) / min(len(old.wordings), len(new.sizes))
    is_stock = sum(new.sizes[wording] for wording in shared) < STOCK_PHRASE_BYTES
    if old.gap == new.gap:
        return share >= (1 if is_stock else 0.5)
    return share > 0.5 and not is_stock


class Ancestry:
    def __init__(self, removed: Iterable[Removed]) -> None:
        self._index: dict[Hashable, list[Removed]] = defaultdict(list)
        self.setups: set[int | None] = set()
        for old in sorted(removed, key=lambda old: (old.gap is None, -old.decided_at)):
            self.setups.add(old.slot[0])
            for key in _index_keys(old.slot[0], old.name, old.gap, old.wordings):
                self._index[key].append(old)

    def sources(self, new: Added, is_usable: Callable[[Removed], bool]) -> list[Removed]:
        """The closest line, and others only for what it lacks. Chosen takes come first."""
        keys = _index_keys(new.setup_id, new.name, new.gap, new.sizes)
        near = dict.fromkeys(old for key in keys for old in self._index.get(key, [])[:MOST_ALIKE])
        akin = [old for old in near if is_usable(old) and is_akin(old, new)]
        sources, lacking = [], set(new.sizes)
        for old in sorted(akin, key=lambda old: _distance(old, new)):
            if old.wordings & lacking:
                sources.append(old)
                lacking -= old.wordings
        return sorted(sources, key=lambda old: not old.sentences.how)


def _index_keys(
    setup_id: int | None, name: str, gap: str | None, wordings: Iterable[str]
) -> list[Hashable]:
    places = dict.fromkeys([gap, None])
    return [(setup_id, name), *((setup_id, at, each) for each in wordings for at in places)]


def _distance(old: Removed, new: Added) -> tuple[bool, int, bool, float]:
    """Lines that went earlier may be versions of each other, of which the latest counts."""
    shared = 0 if old.gap is None else len(old.wordings & new.sizes.keys())
    return old.gap is None, -shared, old.name != new.name, -old.decided_at
