"""A file for each line."""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace

from takesmith.db.database import Database
from takesmith.db.orders import digest
from takesmith.export.audio_files import file_rate, write_audio
from takesmith.export.entries import Entry
from takesmith.export.folder import Folder
from takesmith.export.names import Names
from takesmith.export.options import ExportOptions


def write_lines(
    db: Database, entries: Iterable[Entry], folder: Folder, names: Names, options: ExportOptions
) -> Generator[dict[str, object], None, None]:
    """Write the files that are missing or out of date, yielding the manifest's rows."""
    for entry in entries:
        name = names.line_file(entry.label)  # even with no take, so that no other line gets it
        if not entry.ready:
            yield vars(entry)
            continue
        rate, recipe = _rate(entry, options), _recipe(entry, options)
        facts = folder.reuse(name, recipe, entry.content)
        if facts is None:
            with folder.write(name, entry.content, recipe) as pending:
                finished = entry.finished(db, rate, options)
                write_audio(pending.file, finished.pcm, options.audio_format, rate, options.kbps)
                facts = pending.facts = {
                    "duration_s": len(finished.pcm) / rate,
                    "flags": finished.flags,
                }
        yield entry.shipped(name, **facts)


def recover_dropped(
    entries: Iterable[Entry], folder: Folder, names: Names, options: ExportOptions
) -> Iterator[Entry]:
    """A line whose stored audio was freed still counts as done if its file is up to date."""
    for entry in entries:
        name = names.line_file(entry.label)
        exported = entry.state == "dropped" and folder.is_up_to_date(name, _recipe(entry, options))
        yield replace(entry, state="done") if exported else entry


def _rate(entry: Entry, options: ExportOptions) -> int:
    return file_rate(options.audio_format, options.fixed_rate or entry.sample_rate, options.kbps)


def _recipe(entry: Entry, options: ExportOptions) -> str:
    return digest([entry.pcm_sha256, _rate(entry, options), options.sound])
