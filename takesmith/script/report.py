"""Collecting what is wrong with an input, so that one run names every row to mend."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from pydantic import ValidationError

from takesmith.errors import InputError, explain
from takesmith.script.omissions import Omissions

MAX_MESSAGES = 20
MAX_ROWS_NAMED = 8


class FilePlace(NamedTuple):
    source: str  # a file, or a sheet of one; empty for lines that came from no file
    row: int

    def __str__(self) -> str:
        return _name_rows(self.source, [self.row])


Findings = dict[tuple[str, str], list[int]]  # (source, message) to rows


class Report:
    def __init__(self) -> None:
        self._errors: Findings = defaultdict(list)
        self._warnings: Findings = defaultdict(list)
        self.omissions = Omissions()

    def error(self, place: FilePlace, message: str) -> None:
        self._errors[place.source, message].append(place.row)

    def warn(self, place: FilePlace, message: str) -> None:
        self._warnings[place.source, message].append(place.row)

    def note(self, source: str, message: str) -> None:
        """A warning about a whole file or sheet."""
        self._warnings.setdefault((source, message), [])

    @contextmanager
    def at(self, place: FilePlace) -> Iterator[None]:
        """Record a refusal against this row, and carry on."""
        try:
            yield
        except InputError as error:
            self.error(place, str(error))
        except ValidationError as error:
            self.error(place, explain(error))

    @property
    def warnings(self) -> list[str]:
        return _messages(self._warnings)

    def raise_errors(self) -> None:
        if self._errors:
            raise InputError("\n".join(_messages(self._errors)))


def _messages(findings: Findings) -> list[str]:
    shown = list(findings.items())[:MAX_MESSAGES]
    messages = [f"{_name_rows(source, rows)}: {message}" for (source, message), rows in shown]
    hidden = len(findings) - len(shown)
    return [*messages, f"and {hidden:,} more"] if hidden else messages


def _name_rows(source: str, rows: list[int]) -> str:
    rows = sorted(set(rows))
    if not rows:
        return source
    noun = (f"{source}, row" if source else "line") + "s" * (len(rows) > 1)
    more = f" and {len(rows) - MAX_ROWS_NAMED:,} more" if len(rows) > MAX_ROWS_NAMED else ""
    return f"{noun} {', '.join(map(str, rows[:MAX_ROWS_NAMED]))}{more}"
