"""What an export will hold, as far as that is known before any take is read."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from takesmith.db.books import StoredBook
from takesmith.db.orders import digest
from takesmith.errors import InputError
from takesmith.export.options import ExportOptions
from takesmith.script.chapters import select_chapters


class Label(NamedTuple):
    """What a line can be selected and named by."""

    line: str
    speaker: str | None = None
    language: str | None = None
    chapter: str | None = None
    break_before: str | None = None
    suffix: str = ""  # of one of the line's other takes


class Contents:
    def __init__(
        self, name: str, options: ExportOptions, labels: Sequence[Label], book: StoredBook
    ) -> None:
        """Files that hold all the lines are named after `name`. Refuses a filter that is wrong."""
        self.name, self.book = name, book
        self.options = options.for_script(any(x.chapter and x.break_before for x in labels))
        present = list(dict.fromkeys(label.chapter for label in labels if label.chapter))
        # The chapters by whose numbers the job's own go. It may have only some of the book's.
        self.titles = book.chapters if set(present) <= set(book.chapters) else present
        self._chapters = (
            select_chapters(self.titles, options.chapters) if options.chapters else None
        )
        self.labels = list(filter(self.selects, labels))
        self._check_filters(labels)
        self.filters_lines = bool(options.speakers or options.lines)
        self.selection = ""  # stands for the selected lines, unless they are the whole script
        if self.filters_lines:
            self.selection = digest([options.speakers, options.lines, options.chapters])[:8]
        elif options.chapters or len(self.titles) > len(present):
            held = {label.chapter for label in self.labels}
            numbers = [str(n) for n, title in enumerate(self.titles, 1) if title in held]
            self.selection = "-".join(numbers) if 0 < len(numbers) < 5 else digest(numbers)[:8]

    def selects(self, label: Label) -> bool:
        speakers, lines = self.options.speakers, self.options.lines
        return (
            (not speakers or any(_is_speaker(label, name) for name in speakers))
            and (not lines or any(_is_line(label, name) for name in lines))
            and (self._chapters is None or label.chapter in self._chapters)
        )

    def _check_filters(self, labels: Sequence[Label]) -> None:
        """A filter that matches nothing is likely to be mistyped."""
        filters = (
            ("speaker", self.options.speakers, _is_speaker),
            ("line", self.options.lines, _is_line),
        )
        for kind, names, matches in filters:
            for name in names:
                if not any(matches(label, name) for label in labels):
                    raise InputError(f"The job has no {kind} {name!r}")
        if labels and not self.labels:
            raise InputError("No line of the job passes all of the filters")


def _is_speaker(label: Label, name: str) -> bool:
    return (label.speaker or "").casefold() == name.casefold()


def _is_line(label: Label, pattern: str) -> bool:
    return label.line == pattern or fnmatchcase(label.line, pattern)
