"""Opening an output folder for a script, or refusing it before anything is rendered or written."""

import csv
import errno
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import islice
from pathlib import Path

from takesmith.db.database import Database
from takesmith.db.exports import scripts_with_takes
from takesmith.errors import InputError, TakesmithError
from takesmith.export import m4b
from takesmith.export.contents import Contents
from takesmith.export.folder import Folder
from takesmith.export.names import Names

EXAMPLES = 5
SAMPLED_ROWS = 200  # of a manifest, to tell which script it came from


@contextmanager
def destination(
    db: Database, out: Path, script: str, contents: Contents
) -> Iterator[tuple[Folder, Names]]:
    """Open the folder, unless something stands in the way of the export.

    `script` will own the files.
    """
    options = contents.options
    contents.check_selection()
    if options.audio_format == "m4b":
        m4b.find_ffmpeg()
        m4b.book_tags(contents)
    with ExitStack() as stack:
        with _explaining_disk_errors(out, InputError):
            folder = stack.enter_context(closing(Folder(out, script)))
        with _explaining_disk_errors(out, TakesmithError):
            names = stack.enter_context(closing(Names(contents)))
            _find_owners(db, folder)
            if contents.is_partial and folder.holds_more_than_a_selection(names.manifest):
                names.avoid_the_whole_script()
            _check_names(folder, names.outputs, options.replace)
            if folder.other_owner(names.manifest):  # scripts with different ids may share a folder
                names.avoid_another_script()
            _check_names(folder, lambda: [names.manifest], options.replace)
            yield folder, names


def _check_names(folder: Folder, names: Callable[[], Iterable[str]], replace: bool) -> None:
    if taken := list(islice(filter(folder.is_foreign, names()), EXAMPLES)):
        raise InputError(
            f"{folder.path} holds files that Takesmith did not write and will not replace, such as "
            f"{', '.join(taken)}. Move them, or choose another folder."
        )
    for name in names():
        if folder.leads_outside(name):
            raise InputError(
                f"{folder.path / name} lies behind a link that leads out of the folder"
            )
        if other := folder.other_owner(name):
            if not replace:
                raise InputError(
                    f"{folder.path / name} was exported from another script, {other}. Choose "
                    "another folder, or add --replace if this script takes the place of that one."
                )
            folder.ledger.take_over(other)


def _find_owners(db: Database, folder: Folder) -> None:
    """Work out which scripts own the files that the ledger lists without an owner.

    A manifest names its files and their takes, and the database knows whose takes those are.
    """
    for manifest in folder.ledger.unowned("*manifest.csv"):
        # The user may have deleted the manifest, or saved it in another form.
        with suppress(FileNotFoundError, UnicodeError, csv.Error, KeyError):
            sample = islice(_exported_rows(folder.path / manifest), SAMPLED_ROWS)
            scripts = scripts_with_takes(db, {row["pcm_sha256"] for row in sample})
            if scripts:
                script = folder.ledger.script if folder.ledger.script in scripts else scripts[0]
                files = (row["file"] for row in _exported_rows(folder.path / manifest))
                folder.ledger.assign(files, script)
                folder.ledger.assign([manifest, *Names.companions(manifest)], script)


def _exported_rows(manifest: Path) -> Iterator[dict[str, str]]:
    with manifest.open(encoding="utf-8", newline="") as file:
        yield from (row for row in csv.DictReader(file, restval="") if row["file"])


@contextmanager
def _explaining_disk_errors(out: Path, kind: type[TakesmithError]) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        if _is_disk_full(error):
            raise TakesmithError(
                f"Cannot export to {out}: the disk is full. The files there are whole. "
                "Free some space, and run the command again."
            ) from error
        raise kind(f"Cannot export to {out}: {error}") from error


def _is_disk_full(error: OSError | sqlite3.Error) -> bool:
    if isinstance(error, OSError):
        return error.errno == errno.ENOSPC
    return error.sqlite_errorcode == sqlite3.SQLITE_FULL
