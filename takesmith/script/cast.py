"""A cast gives each speaker a voice, a language and a base direction."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict

from takesmith.script.source import Source
from takesmith.script.table import Columns, read_table

SPEAKER_HEADINGS = ("speaker", "character", "role", "speaker name", "character name")
DIRECTION_HEADINGS = ("direction", "directions", "default direction", "delivery", "emotion")
_COLUMNS = Columns(
    {
        "speaker": (*SPEAKER_HEADINGS, "name"),
        "voice": ("voice",),
        "direction": DIRECTION_HEADINGS,
        "language": ("language", "lang"),
    },
    unused=("other names", "aliases", "alias", "sex", "lines", "share"),  # see `casting`
)


class Role(BaseModel):
    """What a speaker's lines get unless they say otherwise. A line's direction adds to this."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    voice: str | None = None
    direction: str | None = None
    language: str | None = None


def read_cast(source: Source | Path) -> dict[str, Role]:
    source = Source(source) if isinstance(source, Path) else source
    cast: dict[str, Role] = {}
    for place, fields in read_table(source, _COLUMNS):
        if not fields:
            continue
        speaker = fields.pop("speaker", "")
        if "voice" in fields:
            fields["voice"] = source.locate(fields["voice"])
        if not speaker:
            source.report.error(place, "no speaker")
        elif cast.setdefault(speaker.casefold(), role := Role(**fields)) != role:
            source.report.error(place, f"{speaker!r} is already cast differently")
    source.report.raise_errors()
    if not cast:
        raise source.refusal("casts nobody")
    return cast
