"""Correcting the text, speaker or direction of some lines, which makes a new version."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import count

from takesmith.actions.corrected import Corrected
from takesmith.actions.drafts import Draft
from takesmith.actions.versions import NewVersion, Revision
from takesmith.choices.corrections import (
    FIELDS,
    CorrectedField,
    Correction,
    Decisions,
    Marks,
)
from takesmith.choices.takes import time_after
from takesmith.db.corrections import read_origin
from takesmith.db.database import Database
from takesmith.db.jobs import ConflictError, NotFoundError
from takesmith.db.orders import Request, missing_lines_error
from takesmith.errors import InputError, checking
from takesmith.script.casting.parts import NARRATOR, own_direction, part_of, role_of
from takesmith.script.source import tidy

Values = Mapping[CorrectedField, str | None]


def correct(db: Database, job_id: int, names: Sequence[str], values: Values) -> NewVersion:
    """Keep the corrections for the script, and submit again each current job that they change.

    A value of None withdraws that field's correction, and the lines get back their takes and
    choices. With no values at all, every correction of the lines is withdrawn.
    """
    revision = Revision(db, job_id)
    drafts = [Draft(db, job) for job in revision.jobs]
    own = next((d for d in drafts if d.old.id == job_id), None) or Draft(db, revision.job)
    values = {field: value and tidy(value) for field, value in values.items()}
    if (speaker := values.get("speaker")) is not None:
        values["speaker"] = _cast_name(drafts[-1] if own.old.newer_id else own, speaker)
    corrector = _Corrector(own, revision.decided)
    made = corrector.corrections(list(dict.fromkeys(names)), values)
    standings = [draft.standing(made.values()) for draft in drafts]
    if own.old.newer_id and any(all(s.has_lost(c) for s in standings) for c in made.values()):
        raise ConflictError(
            f"Job {job_id} is an older version, and a line that you name has changed since. "
            "Go on with the current job."
        )
    changed = [draft for draft, standing in zip(drafts, standings, strict=True) if standing.found]
    version = revision.publish(changed, Decisions({}, made))
    return replace(version, warnings=[*corrector.warnings, *version.warnings])


class _Corrector:
    """Turns what a user typed for a job's lines into corrections."""

    def __init__(self, draft: Draft, decided: Decisions) -> None:
        self.draft, self.lines, self.origin = draft, draft.lines, draft.origin
        self.positions = {line.id: index for index, line in enumerate(self.lines)}
        self.standing = draft.standing(decided.corrections.values())
        self.corrected = Corrected(decided, self.standing, self.origin)
        self.warnings: list[str] = []

    def corrections(self, names: Sequence[str], values: Values) -> dict[str, Correction]:
        if missing := [name for name in names if name not in self.positions]:
            raise missing_lines_error(self.draft.old.id, missing, self.positions)
        if values.get("text") and len({self.lines[self.positions[n]].text for n in names}) > 1:
            raise InputError("These lines have different texts, so correct them one at a time")
        self.draft.reopen(names)
        with checking():
            made = [each for name in names for each in self._of_line(name, values)]
        return {each.key: each for each in made}

    def _of_line(self, name: str, values: Values) -> Iterator[Correction]:
        index, in_force = self.positions[name], self.standing.values(name)
        if not (values := values or dict.fromkeys(in_force)):
            raise NotFoundError(f"Line {name} has not been corrected")
        earlier = self.standing.found.get(name, [])
        first = time_after(earlier[-1].decided_at if earlier else 0)
        times = (round(time, 3) for time in count(first, 0.002))  # see `as_carried`
        marks = self.draft.marks.of(index)
        # The text is last, so that a cue in it adds to the direction that comes with it.
        for field in (field for field in reversed(FIELDS) if field in values):
            if values[field] is None and field not in in_force:
                raise NotFoundError(f"The {field} of line {name} has not been corrected")
            value, new_marks = self._value(index, field, values)
            # Those from when the line had other neighbours have other keys, and so would stay.
            for old in earlier:
                if old.field == field and old.marks != marks and not old.carried:
                    yield old.model_copy(update={"value": None, "decided_at": next(times)})
            if value is not None or field in in_force:
                yield Correction(
                    field=field,
                    value=value,
                    replaces=self.origin.written(self.lines[index], field),
                    line_name=name,
                    language=self.lines[index].language,
                    marks=marks,
                    new_marks=new_marks,
                    decided_at=next(times),
                )

    def _value(
        self, index: int, field: CorrectedField, values: Values
    ) -> tuple[str | None, list[str]]:
        """The value to keep, or None if the script has it; and for a text, the line's new marks."""
        request, value = self.draft.requests[self.lines[index].id], values[field]
        line = request.line
        if value is None or field == "speaker":
            return value, []
        if field == "direction":
            return self._direction(request, value, values.get("speaker")), []
        new = self.corrected.with_value(line, field, value, request.settings, self.warnings.append)
        if (new.text, new.direction) == (line.text, line.direction):
            return None, []
        edited = [*self.lines[:index], new, *self.lines[index + 1 :]]
        return value, Marks(edited).of(index)

    def _direction(self, request: Request, value: str, speaker: str | None) -> str | None:
        """A direction that is copied from a take begins with the cast's, which is not kept."""
        line, cast = request.line, self.origin.cast
        now = self.corrected.line(line, request.settings)
        own = own_direction(value, (role_of(s, cast) for s in (line.speaker, now.speaker, speaker)))
        # A cue in a corrected text is taken out only by a correction of the direction.
        is_plain = "text" not in self.standing.values(line.id)
        return None if is_plain and own == self.origin.written(line, "direction") else own or ""


def speakers(db: Database, job_id: int) -> list[str]:
    """Those whom a line can be given to."""
    with db.read() as connection:
        cast = read_origin(connection, job_id).cast
    names = [*cast, NARRATOR] if cast else []
    return list(dict.fromkeys(part_of(cast, name).speaker for name in names))


def _cast_name(draft: Draft, speaker: str) -> str:
    cast = draft.origin.cast
    if not cast:
        raise InputError(f"Job {draft.old.id} has no cast. Submit its script again, with one.")
    if speaker.casefold() not in (*cast, NARRATOR):
        close = get_close_matches(speaker.casefold(), cast, n=1)
        advice = (
            f"Did you mean {cast[close[0]].speaker}?" if close else "Add them, and submit again."
        )
        raise InputError(f"{speaker[:40]!r} is not in the cast of job {draft.old.id}. {advice}")
    return part_of(cast, speaker).speaker
