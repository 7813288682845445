"""What a client may submit. Unlike the CLI's user, it can name no file on the server."""

from collections.abc import Collection, Sequence
from itertools import product
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, field_validator

from takesmith.actions.submit import Submission
from takesmith.db.corrections import Origin
from takesmith.db.orders import Request
from takesmith.db.tokens import Token
from takesmith.engine import catalog
from takesmith.engine.line import Line
from takesmith.engine.models.spec import ModelSpec
from takesmith.engine.settings import Settings
from takesmith.engine.variants import MAX_TAKES
from takesmith.errors import InputError, checking
from takesmith.script import Role, prepare
from takesmith.script.casting.parts import given_parts, recast
from takesmith.script.clips import is_voice_name

URGENT = 10
MAX_LINES = 100_000
MAX_ENTRIES = 100_000  # of a cast or a lexicon

LineId = Annotated[str, Field(min_length=1, max_length=200)]


def example(body: dict[str, Any]) -> ConfigDict:
    """The configuration of a request's body, with the example that /docs fills in."""
    return ConfigDict(extra="forbid", json_schema_extra={"examples": [body]})


class NewLine(Line):
    id: LineId | None = Field(None, description="Default: 0001...")  # type: ignore[assignment]


class NewJob(BaseModel):
    model_config = example({"lines": [{"text": "The bridge is out.", "direction": "slow"}]})

    lines: list[NewLine] = Field(min_length=1, max_length=MAX_LINES, fail_fast=True)
    settings: Settings = Settings()
    cast: dict[str, Role] = Field({}, max_length=MAX_ENTRIES, description="Roles by speaker.")
    lexicon: dict[str, str] = Field(
        {}, max_length=MAX_ENTRIES, description="Pronunciations by word."
    )
    variables: dict[str, str | bool | int | FiniteFloat] = Field(
        {}, max_length=MAX_ENTRIES, description="Placeholders' values."
    )
    name: str = Field("", max_length=200)
    priority: int = Field(0, description="From -100 to 100. Higher goes first.")
    takes: int = Field(1, ge=1, le=MAX_TAKES, description="Different takes of each line.")
    live: bool = Field(True, description="Let streams start before a take ends.")
    reuse: bool = Field(True, description="Use this token's takes of the same lines.")
    temporary: bool = Field(
        False, description="Keep it out of the list, and delete it after a day."
    )

    @field_validator("lines", mode="before")
    @classmethod
    def _count_first(cls, lines: object) -> object:
        """`max_length` alone would refuse them only after checking that many."""
        if isinstance(lines, list) and len(lines) > MAX_LINES:
            raise ValueError(f"a job has at most {MAX_LINES:,} lines; split it")
        return lines


def to_submission(job: NewJob, token: Token, key: str | None) -> tuple[Submission, list[str]]:
    """The submission, and warnings about what was skipped."""
    refuse_job_paths(job)
    catalog.check_settings(job.settings)
    script = prepare(
        job.lines,
        cast=job.cast,
        lexicon=job.lexicon,
        variables=job.variables,
        settings=job.settings,
    )
    requests = [Request(line, job.settings) for line in script.lines]
    how = job.model_dump(include={"name", "takes", "live", "reuse", "temporary"})
    how["priority"] = capped(job.priority, token)
    if how["priority"] < job.priority and "priority" in job.model_fields_set:
        raise InputError(f"This token's highest priority is {token.max_priority}")
    how["origin"] = Origin.of(script, job.settings)
    warnings = [*script.warnings, *script.omissions.messages()]
    return Submission(requests, owner=token.id, idempotency_key=key, **how), warnings


def capped(priority: int, token: Token) -> int:
    return priority if token.max_priority is None else min(priority, token.max_priority)


def urgent(token: Token) -> int:
    """The priority of a line that someone is waiting to hear, which goes before ordinary jobs."""
    return capped(URGENT, token)


def refuse_voice_path(voice: str | None) -> None:
    if not is_voice_name(voice):
        raise InputError("A voice is a name or an uploaded clip; the API takes no paths")


def refuse_job_paths(job: NewJob) -> None:
    # A correction can give a line to anyone in the cast, so each of them is checked.
    cast = given_parts(job.cast)
    with checking():
        parts = [*job.lines, *(recast(Line(id="any", text="any"), name, cast) for name in cast)]
    refuse_cast_paths(job.settings, parts)


def refuse_cast_paths(settings: Settings, parts: Collection[Line | Role]) -> None:
    """A line may take its model from one place and its options from another, so try every pair."""
    refuse_paths(settings)
    for voice in {part.voice for part in parts}:
        refuse_voice_path(voice)
    models = {part.model or settings.model for part in parts}
    distinct = {repr(part.options): part.options or {} for part in parts}.values()
    for model, options in product(models, distinct):
        refuse_paths(Settings(model=model, options=options))


def refuse_paths(settings: Settings) -> None:
    """Decided before anything looks at the disk, so the answer tells nothing of what is there."""
    refuse_voice_path(settings.voice)
    if settings.sentences:  # they hold voices too
        raise InputError("There is no setting `sentences`")
    if settings.model_dir is not None or names_files(settings):
        raise InputError("These settings name a file or folder; the API takes no paths")
    offered_model(settings.model).check_untrusted(settings)


def offered_model(name: str, other_names: Sequence[str] = ()) -> ModelSpec:
    """The refusal of an unknown name lists only the models that the API can use."""
    if name not in catalog.MODELS:
        own = (spec.name for spec in catalog.MODELS.working() if not spec.needs_paths)
        raise InputError(
            f"there is no model {name!r}; choose from {', '.join([*other_names, *own])}"
        )
    return catalog.MODELS[name]


def names_files(settings: Settings) -> bool:
    spec = catalog.MODELS.get(settings.model)
    return spec is not None and bool(
        spec.needs_paths
        or spec.files(settings)
        or any(settings.options.get(name) for name in spec.path_options)
    )
