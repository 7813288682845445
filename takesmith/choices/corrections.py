"""Corrections of a line's fields, which are kept apart from the script's file.

A correction must find its line in a later version of the script, and in another database, where
ids, directions and pronunciations may all differ. So it holds the line's marks, which are digests
of its text and of the text around it.
"""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby, islice, zip_longest
from typing import Literal, NamedTuple, Protocol, get_args

from pydantic import BaseModel, ConfigDict, Field

from takesmith.choices.pronunciations import Pronunciation
from takesmith.engine.line import MAX_TEXT_CHARS

CorrectedField = Literal["text", "speaker", "direction"]
FIELDS: tuple[CorrectedField, ...] = get_args(CorrectedField)


class Correction(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    field: CorrectedField
    # None once it is withdrawn, which other copies of the project must learn as well.
    value: str | None = Field(max_length=MAX_TEXT_CHARS)
    replaces: str | None = Field(max_length=MAX_TEXT_CHARS)  # what the script said at the time
    line_name: str = Field(max_length=200)  # the line's id then
    language: str | None = Field(None, max_length=35)  # if the line stated one
    marks: list[str] = Field(min_length=1, max_length=4)
    new_marks: list[str] = Field([], max_length=4)  # the line's, once its file has the new text
    carried: bool = False  # the file has had this value, and so has the last word from then on
    decided_at: float

    @property
    def key(self) -> str:
        return _digest(self.field, self.marks)

    def as_carried(self) -> "Correction":
        """Every copy of the project gives this the same time, so that their records agree."""
        later = round(self.decided_at + 0.001, 3)
        return self.model_copy(update={"carried": True, "decided_at": later})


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


class _Wording(NamedTuple):
    text: str
    chapter: str | None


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


def marks_at(lines: Sequence[Worded], index: int) -> list[str]:
    """One line's marks, which depend on its chapter alone."""
    start = index
    while start and lines[start - 1].chapter == lines[index].chapter:
        start -= 1
    return next(islice(line_marks(lines[start:]), index - start, None))


def locate(
    corrections: Iterable[Correction], lines: Sequence[Worded]
) -> dict[int, list[Correction]]:
    """Each line's corrections, oldest first, by its position.

    Where the file has taken up a corrected text, the old one is put back to look for the others.
    """
    waiting, lines = {each.key: each for each in corrections}, list(lines)
    found = defaultdict(list)
    is_changed = True
    while waiting and is_changed:
        is_changed = False
        for index, correction in list(_places(list(waiting.values()), lines)):
            found[index].append(waiting.pop(correction.key))
            old, line = correction.replaces or "", lines[index]
            if correction.field == "text" and line.text != old:
                lines[index], is_changed = _Wording(old, line.chapter), True
    return {at: sorted(each, key=lambda c: c.decided_at) for at, each in sorted(found.items())}


def _places(
    corrections: Sequence[Correction], lines: Sequence[Worded]
) -> Iterator[tuple[int, Correction]]:
    """The line of each correction: the one that has the surest mark that only one line has."""
    marks = [[*filter(None, chain(*zip_longest(c.marks, c.new_marks)))] for c in corrections]
    wanted, positions = set(chain(*marks)), defaultdict(list)
    for index, own in enumerate(line_marks(lines)):
        for mark in wanted.intersection(own):
            positions[mark].append(index)
    for correction, surest_first in zip(corrections, marks, strict=True):
        places = (positions[mark] for mark in surest_first)
        for index in next((place for place in places if len(place) == 1), ()):
            yield index, correction


def latest(corrections: Iterable[Correction]) -> list[Correction]:
    """Of one line's corrections, oldest first: the last for each field, unless it withdraws."""
    last = {correction.field: correction for correction in corrections}
    return [correction for correction in last.values() if correction.value is not None]


def _landmarks(texts: Iterable[str], counts: Counter[str]) -> Iterator[tuple[str, int]]:
    landmark, distance = "", 0
    for text in texts:
        yield landmark, distance
        landmark, distance = (text, 0) if counts[text] == 1 else (landmark, distance + 1)


def _digest(*values: object) -> str:
    """Databases and export folders hold these, so the recipe must never change."""
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:16]
