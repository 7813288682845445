"""A model's own settings, which users give as `--option name=value`."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from takesmith.errors import InputError

# The type of an option that names a file. A worker does not run in the submitter's folder.
LocalPath = Annotated[
    str, Field(min_length=1), AfterValidator(lambda path: str(Path(path).expanduser().absolute()))
]


class Options(BaseModel):
    """The base of each model's options."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def parse_pairs(texts: Iterable[str]) -> dict[str, Any]:
    """A value is read as JSON if it is JSON, so that numbers and booleans need no quotes."""
    values = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not (name and equals):
            raise InputError(f"Expected NAME=VALUE, not {text!r}")
        try:
            values[name] = json.loads(value)
        except ValueError:
            values[name] = value
    return values
