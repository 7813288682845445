"""Recognising a line from one version of its script to the next.

A line's key is its wording and a serial number, as in `9f2c...-0`. The number tells equal lines
apart, so a line that has no equal keeps its key however it is moved or renamed.
"""

import hashlib
import json
import re
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from takesmith.engine.line import Line

MAX_EDITS = 5000  # aligning versions that differ by more would take quadratic time

Pairs = Iterator[tuple[int, int]]  # a position in the old version, and one in the new


class OutlineLine(NamedTuple):
    """A line in the outline of a script. The outline holds no text."""

    name: str  # the line's id
    speaker: str | None
    wording: str
    serial: int = 0

    @property
    def key(self) -> str:
        return f"{self.wording}-{self.serial}"

    @classmethod
    def of(cls, line: Line) -> "OutlineLine":
        return cls(line.id, line.speaker, wording(line.text, line.direction, line.pronunciations))


class Outline(NamedTuple):
    lines: Sequence[OutlineLine] = ()
    # Lines that were removed, newest first. One that is put back gets its number again.
    removed: Sequence[OutlineLine] = ()


def wording(text: str, direction: str | None, pronunciations: Mapping[str, str]) -> str:
    """A digest of what the user wrote. Databases hold these, so the recipe must never change."""
    written = json.dumps([text, direction or "", sorted(pronunciations.items())])
    return hashlib.sha256(written.encode()).hexdigest()[:24]


def wording_of(key: str) -> str:
    return key.partition("-")[0]


def revise(outline: Outline, new: Sequence[OutlineLine]) -> Outline:
    """The outline of the next version, in which equal lines keep the numbers that they had."""
    known = [*outline.lines, *outline.removed]
    counts = Counter(line.wording for line in new)
    repeated = {words for words, count in counts.items() if count > 1}
    repeated |= {line.wording for line in known if line.serial}
    unclaimed = {i: line for i, line in enumerate(known) if line.wording in repeated}
    pending = {j for j, line in enumerate(new) if line.wording in repeated}
    lines = [line._replace(serial=0) if line.serial else line for line in new]

    def pair_up(pairs: Pairs) -> None:
        for i, j in pairs if pending and unclaimed else ():
            if j in pending and i in unclaimed:
                lines[j] = new[j]._replace(serial=unclaimed.pop(i).serial)
                pending.remove(j)

    pair_up(by_id(outline, new))
    for match in (by_speaker, by_neighbours, by_alignment):
        pair_up(match(outline.lines, new))
    pair_up(in_order(unclaimed, {j: new[j] for j in sorted(pending)}))
    serials = Counter(line.wording for line in known)  # numbers are given out from 0, with no gaps
    for j in sorted(pending):
        lines[j] = new[j]._replace(serial=serials[new[j].wording])
        serials[new[j].wording] += 1
    return Outline(lines, list(unclaimed.values()))


def edited_names(old: Sequence[OutlineLine], new: Sequence[OutlineLine]) -> dict[str, str]:
    """The new id of each line that was edited in its place, by the key that it had."""
    keys = ([line.key for line in lines] for lines in (old, new))
    pairs = (pair for here, there in stretches(*keys) for pair in zip(here, there, strict=True))
    return {old[i].key: new[j].name for i, j in pairs}


def by_id(outline: Outline, new: Sequence[OutlineLine]) -> Pairs:
    if not ids_are_positions(outline.lines, new):
        yield from shared(
            [(line.wording, line.name) for line in (*outline.lines, *outline.removed)],
            [(line.wording, line.name) for line in new],
        )


def ids_are_positions(old: Sequence[OutlineLine], new: Sequence[OutlineLine]) -> bool:
    """Whether the ids are renumbered when a line is inserted, as in subtitles and plain text."""
    if (start := counts_from(old)) is not None and start == counts_from(new):
        return True
    names = {line.name for line in old}
    pairs = shared(wordings(old), wordings(new))
    return any(new[j].name != old[i].name and new[j].name in names for i, j in pairs)


def counts_from(lines: Sequence[OutlineLine]) -> int | None:
    """The first id's number, if the ids count up one by one."""
    numbers = (re.findall("[0-9]+", line.name) for line in lines)
    starts = {int(found[-1]) - index if found else None for index, found in enumerate(numbers)}
    return starts.pop() if len(starts) == 1 else None


def by_speaker(old: Sequence[OutlineLine], new: Sequence[OutlineLine]) -> Pairs:
    pairs = shared(*([(line.wording, line.speaker) for line in lines] for lines in (old, new)))
    yield from ((i, j) for i, j in pairs if new[j].speaker)


def by_neighbours(old: Sequence[OutlineLine], new: Sequence[OutlineLine]) -> Pairs:
    """A stretch between the same two unique lines is the same, even if all of it has moved."""
    before, after = wordings(old), wordings(new)
    for here, there in stretches(before, after):
        if all(before[i] == after[j] for i, j in zip(here, there, strict=True)):
            yield from zip(here, there, strict=True)


def stretches(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[range, range]]:
    """The stretches that lie between the same two unique values, and have kept their length."""
    anchors = [(-1, -1), *shared(old, new), (len(old), len(new))]
    for (i, j), (end_i, end_j) in pairwise(anchors):
        if end_i - i == end_j - j:
            yield range(i + 1, end_i), range(j + 1, end_j)


def by_alignment(old: Sequence[OutlineLine], new: Sequence[OutlineLine]) -> Pairs:
    """The lines that stay in place under the fewest insertions, removals, edits and moves."""
    if Levenshtein.distance(wordings(old), wordings(new), score_cutoff=MAX_EDITS) > MAX_EDITS:
        return
    before, after = dict(enumerate(wordings(old))), dict(enumerate(wordings(new)))
    # A move can look like two edits, so the unique lines that moved are taken out first.
    for i, j in set(shared(wordings(old), wordings(new))) - set(align(before, after)):
        del before[i], after[j]
    yield from align(before, after)


def align(old: Mapping[int, str], new: Mapping[int, str]) -> Pairs:
    # The hint makes the time depend on the size of the edit, not on the square of the script's.
    edits = Levenshtein.editops(list(old.values()), list(new.values()), score_hint=1)
    before, after = list(old), list(new)
    for a, b, size in edits.as_matching_blocks():
        yield from zip(before[a : a + size], after[b : b + size], strict=True)


def in_order(old: Mapping[int, OutlineLine], new: Mapping[int, OutlineLine]) -> Pairs:
    """Whatever is left was moved, renamed or put back."""
    queues: dict[str, deque[int]] = defaultdict(deque)
    for i, line in old.items():
        queues[line.wording].append(i)
    for j, line in new.items():
        if queue := queues[line.wording]:
            yield queue.popleft(), j


def wordings(lines: Sequence[OutlineLine]) -> list[str]:
    return [line.wording for line in lines]


def shared(old: Sequence[Hashable], new: Sequence[Hashable]) -> Pairs:
    """The positions of each value that occurs exactly once on both sides."""
    before, after = unique_positions(old), unique_positions(new)
    return ((i, after[value]) for value, i in before.items() if value in after)


def unique_positions(values: Sequence[Hashable]) -> dict[Hashable, int]:
    counts = Counter(values)
    return {value: index for index, value in enumerate(values) if counts[value] == 1}
