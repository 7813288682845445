"""Corrections of a line's fields, which are kept apart from the script's file.

A correction must find its line in a later version of the script, and in another database, where
ids, directions and pronunciations may all differ. So it holds the line's marks, which are digests
of its text and of the text around it.
"""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Literal, NamedTuple, Protocol

from pydantic import BaseModel, ConfigDict, Field

from takesmith.choices.pronunciations import Pronunciation

CorrectedField = Literal["speaker"]


class Correction(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    field: CorrectedField
    # None once it is withdrawn, which other copies of the project must learn as well.
    value: str | None = Field(min_length=1, max_length=200)
    replaces: str | None = Field(max_length=200)  # what the script said when this was decided
    line_name: str = Field(max_length=200)  # the line's id then
    marks: list[str] = Field(min_length=1, max_length=4)
    decided_at: float

    @property
    def key(self) -> str:
        return _digest(self.field, self.marks)


class Decisions(NamedTuple):
    """What was decided in review, and holds for every later version of a script."""

    pronunciations: Mapping[str, Pronunciation]  # by word
    corrections: Mapping[str, Correction]  # by key

    def updated(self, new: "Decisions") -> "Decisions":
        return Decisions(
            {**self.pronunciations, **new.pronunciations}, {**self.corrections, **new.corrections}
        )


class Worded(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def chapter(self) -> str | None: ...


def line_marks(lines: Sequence[Worded]) -> Iterator[list[str]]:
    """Each line's marks, surest first. They are the same in a job that has only its chapter.

    Equal lines are told apart by the nearest lines that have no equal, and how far off those are.
    """
    for chapter, group in groupby(lines, lambda line: line.chapter):
        texts = [_digest(line.text) for line in group]
        counts = Counter(texts)
        afters = reversed(list(_landmarks(texts[::-1], counts)))
        for text, before, after in zip(texts, _landmarks(texts, counts), afters, strict=True):
            yield [
                _digest(text, before, after),
                _digest(text, chapter, "before", before),
                _digest(text, chapter, "after", after),
                *[_digest(text, chapter)] * (counts[text] == 1),
            ]


def locate(
    corrections: Iterable[Correction], lines: Sequence[Worded]
) -> dict[int, list[Correction]]:
    """Each line's corrections, oldest first, by its position."""
    ordered = sorted(corrections, key=lambda correction: correction.decided_at)
    wanted = {mark for correction in ordered for mark in correction.marks}
    positions = defaultdict(list)
    for index, marks in enumerate(line_marks(lines)) if wanted else ():
        for mark in wanted.intersection(marks):
            positions[mark].append(index)
    found = defaultdict(list)
    for correction in ordered:
        places = (positions[mark] for mark in correction.marks)
        for index in next((place for place in places if len(place) == 1), ()):
            found[index].append(correction)
    return dict(found)


def in_force(corrections: Iterable[Correction]) -> dict[str, Correction]:
    """Of one line's corrections, oldest first: the last for each field, unless it withdraws."""
    latest = {correction.field: correction for correction in corrections}
    return {field: correction for field, correction in latest.items() if correction.value}


def _landmarks(texts: Iterable[str], counts: Counter[str]) -> Iterator[tuple[str, int]]:
    landmark, distance = "", 0
    for text in texts:
        yield landmark, distance
        landmark, distance = (text, 0) if counts[text] == 1 else (landmark, distance + 1)


def _digest(*values: object) -> str:
    """Databases and export folders hold these, so the recipe must never change."""
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:16]
