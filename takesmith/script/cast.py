"""A cast gives each speaker a voice and its model, a language and a base direction."""

import json
import re
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, JsonValue

from takesmith.engine.catalog import path_options
from takesmith.engine.options import parse_pairs
from takesmith.errors import InputError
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
        "model": ("model",),
        "options": ("options", "option"),
    },
    unused=("other names", "aliases", "alias", "sex", "lines", "share"),  # see `casting`
)
_NEXT_OPTION = re.compile(r"[\s,;]+(?=\w+=)")


class Role(BaseModel):
    """What a speaker's lines get unless they say otherwise. A line's direction adds to this."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    voice: str | None = None
    direction: str | None = None
    language: str | None = None
    model: str | None = None
    options: dict[str, JsonValue] | None = None


def read_cast(source: Source | Path) -> dict[str, Role]:
    source = Source(source) if isinstance(source, Path) else source
    cast: dict[str, Role] = {}
    for place, fields in read_table(source, _COLUMNS):
        if not fields:
            continue
        speaker = fields.pop("speaker", "")
        with source.report.at(place):
            if not speaker:
                raise InputError("no speaker")
            if cast.setdefault(speaker.casefold(), role := _role(fields, source)) != role:
                raise InputError(f"{speaker!r} is already cast differently")
    source.report.raise_errors()
    if not cast:
        raise source.refusal("casts nobody")
    return cast


def _role(fields: dict[str, Any], source: Source) -> Role:
    if "voice" in fields:
        fields["voice"] = source.locate(fields["voice"])
    if "model" in fields:
        fields["model"] = fields["model"].lower()  # a spreadsheet gives it a capital
    if "options" in fields:
        fields["options"] = options = _options(fields["options"])
        for name, path in path_options(options).items():
            if path and not path.startswith("~"):  # the model expands that
                options[name] = str(source.path.absolute().parent / path)
    return Role(**fields)


def _options(cell: str) -> Any:
    """The cell holds pairs, as in `speaker=p239 noise=0.8`, or a JSON object."""
    if not cell.startswith("{"):
        return parse_pairs(_NEXT_OPTION.split(re.sub(" ?= ?", "=", cell).strip(",; ")))
    try:
        return json.loads(cell)
    except ValueError as error:
        raise InputError(f"options: not valid JSON: {error}") from error
