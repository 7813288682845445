"""What an export will hold, as far as that is known before any take is read."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from takesmith.db.books import Book
from takesmith.errors import InputError
from takesmith.export.options import ExportOptions
from takesmith.script.chapters import select_chapters


class Label(NamedTuple):
    """What a line can be selected and named by."""

    line: str
    speaker: str | None = None
    language: str | None = None
    chapter: str | None = None


@dataclass
class Contents:
    name: str  # the job's, after which the files that hold all its lines are named
    options: ExportOptions
    all_labels: Callable[[], Iterable[Label]]
    present: Sequence[str] = ()  # the chapters that the job has
    book: Book = field(default_factory=Book)

    @cached_property
    def titles(self) -> Sequence[str]:
        """The chapters by whose numbers the job's own go. It may have only some of the book's."""
        return self.book.chapters if set(self.present) <= set(self.book.chapters) else self.present

    @property
    def is_partial(self) -> bool:
        """Whether the script has lines that were not selected."""
        return (
            self.filters_lines
            or bool(self.options.chapters)
            or len(self.titles) > len(self.present)
        )

    @property
    def filters_lines(self) -> bool:
        return bool(self.options.speakers or self.options.lines)

    def labels(self) -> Iterator[Label]:
        return filter(self.selects, self.all_labels())

    def selects(self, label: Label) -> bool:
        speakers, lines = self.options.speakers, self.options.lines
        return (
            (not speakers or any(_is_speaker(label, name) for name in speakers))
            and (not lines or any(_is_line(label, name) for name in lines))
            and (not self.options.chapters or label.chapter in self._selected_chapters)
        )

    def check_selection(self) -> None:
        """Refuse a filter that matches nothing, which is likely to be mistyped."""
        filters = (
            ("speaker", self.options.speakers, _is_speaker),
            ("line", self.options.lines, _is_line),
        )
        for kind, names, matches in filters:
            for name in names:
                if not any(matches(label, name) for label in self.all_labels()):
                    raise InputError(f"The job has no {kind} {name!r}")
        if self.is_partial and not any(self.labels()):
            raise InputError("No line of the job passes all of the filters")

    @cached_property
    def _selected_chapters(self) -> set[str]:
        return select_chapters(self.titles, self.options.chapters)


def _is_speaker(label: Label, name: str) -> bool:
    return (label.speaker or "").casefold() == name.casefold()


def _is_line(label: Label, pattern: str) -> bool:
    return label.line == pattern or fnmatchcase(label.line, pattern)
