"""Applying a script's corrections and pronunciations to the lines that are submitted."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from takesmith.actions.directions import direction_warnings
from takesmith.choices.corrections import FIELDS, Correction, Decisions
from takesmith.choices.pronunciations import Decided, with_entries
from takesmith.db.corrections import Origin, Standing
from takesmith.db.orders import Request
from takesmith.engine.line import Line
from takesmith.engine.settings import Settings
from takesmith.errors import InputError, checking
from takesmith.phrases import count, some
from takesmith.script.casting.parts import DIALOGUE, NARRATOR, recast
from takesmith.script.rewording import redirect, reword
from takesmith.script.texts import TextReader


@dataclass
class Corrected:
    """Corrects the lines of one submission, and notes in its origin how they were before."""

    decided: Decisions
    standing: Standing
    origin: Origin
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.origin = self.origin.model_copy(update={"uncorrected": {}, "applied": {}})
        self._pronunciations = Decided(self.decided.pronunciations)

    @cached_property
    def _reader(self) -> TextReader:
        return TextReader(self.origin.lexicon, self.origin.variables)

    def line(
        self, line: Line, settings: Settings, warn: Callable[[str], object] = lambda message: None
    ) -> Line:
        corrections = self.standing.in_force.get(line.id, [])
        # A cue in a text adds to the direction, so the later of those two has the last word.
        for each in sorted(corrections, key=lambda c: (c.field == "speaker", c.decided_at)):
            line = self.with_value(line, each.field, each.value or "", settings, warn)
        return line

    def with_value(
        self, line: Line, name: str, value: str, settings: Settings, warn: Callable[[str], object]
    ) -> Line:
        cast, where = self.origin.cast, f"Line {line.id}, as corrected"
        try:
            with checking():
                if name == "speaker":
                    return recast(line, value, cast)
                if name == "direction":
                    return redirect(line, value, cast)
                line = self._pronunciations.undo(line)
                line = reword(
                    line, value, self._reader, cast, settings, lambda why: warn(f"{where}: {why}")
                )
                return with_entries(line, line.pronunciations)
        except InputError as error:
            raise InputError(f"{where}: {error}") from error

    def request(self, request: Request) -> Request:
        line = request.line
        if not (corrections := self.standing.in_force.get(line.id)):
            return request
        # Pronunciations may be decided while the line has other words, so none is kept in it.
        self.origin.uncorrected[line.id] = replace(request, line=self._pronunciations.undo(line))
        self.origin.applied[line.id] = values = self.standing.values(line.id)
        corrected = self.line(line, request.settings, self.warnings.append)
        if "speaker" not in values:
            return replace(request, line=corrected)
        self.warnings += _speaker_warnings(line, corrections, self.origin)
        return Request(corrected, self.origin.settings)

    def notes(self) -> list[str]:
        """Name the lines so far that are not said as the script has them."""
        names = defaultdict(list)
        for name, values in self.origin.applied.items():
            for each in values:
                names[each].append(name)
        kept = [
            f"Keeping the corrected {each} of line{'s' * (len(names[each]) > 1)} "
            + ", ".join(some(names[each]))
            for each in FIELDS
            if names[each]
        ]
        return [*kept, *some(self.warnings)]


class Applied:
    """A submission's requests, with their corrections and then the decided pronunciations."""

    def __init__(self, requests: Iterable[Request], corrected: Corrected) -> None:
        self.corrected, self._lexicon = corrected, Decided(corrected.decided.pronunciations)
        self.requests = [self._pronounced(corrected.request(request)) for request in requests]

    def _pronounced(self, request: Request) -> Request:
        line = self._lexicon.apply(request.line)
        return request if line is request.line else replace(request, line=line)

    def to_line(self, line: Line) -> Line:
        """For a line of the script that need not be among the requests."""
        return self._lexicon.apply(self.corrected.line(line, self.corrected.origin.settings))

    def warnings(self) -> list[str]:
        unfollowed = direction_warnings((r.line, r.settings.model) for r in self.requests)
        return [*self._lexicon.warnings(), *unfollowed]

    def notes(self) -> list[str]:
        """For requests that come from the script: what is corrected, and what still needs it."""
        origin, notes = self.corrected.origin, self.corrected.notes()
        unknown = sum(request.line.speaker == DIALOGUE for request in self.requests)
        if unknown and origin.has_found_speakers and origin.cast:
            quotations = count(unknown, "quotation")
            notes.append(f"No speaker is known for {quotations}; `unsure` in --dry-run shows which")
        return notes


def _speaker_warnings(line: Line, corrections: list[Correction], origin: Origin) -> list[str]:
    speaker = next(each.value or "" for each in corrections if each.field == "speaker")
    if speaker.casefold() in (*origin.cast, NARRATOR):
        return []
    return [f"Line {line.id} was given to {speaker}, who is not in the cast"]
