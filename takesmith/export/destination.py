"""Opening an output folder for a script, or refusing it before anything is rendered or written."""

import errno
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path

from takesmith.db.database import Database
from takesmith.db.namesakes import name_as_upload
from takesmith.errors import InputError, TakesmithError
from takesmith.export import m4b
from takesmith.export.contents import Contents
from takesmith.export.dub import check_video
from takesmith.export.folder import Folder, locked
from takesmith.export.names import Names
from takesmith.export.old_ledger import ELSEWHERE, is_ledger, read_ledger
from takesmith.export.record import RECORD, RecordedFile, read_record
from takesmith.ffmpeg import find_ffmpeg

EXAMPLES = 5


@contextmanager
def destination(
    db: Database, out: Path, script: str, contents: Contents
) -> Iterator[tuple[Folder, Names]]:
    """Lock the folder for this script, unless something stands in the way of the export."""
    options = contents.options
    if options.audio_format == "m4b":
        find_ffmpeg()
        m4b.book_tags(contents)
    with ExitStack() as stack:
        with _explaining_disk_errors(out, InputError):
            stack.enter_context(locked(out))
            folder = Folder(out, script, _recorded(db, out, script), name_as_upload(db, script))
        with _explaining_disk_errors(out, TakesmithError):
            names = Names(contents)
            if contents.selection:
                _name_selection(folder, names, contents.selection)
            if options.video:
                check_video(options.video, out / names.video)
            _check_names(folder, list(names.outputs()), options.replace)
            if folder.other_owner(names.manifest):  # scripts with different ids may share a folder
                names.avoid_another_script()
            _check_names(folder, [names.manifest], options.replace)
            yield folder, names


def _recorded(db: Database, out: Path, script: str) -> Iterable[RecordedFile]:
    if not (path := out / RECORD).exists():
        return ()
    return read_ledger(db, out, script) if is_ledger(path) else read_record(path)


def _name_selection(folder: Folder, names: Names, selection: str) -> None:
    """A selection never takes the names of the whole script, or of another joined selection."""

    def held() -> set[str]:
        usual = filter(folder.has, [names.manifest, *[names.whole] * names.joined])
        return {entry.selection for entry in map(folder.entry, usual) if entry}

    if "" in held():
        names.add_to_title(".selection")
    if names.joined and held() - {selection}:
        names.add_to_title(f".selection-{selection}")


def _check_names(folder: Folder, names: list[str], replace: bool) -> None:
    if taken := list(islice(filter(folder.is_foreign, names), EXAMPLES)):
        raise InputError(
            f"{folder.path} holds files that Takesmith did not write and will not replace, such as "
            f"{', '.join(taken)}. Move them, or choose another folder. If they are from an "
            f"export, restore its {RECORD}."
        )
    for name in names:
        if folder.leads_outside(name):
            raise InputError(
                f"{folder.path / name} lies behind a link that leads out of the folder"
            )
        if other := folder.other_owner(name):
            if other == ELSEWHERE and not replace:
                raise InputError(
                    f"An earlier release exported {folder.path / name}, and this database does not "
                    "know which takes there were chosen. Export the script once where it was "
                    "rendered, or add --replace to give those choices up."
                )
            if not replace:
                shown = os.path.normpath(folder.path / other) if other.startswith("..") else other
                raise InputError(
                    f"{folder.path / name} was exported from another script, {shown}. Choose "
                    "another folder, or add --replace if this script takes the place of that one."
                )
            folder.take_over(other)


@contextmanager
def _explaining_disk_errors(out: Path, kind: type[TakesmithError]) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        if getattr(error, "errno", None) == errno.ENAMETOOLONG:
            raise InputError("A file's path is too long for this disk; shorten --name") from error
        if getattr(error, "errno", None) == errno.ENOSPC:
            raise TakesmithError(
                f"Cannot export to {out}: the disk is full. The files there are whole. "
                "Free some space, and run the command again."
            ) from error
        raise kind(f"Cannot export to {out}: {error}") from error
