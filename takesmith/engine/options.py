"""A model's own settings, which users give as `--option name=value`."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

# The type of an option that names a file. A worker does not run in the submitter's folder.
LocalPath = Annotated[
    str, Field(min_length=1), AfterValidator(lambda path: str(Path(path).expanduser().absolute()))
]


class Options(BaseModel):
    """The base of each model's options."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
