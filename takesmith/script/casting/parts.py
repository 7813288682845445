"""A cast by each of its speakers' names, and giving a line to another of them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from takesmith.engine.directions import added
from takesmith.engine.directions.parser import SEPARATOR
from takesmith.engine.line import Line
from takesmith.script.cast import SPEAKER_HEADINGS, Role
from takesmith.script.source import Source, tidy
from takesmith.script.table import Columns, read_table

DIALOGUE = "dialogue"  # has the quotations of anyone who is not known, or not cast
NARRATOR = "narrator"

_COLUMNS = Columns(
    {"speaker": (*SPEAKER_HEADINGS, "name"), "others": ("other names", "aliases", "alias")}
)


class Part(BaseModel):
    speaker: str  # as the cast spells it
    role: Role = Role()


Parts = dict[str, Part]  # by each name, in folded case


def read_other_names(path: Path) -> dict[str, list[str]]:
    """Every speaker of a cast file, with the other names that it gives them."""
    source = Source(path)
    rows = [row for row in read_table(source, _COLUMNS) if "speaker" in row.fields]
    names: dict[str, list[str]] = {fields["speaker"]: [] for _, fields in rows}
    owners = {speaker.casefold(): speaker for speaker in names}
    for place, fields in rows:
        speaker = fields["speaker"]
        for name in split_names(fields.get("others", "")):
            # A name that was given a row of its own need not be taken out of its old one.
            if (owner := owners.setdefault(name.casefold(), speaker)) == speaker:
                names[speaker].append(name)
            elif owner.casefold() != name.casefold():
                source.report.error(place, f"{name!r} is already another name for {owner!r}")
    source.report.raise_errors()
    return names


def split_names(cell: str) -> list[str]:
    return [name for piece in re.split("[;,|]", cell) if (name := piece.strip())]


def cast_parts(roles: Mapping[str, Role], names: Mapping[str, Sequence[str]]) -> Parts:
    parts = {name.casefold(): Part(speaker=name, role=role) for name, role in roles.items()}
    for speaker, others in names.items():
        if part := parts.get(speaker.casefold()):
            part = Part(speaker=speaker, role=part.role)
            parts |= {name.casefold(): part for name in (speaker, *others)}
    return parts


def given_parts(roles: Mapping[str, Role]) -> Parts:
    """Those of a cast that came from no file."""
    return cast_parts({tidy(speaker): role for speaker, role in roles.items()}, {})


def in_book(parts: Parts) -> Parts:
    """The cast as prose has it, where a speaker with no voice has the narrator's."""
    narrator = part_of(parts, NARRATOR).role
    return {
        name: Part(speaker=part.speaker, role=_narrated(part, narrator))
        for name, part in parts.items()
    }


def _narrated(part: Part, narrator: Role) -> Role:
    """A voice comes with its model and options. Only `I` is directed as the narration is."""
    role = part.role
    if role.voice or role.model not in (None, narrator.model):
        return role
    if part.speaker.casefold() == "i" and role == Role():
        return narrator
    options = (narrator.options or {}) | (role.options or {})
    own = {"direction": role.direction, "language": role.language or narrator.language}
    return narrator.model_copy(update=own | {"options": options or None})


def with_extras(parts: Parts, speakers: Iterable[str]) -> Parts:
    """The cast, with a part for each of these speakers that it lacks."""
    return {speaker.casefold(): part_of(parts, speaker) for speaker in speakers} | parts


def part_of(parts: Parts, speaker: str) -> Part:
    """One who is not cast has the dialogue voice, or else the narrator's."""
    names = (NARRATOR,) if speaker.casefold() in ("i", NARRATOR) else (DIALOGUE, NARRATOR)
    role = next((parts[name].role for name in names if name in parts), Role())
    return parts.get(speaker.casefold()) or Part(speaker=speaker, role=role)


def role_of(speaker: str | None, parts: Parts) -> Role:
    """What the cast gave a line of this speaker's."""
    part = parts.get((speaker or "").casefold())
    return part.role if part else Role()


def recast(line: Line, speaker: str | None, parts: Parts) -> Line:
    """The line as it would have been read with this speaker, and with no voice of its own."""
    old, new = role_of(line.speaker, parts), part_of(parts, speaker or NARRATOR)
    fields: dict[str, Any] = line.model_dump(exclude={*Role.model_fields, "voice_text"})
    fields |= new.role.model_dump(exclude_none=True) | {"speaker": new.speaker}
    fields["direction"] = added(new.role.direction, own_direction(line.direction, [old]))
    if line.language != old.language:
        fields["language"] = line.language or new.role.language
    return Line.model_validate(fields)


def own_direction(direction: str | None, roles: Iterable[Role]) -> str | None:
    """A line's direction without the base that one of these roles gave it."""
    whole = (direction or "") + SEPARATOR
    bases = (role.direction + SEPARATOR for role in roles if role.direction)
    base = max(filter(whole.startswith, bases), key=len, default="")
    return whole.removeprefix(base).removesuffix(SEPARATOR) or None
