"""What a job needs to have its lines corrected, and which corrections those lines have."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

import sqlalchemy as sa
from pydantic import BaseModel

from takesmith.choices.corrections import CorrectedField, Correction, Marks, Worded, latest, locate
from takesmith.db.database import Database
from takesmith.db.orders import Request
from takesmith.db.scripts import read_decisions, script_of
from takesmith.db.tables import corrections, lines, origins
from takesmith.engine.line import Line
from takesmith.engine.settings import Settings
from takesmith.engine.text.alphabets import primary_language
from takesmith.engine.text.markup import take_directions
from takesmith.script.casting.parts import NARRATOR, Parts, own_direction, part_of, role_of
from takesmith.script.source import tidy

if TYPE_CHECKING:
    from takesmith.script import Script


class Written(Worded, Protocol):
    """As much of a line as tells whether a correction holds for it."""

    @property
    def speaker(self) -> str | None: ...
    @property
    def direction(self) -> str | None: ...
    @property
    def language(self) -> str | None: ...


class Origin(BaseModel):
    """What a job was submitted with, and its lines no longer show."""

    cast: Parts = {}
    settings: Settings = Settings()  # those of a line that has none from its script or its cast
    lexicon: dict[str, str] = {}
    variables: dict[str, str] = {}
    templates: dict[str, str] = {}  # by the line's id: a text before its placeholders were filled
    # If its speakers were found in its prose: the ids of the lines whose speakers it states.
    tagged: list[str] | None = None
    has_found_speakers: bool = False  # see `Script`
    uncorrected: dict[str, Request] = {}  # each corrected line as its script has it, by its id
    applied: dict[str, dict[CorrectedField, str]] = {}  # and the values that it was given

    @classmethod
    def of(cls, script: "Script", settings: Settings) -> "Origin":
        copied = ("cast", "lexicon", "variables", "templates", "tagged", "has_found_speakers")
        return cls(settings=settings, **{name: getattr(script, name) for name in copied})

    def written(self, line: Written, field: CorrectedField) -> str | None:
        """What the script has in this field. The cast's part of a direction does not count."""
        if field == "direction":
            return own_direction(line.direction, [role_of(line.speaker, self.cast)])
        return getattr(line, field)

    def is_guess(self, line: Written) -> bool:
        """Whether the line's speaker was found, and is not stated."""
        return self.tagged is not None and line.id not in self.tagged


class Standing:
    """How corrections stand with a version of their script, which is given uncorrected.

    One holds for as long as the script says what it replaced. An edit there wins over it.
    """

    def __init__(
        self,
        corrections: Iterable[Correction],
        lines: Sequence[Written],
        origin: Origin,
        marks: Marks | None = None,
    ) -> None:
        self._origin = origin
        # One file may hold several languages, of which each job has one.
        stated = {primary_language(each) for each in {line.language for line in lines} if each}
        self._corrections = [
            each
            for each in corrections
            if not (stated and each.language) or primary_language(each.language) in stated
        ]
        located = locate(self._corrections, marks or Marks(lines))
        self.found = {lines[index].id: each for index, each in located.items()}  # by the line's id
        self.in_force: dict[str, list[Correction]] = {}
        self.carried: list[Correction] = []  # those that the script has newly taken up
        self._kept = {correction.key for each in located.values() for correction in each}
        for index, each in located.items():
            for correction in latest(each):
                self._weigh(correction, lines[index])

    def _weigh(self, correction: Correction, line: Written) -> None:
        field, value = correction.field, correction.value
        has_old, has_new = self._compare(correction, line)
        if correction.carried:  # only a job from before then still needs it, when it is revised
            holds = self._origin.applied.get(line.id, {}).get(field) == value
        elif field == "speaker" and self._origin.is_guess(line):
            holds = not has_new  # a guess may change with any edit, so it never has the last word
        elif has_new:
            holds = False
            self.carried.append(correction)
        elif not (holds := has_old):
            self._kept.remove(correction.key)
        if holds:
            self.in_force.setdefault(line.id, []).append(correction)

    def _compare(self, correction: Correction, line: Written) -> tuple[bool, bool]:
        """Whether the line has what the correction replaced, and whether it has the new value."""
        now = self._origin.written(line, correction.field)
        old, new = correction.replaces, correction.value or None
        if correction.field == "speaker":
            now, old, new = map(self._person, (now, old, new))
        elif correction.field == "text":
            # Its marks have found it, so it has one of the two. They may differ only in a cue.
            words, cues = take_directions(new or "")
            has_cues = tidy(words) == now and all(cue in (line.direction or "") for cue in cues)
            return now == old, now != old or has_cues
        return now == old, now == new

    def _person(self, speaker: str | None) -> str:
        return part_of(self._origin.cast, speaker or NARRATOR).speaker.casefold()

    def values(self, name: str) -> dict[CorrectedField, str]:
        return {each.field: each.value or "" for each in self.in_force.get(name, [])}

    def has_lost(self, correction: Correction) -> bool:
        """Whether its line is gone, or has been edited in another way."""
        return correction.key not in self._kept

    @property
    def lapsed(self) -> dict[str, bool]:
        """Whether each correction that matters is lost, by its key."""
        active = (c for c in self._corrections if c.value is not None and not c.carried)
        return {each.key: self.has_lost(each) for each in active}


def save_origin(db: Database, connection: sa.Connection, job_id: int, origin: Origin) -> None:
    values = {"body": origin.model_dump(mode="json", exclude_defaults=True)}
    insert = db.insert(origins).values(job_id=job_id, **values)
    connection.execute(insert.on_conflict_do_update(index_elements=["job_id"], set_=values))


def read_origin(connection: sa.Connection, job_id: int) -> Origin:
    body = connection.scalar(sa.select(origins.c.body).filter_by(job_id=job_id))
    return Origin.model_validate(body or {})


def job_standing(connection: sa.Connection, job_id: int) -> Standing:
    """How the script's corrections stand with the job.

    Some corrections may be newer than the job. If the script has none, no line is read.
    """
    if not (decided := read_decisions(connection, script_of(job_id)).corrections):
        return Standing([], [], Origin())
    shown = lines.c["text", "chapter", "speaker", "direction"]
    query = sa.select(lines.c.name.label("id"), *shown).filter_by(job_id=job_id)
    rows = connection.execute(query.order_by(lines.c.id)).mappings()
    origin = read_origin(connection, job_id)
    before = origin.uncorrected
    written = [before[row["id"]].line if row["id"] in before else Line(**row) for row in rows]
    return Standing(decided.values(), written, origin)


def newly_lapsed(
    connection: sa.Connection, script_id: int | None, lapsed: Mapping[str, bool]
) -> list[str]:
    """The ids of the lines with a correction that is lost, and has not been marked as such."""
    query = sa.select(*corrections.c["key", "line_name"]).filter_by(
        script_id=script_id, lapsed=False
    )
    return [row.line_name for row in connection.execute(query) if lapsed.get(row.key)]


def mark_lapsed(connection: sa.Connection, script_id: int, lapsed: Mapping[str, bool]) -> None:
    query = sa.select(*corrections.c["key", "lapsed"]).filter_by(script_id=script_id)
    for row in connection.execute(query).all():
        if row.lapsed != lapsed.get(row.key, row.lapsed):
            change = corrections.update().filter_by(script_id=script_id, key=row.key)
            connection.execute(change.values(lapsed=not row.lapsed))
