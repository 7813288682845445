"""Voices that a form overrules: those that it gives anew, and those that name files."""

from collections.abc import Iterable, Iterator, Mapping

from takesmith.script.cast import Role
from takesmith.script.casting.parts import Part, Parts
from takesmith.script.clips import is_voice_name
from takesmith.script.report import Report
from takesmith.script.source import Row, tidy

NO_FILES = "voices that name files were left out; upload them as clips, and cast them"


def with_roles(parts: Parts, roles: Mapping[str, Role]) -> Parts:
    """The cast, changed by what these roles state. A voice comes with its model and options."""
    parts = dict(parts)
    for speaker, role in roles.items():
        part = parts.get(name := tidy(speaker).casefold()) or Part(speaker=tidy(speaker))
        stated = role.model_dump(exclude_none=True)
        if role.voice:
            stated = {"model": None, "options": None} | stated
        is_respelled = part.speaker.casefold() == name
        parts[name] = Part(
            speaker=tidy(speaker) if is_respelled else part.speaker,
            role=part.role.model_copy(update=stated),
        )
    return parts


def without_own_voices(rows: Iterable[Row], roles: Mapping[str, Role]) -> Iterator[Row]:
    """The rows of a speaker who has a voice in these roles lose their own."""
    voiced = {tidy(speaker).casefold() for speaker, role in roles.items() if role.voice}
    for row in rows:
        is_voiced = (
            "voice" in row.fields and tidy(row.fields.get("speaker", "")).casefold() in voiced
        )
        yield _voiceless(row) if is_voiced else row


def rows_without_files(rows: Iterable[Row], report: Report) -> Iterator[Row]:
    for row in rows:
        if not is_voice_name(tidy(row.fields.get("voice", ""))):
            report.warn(row.place, NO_FILES)
            row = _voiceless(row)
        yield row


def roles_without_files(roles: Mapping[str, Role], source: str, report: Report) -> dict[str, Role]:
    files = {speaker: role for speaker, role in roles.items() if not is_voice_name(role.voice)}
    if files:
        report.note(source, NO_FILES)
    return {
        **roles,
        **{name: role.model_copy(update={"voice": None}) for name, role in files.items()},
    }


def _voiceless(row: Row) -> Row:
    kept = {
        name: value for name, value in row.fields.items() if name not in ("voice", "voice_text")
    }
    return Row(row.place, kept)
