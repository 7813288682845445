"""Corrections of a line's fields, which are kept apart from the script's file.

A correction must find its line in a later version of the script, and in another database, where
ids, directions and pronunciations may all differ. So it holds the line's marks, which are digests
of its text and of the text around it.
"""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain, groupby
from typing import Literal, NamedTuple, Protocol, get_args

from pydantic import BaseModel, ConfigDict, Field

from takesmith.choices.pronunciations import Pronunciation
from takesmith.engine.line import MAX_TEXT_CHARS

CorrectedField = Literal["text", "speaker", "direction"]
FIELDS: tuple[CorrectedField, ...] = get_args(CorrectedField)
KINDS = ("between", "id", "before", "after", "alone")  # of marks, surest first

_Index = dict[str, int | None]  # the position of each mark's line; None if several lines have it


class Correction(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    field: CorrectedField
    # None once it is withdrawn, which other copies of the project must learn as well.
    value: str | None = Field(max_length=MAX_TEXT_CHARS)
    replaces: str | None = Field(max_length=MAX_TEXT_CHARS)  # what the script said at the time
    line_name: str = Field(max_length=200)  # the line's id then
    language: str | None = Field(None, max_length=35)  # if the line stated one
    marks: list[str] = Field(min_length=1, max_length=5)
    new_marks: list[str] = Field([], max_length=5)  # the line's, once its file has the new text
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
    def id(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def chapter(self) -> str | None: ...


class _Wording(NamedTuple):
    id: str
    text: str
    chapter: str | None


class Marks:
    """The marks of a script's lines. They are the same in a job that has only a line's chapter.

    Equal lines are told apart by the nearest lines that have no equal, and how far off those are.
    An id helps too, unless it is only a number, which any edit above it may change.
    """

    def __init__(self, lines: Sequence[Worded]) -> None:
        self.lines = lines
        self._digest_text = cache(_digest)
        self._indexes: dict[str, _Index] = {}

    def of(self, index: int) -> list[str]:
        """One line's marks, surest first."""
        return [mark for kind in KINDS if (mark := self._mark(index, kind))]

    def find(self, corrections: Sequence[Correction]) -> Iterator[tuple[int, Correction]]:
        """The line of each correction: the one that has the surest mark that only one line has."""
        # Marking every line is slow. Lines that share a mark have the same text, so it is as good
        # to find the surest mark among all the lines that have one of the likeliest texts.
        names = {each.line_name for each in corrections}
        texts = {line.text for line in self.lines if line.id in names}
        texts.update(each.replaces or "" for each in corrections if each.field == "text")
        likely = self._index(KINDS[0], (i for i, x in enumerate(self.lines) if x.text in texts))
        for each in corrections:
            indexes = chain([likely], map(self._whole_index, KINDS))
            places = (index.get(mark) for index in indexes for mark in each.marks + each.new_marks)
            if (place := next((at for at in places if at is not None), None)) is not None:
                yield place, each

    def _whole_index(self, kind: str) -> _Index:
        if kind not in self._indexes:
            self._indexes[kind] = self._index(kind, range(len(self.lines)))
        return self._indexes[kind]

    def _index(self, kind: str, positions: Iterable[int]) -> _Index:
        index: _Index = {}
        for at in positions:
            if mark := self._mark(at, kind):
                index[mark] = None if mark in index else at
        return index

    def _mark(self, index: int, kind: str) -> str | None:
        line, (above, below, is_unique) = self.lines[index], self._surroundings[index]
        text = self._digest_text(line.text)
        if kind == "id":
            return _digest(text, kind, line.id) if any(map(str.isalpha, line.id)) else None
        if kind == "alone":
            return _digest(text, line.chapter) if is_unique else None
        before, after = self._landmark(index, above), self._landmark(index, below)
        if kind == "between":
            return _digest(text, before, after)
        return _digest(text, line.chapter, kind, before if kind == "before" else after)

    def _landmark(self, index: int, at: int) -> tuple[str, int]:
        """Its text, unless it is beyond the chapter's end, and how many lines lie between."""
        is_inside = (
            0 <= at < len(self.lines) and self.lines[at].chapter == self.lines[index].chapter
        )
        return self._digest_text(self.lines[at].text) if is_inside else "", abs(at - index) - 1

    @cached_property
    def _surroundings(self) -> list[tuple[int, int, bool]]:
        """For each line: the positions of its two landmarks, and whether it has no equal."""
        found: list[tuple[int, int, bool]] = []
        for _, group in groupby(self.lines, lambda line: line.chapter):
            texts, start = [line.text for line in group], len(found)
            counts = Counter(texts)
            unique = (at for at, text in enumerate(texts, start) if counts[text] == 1)
            landmarks, passed = [start - 1, *unique, start + len(texts)], 0
            for text in texts:
                is_unique = counts[text] == 1
                found.append((landmarks[passed], landmarks[passed + 1 + is_unique], is_unique))
                passed += is_unique
        return found


def locate(corrections: Iterable[Correction], marks: Marks) -> dict[int, list[Correction]]:
    """Each line's corrections, oldest first, by its position.

    Where the file has taken up a corrected text, the old one is put back to look for the others.
    """
    waiting, lines = {each.key: each for each in corrections}, list(marks.lines)
    found = defaultdict(list)
    is_changed = True
    while waiting and is_changed:
        is_changed = False
        for index, correction in marks.find(list(waiting.values())):
            found[index].append(waiting.pop(correction.key))
            old, line = correction.replaces or "", lines[index]
            if correction.field == "text" and line.text != old:
                lines[index], is_changed = _Wording(line.id, old, line.chapter), True
        marks = Marks(list(lines))
    return {at: sorted(each, key=lambda c: c.decided_at) for at, each in sorted(found.items())}


def latest(corrections: Iterable[Correction]) -> list[Correction]:
    """Of one line's corrections, oldest first: the last for each field, unless it withdraws."""
    last = {correction.field: correction for correction in corrections}
    return [correction for correction in last.values() if correction.value is not None]


def _digest(*values: object) -> str:
    """Databases and export folders hold these, so the recipe must never change."""
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:16]
