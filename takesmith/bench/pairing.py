"""Which takes of different settings can be set against each other: those of one line and seed."""

from collections import Counter
from collections.abc import Mapping, Sequence

from takesmith.db.results import Row

Turn = tuple[str, int, str, str | None]  # the case, the seed and the words
BySetting = Mapping[str, Sequence[Row]]


def same_words(row: Row) -> tuple[str, str | None]:
    return row["text"], row["direction"]


def turn(row: Row) -> Turn:
    return row["case"], row["seed"], *same_words(row)


def on_same_lines(settings: BySetting, reference: str | None = None) -> dict[str, list[Row]]:
    """The settings that can be compared, each with only the turns that all of them have.

    A setting is left out if it would cost the others more than half of their turns. The result is
    empty if no two settings share a turn.
    """
    turns = {name: set(map(turn, rows)) for name, rows in settings.items()}
    holders = Counter(each for own in turns.values() for each in own)
    shared = {name: sum(holders[each] > 1 for each in own) for name, own in turns.items()}
    if not any(shared.values()):
        return {}
    first = reference if reference and shared[reference] else max(shared, key=shared.__getitem__)
    others = [name for name in turns if name != first]
    second, *rest = sorted(others, key=lambda name: -len(turns[name] & turns[first]))
    kept, common = {first, second}, turns[first] & turns[second]
    for name in rest:
        if 2 * len(common & turns[name]) >= len(common):
            kept.add(name)
            common &= turns[name]
    return {
        name: [row for row in rows if turn(row) in common]
        for name, rows in settings.items()
        if name in kept
    }
