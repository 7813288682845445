"""Reading a suite from TOML, with what the command line changes about it."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from takesmith.bench.naming import Fields, overlaid, parse_setting
from takesmith.bench.suite import Phase, Suite, check_known
from takesmith.db.clips import store_clips
from takesmith.db.database import Database
from takesmith.engine.catalog import clones
from takesmith.engine.line import Line
from takesmith.engine.settings import Settings
from takesmith.errors import InputError, explain
from takesmith.phrases import count
from takesmith.script import Script, prepare, read_script
from takesmith.script.clips import CLIP_SUFFIXES, ClipFiles, unused_clips_warning

SHIPPED = Path(__file__).parent / "suites"


@dataclass(frozen=True)
class Changes:
    """What is left empty stays as the file has it."""

    name: str | None = None
    script: Path | None = None
    script_format: str | None = None
    first: int | None = None
    seeds: Sequence[int] = ()
    fresh_seeds: bool = False
    phases: Sequence[str] = ()  # keep only these
    settings: Sequence[str] = ()  # by name; they replace each phase's own
    defaults: str = ""  # fields for every setting, written like a name
    judges: Sequence[str] = ()


class Sources(BaseModel):
    """The keys that say where a suite's cases and phases come from."""

    cases: list[Line] = []
    script: Path | None = None
    script_format: str | None = None
    cast: Path | None = None
    lexicon: Path | None = None
    first: int | None = Field(None, ge=1)
    phases: list[Phase] = []
    settings: list[Fields] = []
    grid: dict[str, Any] = {}
    defaults: Fields = {}


def shipped_names() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def read_suite(db: Database, source: str, changes: Changes) -> tuple[Suite, list[str]]:
    """The suite in a file or of a shipped name, and the warnings about its script.

    Its reference clips are stored, so that any worker can render it.
    """
    path = SHIPPED / f"{source}.toml" if source in shipped_names() else Path(source)
    if not path.is_file():
        names = ", ".join(shipped_names())
        raise InputError(f"{source} is neither a file nor a shipped suite ({names})")
    try:
        suite, warnings = _build(tomllib.loads(path.read_text("utf-8-sig")), path, changes)
    except ValidationError as error:
        raise InputError(f"{source}: {explain(error)}") from error
    except (OSError, ValueError) as error:
        raise InputError(f"{source}: {error}") from error
    return suite.model_copy(update={"files": _locate(db, suite.paths(), path.parent)}), warnings


def _locate(db: Database, written: set[str], folder: Path) -> dict[str, str]:
    clips, files = ClipFiles(), {}
    for name in written:
        path = (folder / Path(name).expanduser()).absolute()
        if path.exists() or name.lower().endswith(CLIP_SUFFIXES):
            files[name] = str(clips.load(Settings(voice=str(path))).voice)
    store_clips(db, clips.loaded())
    return files


def _build(keys: dict[str, Any], path: Path, changes: Changes) -> tuple[Suite, list[str]]:
    sources = Sources(**{key: keys.pop(key) for key in Sources.model_fields if key in keys})
    scripts = _scripts(sources, path.parent, changes)
    lines = [line for script in scripts for line in script.lines]
    if len({line.id for line in lines}) < len(lines):
        raise ValueError("a case has the id of a line of the script")
    first = changes.first or (None if changes.script else sources.first) or len(lines)
    name = keys.get("name", path.stem)
    if changes.script:  # other lines have a baseline of their own
        name = f"{name}:{changes.script.stem}"
    phases = _phases(sources, changes)
    kept = _without_cases(phases, _labels(lines) - _labels(lines[:first]))
    if changes.settings or changes.phases or len(kept) < len(phases):
        keys.pop("reference", None)
    if keys.get("description") and (altered := _altered(changes, first < len(lines))):
        keys["description"] = f"{keys['description']} This run differs: {', '.join(altered)}."
    changed = {
        "name": changes.name or name,
        "cases": lines[:first],
        "optional_clips": scripts[-1].optional_clips,
        "phases": kept,
        "defaults": overlaid(sources.defaults, parse_setting(changes.defaults)),
    }
    changed |= {k: v for k in ("seeds", "fresh_seeds", "judges") if (v := getattr(changes, k))}
    suite = Suite(**keys | changed)
    tried = suite.full_settings() if suite.optional_clips else []
    uncloned = sorted({settings.model for settings in tried if not clones(settings)})
    warnings = [warning for script in scripts for warning in script.warnings]
    return suite, [*warnings, *map(unused_clips_warning, uncloned)]


def _altered(changes: Changes, is_cut: bool) -> list[str]:
    """What a suite's description may no longer be true of."""
    altered = {
        f"only the first {count(changes.first or 0, 'line')}": changes.first and is_cut,
        "another script": changes.script,
        "other settings": changes.settings or changes.defaults,
        "only some phases": changes.phases,
    }
    return [words for words, applies in altered.items() if applies]


def _scripts(sources: Sources, folder: Path, changes: Changes) -> list[Script]:
    """The cases that are written in place come first, unless the user names another script."""
    cast, lexicon = (path and folder / path for path in (sources.cast, sources.lexicon))
    scripts = [prepare(sources.cases)] if sources.cases and not changes.script else []
    if path := changes.script or (sources.script and folder / sources.script):
        script_format = changes.script_format or (None if changes.script else sources.script_format)
        scripts.append(read_script(path, script_format=script_format, cast=cast, lexicon=lexicon))
    elif cast or lexicon:
        raise ValueError("a cast or a lexicon goes with a script, not with [[cases]]")
    if not scripts:
        raise ValueError("give a script or [[cases]], or run it with --script FILE")
    return scripts


def _labels(lines: Sequence[Line]) -> set[str]:
    return {line.case or line.id for line in lines}


def _without_cases(phases: Sequence[Phase], cut: set[str]) -> list[Phase]:
    """A phase that names none but those cases is left out."""
    kept = [
        phase.model_copy(update={"cases": [case for case in phase.cases if case not in cut]})
        for phase in phases
        if not (phase.cases and cut >= {*phase.cases})
    ]
    if not kept:
        raise ValueError("no phase has any of its cases among the first so many")
    return kept


def _phases(sources: Sources, changes: Changes) -> list[Phase]:
    if sources.phases and (sources.settings or sources.grid):
        raise ValueError("with [[phases]], the settings and the grid belong to each phase")
    phases = sources.phases or [Phase(name="quality", settings=sources.settings, grid=sources.grid)]
    check_known("phase", list(changes.phases), [phase.name for phase in phases])
    phases = [phase for phase in phases if not changes.phases or phase.name in changes.phases]
    update: dict[str, Any] = {"seeds": None} if changes.seeds else {}
    if changes.script:
        update["cases"] = []
    if changes.settings:
        update |= {"settings": list(map(parse_setting, changes.settings)), "grid": {}}
    return [phase.model_copy(update=update) for phase in phases]
