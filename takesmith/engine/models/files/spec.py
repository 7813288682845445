"""Which file holds the recording of a line."""

from pathlib import Path, PureWindowsPath

from pydantic import Field

from takesmith.engine.line import Line
from takesmith.engine.methods import SINGLE
from takesmith.engine.models.spec import (
    AnyLanguageOptions,
    ModelSpec,
    Variation,
    stated_language,
)
from takesmith.engine.options import LocalPath
from takesmith.engine.order import Order
from takesmith.engine.settings import Settings
from takesmith.errors import InputError

SUFFIXES = (".wav", ".flac", ".ogg", ".opus", ".mp3")  # lossless first


class FilesOptions(AnyLanguageOptions):
    folder: LocalPath = Field(description="The folder of recordings, each named by its line's id.")


def recording_of(order: Order) -> Path:
    """The file that is there, or else the first that would be accepted."""
    folder, name = Path(str(order.settings.options["folder"])), order.line.id
    names = [name] if name.lower().endswith(SUFFIXES) else [name + suffix for suffix in SUFFIXES]
    return next((folder / name for name in names if (folder / name).is_file()), folder / names[0])


def _check(line: Line, settings: Settings) -> str:
    folder = str(settings.options["folder"])
    if not Path(folder).is_dir():
        raise InputError(f"there is no folder {folder}")
    name = PureWindowsPath(line.id)  # which knows both kinds of slash, and drives
    if name.anchor or ".." in name.parts:
        raise InputError(f"the id {line.id!r} does not name a file inside the folder")
    return stated_language(line, settings)


SPEC = ModelSpec(
    name="files",
    loader="takesmith.engine.models.files.model:load",
    variation=Variation.NONE,
    default_method=SINGLE.name,
    check=_check,
    options=FilesOptions,
    path_options=("folder",),
    inputs=lambda order: [str(recording_of(order))],
    whole_lines=True,
    thread_safe=True,
    reads_cues=True,
    reads_ipa=True,  # it says nothing, and the check can listen for any sounds
)
