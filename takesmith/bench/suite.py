"""A benchmark's definition, and the orders that it asks for."""

import math
import secrets
from collections.abc import Iterator
from itertools import product
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from takesmith.bench.judges import JUDGES
from takesmith.bench.metrics import THRESHOLDS
from takesmith.bench.naming import Fields, matching, overlaid, setting_name
from takesmith.db.orders import Request
from takesmith.engine.catalog import clones, path_options
from takesmith.engine.line import Line
from takesmith.engine.settings import Settings
from takesmith.errors import explain
from takesmith.script.clips import without_clip

MAX_SETTINGS = 1000
MAX_ORDERS = 200_000
DEFAULT_JUDGES = ["whisper-small"]
PATHS = ("voice", "model_dir")

Seeds = Annotated[list[Annotated[int, Field(ge=0, lt=2**31)]], Field(min_length=1)]
Name = Annotated[str, Field(pattern=r"^[^\x00-\x1f]{1,200}$")]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Phase(Part):
    name: Name
    cases: list[str] = []  # default: all
    seeds: Seeds | None = None  # default: the suite's
    settings: list[Fields] = []
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}

    def named_settings(self) -> dict[str, Fields]:
        """The listed settings, then the grid's. Those that would render alike count once."""
        if len(self.settings) + math.prod(map(len, self.grid.values())) > MAX_SETTINGS:
            raise ValueError(f"phase {self.name} has more than {MAX_SETTINGS} settings")
        crossed = [dict(zip(self.grid, row, strict=True)) for row in product(*self.grid.values())]
        named: dict[str, Fields] = {}
        for fields in self.settings if self.settings and not self.grid else self.settings + crossed:
            check_fields(fields, f"phase {self.name}")
            named.setdefault(setting_name(fields), fields)
        return named


class Suite(Part):
    """Whole in itself: a script's lines have become its cases."""

    name: Name
    description: str = ""
    cases: list[Line] = Field(min_length=1)
    optional_clips: bool = False  # as the script's
    seeds: Seeds = [1]
    fresh_seeds: bool = False  # each run draws as many new seeds as are listed
    defaults: Fields = {}
    phases: list[Phase] = Field(min_length=1)
    judges: list[str] = DEFAULT_JUDGES
    reference: str | None = None
    thresholds: dict[str, Annotated[float, Field(ge=0)]] = {}
    files: dict[str, str] = {}  # each voice or model folder as written: its full path or its clip

    @model_validator(mode="after")
    def check(self) -> Self:
        check_fields(self.defaults, "defaults")
        check_known("judge", self.judges, list(JUDGES))
        check_known("threshold", list(self.thresholds), list(THRESHOLDS))
        if len({phase.name for phase in self.phases}) < len(self.phases):
            raise ValueError("two phases have the same name")
        names = [name for phase in self.phases for name in phase.named_settings()]
        if self.reference and not matching(self.reference, names):
            raise ValueError(f"the reference {self.reference} is none of the settings")
        for phase in self.phases:
            check_known("case", phase.cases, [line.case or line.id for line in self.cases])
        if sum(map(self._size, self.phases)) > MAX_ORDERS:
            raise ValueError(f"it asks for more than {MAX_ORDERS} takes")
        return self

    def requests(self) -> Iterator[Request]:
        """Every setting of a case and seed in a row, so that a machine's drift hits all alike."""
        drawn = {seed: secrets.randbits(31) for p in self.phases for seed in self.seeds_of(p)}
        for phase in self.phases:
            named = list(phase.named_settings().items())
            for turn, (line, seed) in enumerate(product(self._lines(phase), self.seeds_of(phase))):
                seed = drawn[seed] if self.fresh_seeds else seed
                first = turn % len(named)  # no setting always follows a change of line
                for name, fields in named[first:] + named[:first]:
                    yield self._request(line, phase, name, fields, seed)

    def requests_for(self, phase: Phase, setting: str, seeds: list[int]) -> Iterator[Request]:
        """Further takes of one setting."""
        fields = phase.named_settings()[setting]
        for line, seed in product(self._lines(phase), seeds):
            yield self._request(line, phase, setting, fields, seed)

    def _request(self, line: Line, phase: Phase, name: str, fields: Fields, seed: int) -> Request:
        settings = Settings(**self._located(overlaid(self.defaults, fields)), seed=seed)
        if self.optional_clips and not clones(settings):
            line = without_clip(line)
        line = line.model_copy(update=self._located({"voice": line.voice}))
        return Request(line, settings, phase.name, name)

    def _lines(self, phase: Phase) -> list[Line]:
        return [
            line.model_copy(update={"case": case})
            for line in self.cases
            if (case := line.case or line.id) in phase.cases or not phase.cases
        ]

    def _located(self, fields: Fields) -> Fields:
        if paths := _path_options(fields):
            found = {name: self.files.get(path, path) for name, path in paths.items()}
            fields = fields | {"options": fields["options"] | found}
        return fields | {k: self.files[fields[k]] for k in PATHS if fields.get(k) in self.files}

    def paths(self) -> set[str]:
        """Every value that may name a file or a folder."""
        needs_clips = not self.optional_clips or any(map(clones, self.full_settings()))
        cases = self.cases if needs_clips else map(without_clip, self.cases)
        given = [self.defaults, *self._settings(), *map(dict, cases)]
        options = {path for fields in given for path in _path_options(fields).values()}
        return options | {fields[key] for fields in given for key in PATHS if fields.get(key)}

    def models(self) -> list[str]:
        return sorted({settings.model for settings in self.full_settings()})

    def full_settings(self) -> list[Settings]:
        return [Settings(**overlaid(self.defaults, fields)) for fields in self._settings()]

    def _settings(self) -> list[Fields]:
        return [fields for phase in self.phases for fields in phase.named_settings().values()]

    def seeds_of(self, phase: Phase) -> list[int]:
        return list(dict.fromkeys(phase.seeds or self.seeds))

    def _size(self, phase: Phase) -> int:
        return len(self._lines(phase)) * len(self.seeds_of(phase)) * len(phase.named_settings())


def check_fields(fields: Fields, where: str) -> None:
    if "seed" in fields:
        raise ValueError(f"{where}: list seeds under `seeds`, so that takes can be paired")
    try:
        Settings(**fields)
    except ValidationError as error:
        raise ValueError(f"{where}: {explain(error)}") from error


def check_known(kind: str, given: list[str], known: list[str]) -> None:
    if unknown := sorted(set(given) - set(known)):
        choices = ", ".join(list(dict.fromkeys(known))[:20])
        raise ValueError(f"there is no {kind} {unknown[0]}; choose from {choices}")


def _path_options(fields: Fields) -> dict[str, str]:
    return path_options(fields.get("options"))
