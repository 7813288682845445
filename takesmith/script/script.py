"""From rows to checked lines, with their cast and lexicon applied."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from takesmith.engine.lexicon import Lexicon
from takesmith.engine.line import Line
from takesmith.engine.passages import has_words, pauses, strip_pauses
from takesmith.errors import InputError
from takesmith.script.cast import Role, read_cast
from takesmith.script.formats import read_rows
from takesmith.script.lexicon import check_entry, read_lexicon
from takesmith.script.markup import plain
from takesmith.script.report import Place, Report
from takesmith.script.source import Row, Source, tidy

MAX_LINES = 1_000_000

T = TypeVar("T")


@dataclass(frozen=True)
class Script:
    lines: list[Line]
    places: list[Place]
    warnings: list[str]  # what was skipped or ignored

    def where(self, index: int) -> str:
        return str(self.places[index])

    def check(self, function: Callable[[Line], T]) -> list[T]:
        """Apply a function to every line. Its InputErrors are raised as one, naming their rows."""
        report, results = Report(), []
        for place, line in zip(self.places, self.lines, strict=True):
            with report.at(place):
                results.append(function(line))
        report.raise_errors()
        return results


def read_script(
    path: Path,
    *,
    script_format: str | None = None,
    cast: Path | None = None,
    lexicon: Path | None = None,
    encoding: str | None = None,
) -> Script:
    report = Report()
    roles = read_cast(Source(cast, report=report)) if cast else {}
    entries = read_lexicon(Source(lexicon, report=report)) if lexicon else {}
    rows = read_rows(Source(path, encoding, report), script_format)
    return _Assembly(roles, entries, report).script(rows, str(path))


def prepare(
    lines: Iterable[Line],
    *,
    cast: Mapping[str, Role] | None = None,
    lexicon: Mapping[str, str] | None = None,
) -> Script:
    """Treat lines that came from no file as a script's would be."""
    report = Report()
    for word, say in (lexicon or {}).items():
        check_entry(word, say)
    rows = (
        plain(Row(Place("", number), line.model_dump(exclude_defaults=True)), report)
        for number, line in enumerate(lines, 1)
    )
    return _Assembly(cast or {}, lexicon or {}, report).script(rows, "the script")


class _Assembly:
    def __init__(
        self, cast: Mapping[str, Role], lexicon: Mapping[str, str], report: Report
    ) -> None:
        self.cast = {
            tidy(speaker).casefold(): role.model_dump(exclude_none=True)
            for speaker, role in cast.items()
        }
        self.lexicon = Lexicon({tidy(word): tidy(say) for word, say in lexicon.items()})
        self.report = report
        self.lines: list[Line] = []
        self.places: dict[str, Place] = {}
        self.unnamed: list[Place] = []

    def script(self, rows: Iterable[Row], name: str) -> Script:
        for row in rows:
            with self.report.at(row.place):
                self._add(row)
            if len(self.lines) > MAX_LINES:
                raise InputError(f"{name} has more than {MAX_LINES:,} lines; split it")
        self.report.raise_errors()
        if not self.lines:
            raise InputError("\n".join([f"{name} has no lines to speak", *self.report.warnings]))
        if len(self.unnamed) < len(self.lines):
            for place in self.unnamed:
                self.report.warn(place, "no id, so it is numbered by its position")
        return Script(self.lines, list(self.places.values()), self.report.warnings)

    def _add(self, row: Row) -> None:
        fields = _tidy_fields(row.fields)
        text = fields.get("text", "")
        pauses(text)
        if not has_words(text):
            self.report.warn(row.place, "skipped, with no words to say")
            return
        if "id" not in fields:
            fields["id"] = f"{len(self.lines) + 1:04}"
            self.unnamed.append(row.place)
        line = self._pronounce(Line.model_validate(self._role(row.place, fields) | fields))
        if line.id in self.places:
            raise InputError(f"the id {line.id!r} is already used by {self.places[line.id]}")
        self.places[line.id] = row.place
        self.lines.append(line)

    def _role(self, place: Place, fields: dict[str, Any]) -> dict[str, Any]:
        speaker = fields.get("speaker", "")
        role = self.cast.get(speaker.casefold())
        if self.cast and speaker and role is None and "voice" not in fields:
            self.report.warn(
                place, f"{speaker[:40]!r} is not in the cast, so has the default voice"
            )
        return role or {}

    def _pronounce(self, line: Line) -> Line:
        """A line carries only the entries that it uses, so that editing others keeps its take."""
        for word, say in line.pronunciations.items():
            check_entry(word, say)
        forms = (form for _, _, form in self.lexicon.find(strip_pauses(line.text)))
        used = {form: self.lexicon.pronunciations[form] for form in forms}
        if not used:
            return line
        return line.model_copy(update={"pronunciations": used | line.pronunciations})


def _tidy_fields(fields: dict[str, Any]) -> dict[str, Any]:
    tidied = ((name, tidy(v) if isinstance(v, str) else v) for name, v in fields.items())
    return {name: value for name, value in tidied if value not in ("", None)}
