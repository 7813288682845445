"""The Python interface. It uses the same database, takes and choices as the commands do."""

import inspect
import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias, get_args

from takesmith.actions import casting, correcting
from takesmith.actions import render as action
from takesmith.actions.versions import NewVersion
from takesmith.choices.corrections import FIELDS
from takesmith.db import results as table
from takesmith.db.database import Database
from takesmith.db.takes import read_audio
from takesmith.engine.catalog import with_absolute_paths
from takesmith.engine.line import Line
from takesmith.engine.runtime import Runtime
from takesmith.engine.settings import Settings
from takesmith.engine.take import Pcm
from takesmith.environment import Environment
from takesmith.errors import InputError, checking
from takesmith.errors import TakesmithError as TakesmithError  # the package offers it from here
from takesmith.export.finishing import encode
from takesmith.export.options import AudioFormat, ExportOptions
from takesmith.script import Script, prepare, read_cast, read_lexicon, read_script
from takesmith.script.options import ReadingOptions
from takesmith.script.report import Report
from takesmith.script.source import Source
from takesmith.worker.dispatch import wake

log = logging.getLogger(__name__)

AnyPath: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True)
class Result:
    """A take of one line. Its audio stays in the database until it is asked for."""

    job: int
    take: int
    line: str  # the line's id
    text: str
    flags: tuple[str, ...]  # empty if the take passed its checks
    hypothesis: str | None  # what the recogniser heard
    wrong_words: tuple[str, ...]
    wer: float | None
    audio_s: float
    sample_rate: int
    _env: Environment = field(repr=False, compare=False)
    alternates: tuple["Result", ...] = ()  # the line's other takes, as from `takes=K`

    def pcm(self) -> Pcm:
        """The mono 16-bit samples, at `sample_rate`."""
        with closing(Database.open(self._env)) as db:
            return read_audio(db, self.take)[0]

    def save(self, path: AnyPath) -> None:
        """Write an audio file in the format of the path's suffix."""
        formats = {f".{name}": name for name in get_args(AudioFormat)}
        if not (audio := formats.get(Path(path).suffix.lower())):
            raise InputError(f"The name {path} must end in one of {', '.join(formats)}")
        Path(path).write_bytes(encode(self.pcm(), self.sample_rate, audio))


def speak(
    text: str,
    *,
    direction: str | None = None,
    language: str | None = None,
    pronunciations: Mapping[str, str] | None = None,
    variables: Mapping[str, str | float] | None = None,
    **arguments: Any,
) -> Result:
    """Render one line. The models stay loaded for the next call.

    `arguments` are the fields of `Settings`, and device, scorer_device, threads, reuse and takes.
    """
    with checking():
        line = Line(id="line", text=text, direction=direction, language=language)
    script = prepare(
        [line], lexicon=pronunciations, variables=variables, settings=_voice(arguments)
    )
    (result,) = _render(script, None, arguments, None, ExportOptions())
    return result


def render(
    script: AnyPath | Iterable[str | Line],
    out: AnyPath | None = None,
    *,
    export: ExportOptions | None = None,
    reading: Mapping[str, Any] | None = None,
    cast: AnyPath | None = None,
    lexicon: AnyPath | None = None,
    variables: Mapping[str, str | float] | None = None,
    **arguments: Any,
) -> list[Result]:
    """Render a script file or a list of lines, and export it to the folder `out` if one is given.

    `reading` holds keywords of `read_script`, and `arguments` are as for `speak`. Raises
    TakesmithError at the end if a line or a file failed. Calling again does only what is left.
    """
    if export and out is None:
        raise InputError("`export` needs a folder as `out`")
    folder, cast_file, lexicon_file = (None if p is None else Path(p) for p in (out, cast, lexicon))
    if isinstance(script, str | os.PathLike):
        path: Path | None = Path(script)
        files = {"cast": cast_file, "lexicon": lexicon_file, "variables": variables}
        read = _read(Path(script), {"settings": _voice(arguments), **(reading or {})}, **files)
    else:
        path = folder  # lines that have no file of their own are known by where they go
        read = _from_lines(script, cast_file, lexicon_file, variables, _voice(arguments))
    return _render(read, path, arguments, folder, export or ExportOptions())


def write_cast(
    script: AnyPath, path: AnyPath, *, reading: Mapping[str, Any] | None = None, **arguments: Any
) -> None:
    """Write the script's speakers to a new file, as `--write-cast` does.

    `arguments` are the fields of `Settings`, of which `model` and `voice` decide the voices.
    """
    with checking():
        settings = Settings(**arguments)
    read = _read(Path(script), {"settings": settings, **(reading or {}), "find_speakers": True})
    casting.write_cast(Path(path), read, settings)


def correct(job: int, *lines: str, **values: str | None) -> NewVersion:
    """Give lines another `text`, `speaker` or `direction`. A value of None withdraws that.

    The script's file stays as it is. The correction holds in every later `render` of it.
    """
    given = {name: values[name] for name in FIELDS if name in values}
    if not given or len(given) < len(values):
        raise InputError("A correction takes `text`, `speaker` or `direction`")
    env = Environment.read()
    with closing(Database.open(env)) as db:
        version = correcting.correct(db, job, lines, given)
        wake(env, db)
    _warn(version.warnings)
    return version


def results(
    *,
    columns: Sequence[str] = (),
    group_by: Sequence[str] = (),
    sort: Sequence[str] = (),
    limit: int | None = None,
    **filters: object,
) -> Iterator[dict[str, Any]]:
    """The rows of `takesmith results`, streamed. A filter is a column and a value, or a list."""
    wanted = {name: v if isinstance(v, list | tuple) else [v] for name, v in filters.items()}
    if not all(wanted.values()):
        return
    with closing(Database.open(Environment.read())) as db:
        yield from table.rows(db, table.Query(wanted, columns, group_by, sort, limit))


def _read(path: Path, reading: Mapping[str, Any], **files: Any) -> Script:
    if unknown := set(reading) - {
        *inspect.signature(read_script).parameters,
        *ReadingOptions.model_fields,
    }:
        raise InputError(f"`reading` has no key {', '.join(sorted(unknown))}")
    return read_script(path, **files, **reading)


def _from_lines(
    lines: Iterable[str | Line],
    cast: Path | None,
    lexicon: Path | None,
    variables: Mapping[str, str | float] | None,
    settings: Settings,
) -> Script:
    with checking():
        numbered = [
            line if isinstance(line, Line) else Line(id=f"{number:04}", text=line or " ")
            for number, line in enumerate(lines, 1)
        ]
    return prepare(
        numbered,
        cast=read_cast(Source(cast, report=Report())) if cast else None,
        lexicon=read_lexicon(Source(lexicon, report=Report())) if lexicon else None,
        variables=variables,
        settings=settings,
    )


def _voice(arguments: Mapping[str, Any]) -> Settings:
    """Enough of the settings to tell the language of a line that states none."""
    with checking():
        return Settings(**{n: arguments[n] for n in ("model", "voice") if n in arguments})


def _render(
    script: Script,
    path: Path | None,
    arguments: dict[str, Any],
    out: Path | None,
    options: ExportOptions,
) -> list[Result]:
    env, reuse = Environment.read(), arguments.pop("reuse", True)
    takes = arguments.pop("takes", options.takes)
    where = {n: arguments.pop(n) for n in ("device", "scorer_device", "threads") if n in arguments}
    runtime = Runtime(env.home / "cache", **where)
    if folder := arguments.get("model_dir"):
        arguments["model_dir"] = os.fspath(folder)
    with checking():
        settings = with_absolute_paths(Settings(**arguments))
        options = ExportOptions(**options.model_dump(exclude_unset=True) | {"takes": takes})
    script = script.for_model(settings)
    _warn([*script.warnings, *script.omissions.messages()])
    with closing(Database.open(env)) as db:
        progress = action.Progress(_warn)
        outcome = action.render(
            env, db, script, settings, path, out, options, runtime, progress, reuse
        )
        _warn(outcome.warnings)
        outcome.check()
        return _shipped(env, db, outcome.job.id)


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        log.warning("%s", message)


def _shipped(env: Environment, db: Database, job_id: int) -> list[Result]:
    others = defaultdict(list)
    for take in _takes(env, db, job_id, ships=False):
        others[take.line].append(take)
    shipped = _takes(env, db, job_id, ships=True)
    return [replace(take, alternates=tuple(others[take.line])) for take in shipped]


def _takes(env: Environment, db: Database, job_id: int, ships: bool) -> Iterator[Result]:
    columns = [name for name in Result.__annotations__ if name in table.COLUMNS]
    for row in table.rows(db, table.Query({"job": [job_id], "ships": [ships]}, columns)):
        row |= {name: tuple(row[name].split()) for name in ("flags", "wrong_words")}
        yield Result(**row, _env=env)
