"""How a script is to be read. The CLI, Python and the page's form all take these options."""

from collections.abc import Mapping
from numbers import Number
from typing import Annotated, Generic, NamedTuple, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from takesmith.script.cast import Role
from takesmith.script.formats import FORMAT_NAMES
from takesmith.script.lexicon import as_text

File = TypeVar("File")  # a path, or a file that was uploaded
# A number is written out first, since making a float of a Decimal or a float32 changes its digits.
Value = Annotated[
    str | bool | int | float, BeforeValidator(lambda v: as_text(v) if isinstance(v, Number) else v)
]


class ReadingOptions(BaseModel, Generic[File]):
    """The page makes a field of each, from its title, description and example."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    cast: File | None = Field(None, title="Cast sheet", description="A table of speakers' voices.")
    lexicon: File | None = Field(None, description="A table of words, and how to say them.")
    variable_tables: list[File] = Field(
        [], title="Placeholder tables", description="Tables of names and values."
    )
    variables: Mapping[str, Value] = Field(
        {},
        title="Placeholders",
        description="A value for each, which wins over a table's.",
        examples=[{"player_name": "Mara"}],
    )
    columns: Mapping[str, str] = Field(
        {}, description="The heading that holds each field.", examples=[{"text": "English(en)"}]
    )
    chapters: list[str] = Field(
        [], description="Only these, by number or by words of a title.", examples=[["1-3"]]
    )
    keep: list[str] = Field(
        [], title="Also read", description="What would be left out.", examples=[["footnotes"]]
    )
    language: str | None = Field(None, description="The one to read.", examples=["pt-BR"])
    dialogue_voice: str | None = Field(
        None, title="Dialogue voice", description="For speech in quotation marks."
    )
    script_format: str | None = Field(
        None,
        title="Format",
        description="Where the file's name does not tell.",
        json_schema_extra={"enum": [*FORMAT_NAMES, None]},
    )
    encoding: str | None = Field(None, description="If it is not UTF-8.", examples=["cp1251"])
    each_cue: bool = Field(
        False, title="A line for each subtitle", description="Even in mid-sentence."
    )


class Additions(NamedTuple):
    """What someone chose or typed beside a script's files. It wins over all of them."""

    roles: Mapping[str, Role] = {}
    pronunciations: Mapping[str, str] = {}
