"""A file for each line."""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial

from takesmith.db.database import Database
from takesmith.db.orders import digest
from takesmith.export.audio_files import file_rate, write_audio
from takesmith.export.entries import ExportLine
from takesmith.export.folder import Folder
from takesmith.export.names import Names
from takesmith.export.options import ExportOptions
from takesmith.export.record import RecordedFile
from takesmith.export.timings.file import write_timings


def write_lines(
    db: Database, lines: Iterable[ExportLine], folder: Folder, names: Names, options: ExportOptions
) -> Generator[dict[str, object], None, None]:
    """Write the files that are missing or out of date, yielding the manifest's rows."""
    for line in lines:
        name = names.line_file(line.label)  # even with no take, so that no other line gets it
        if not line.ready:
            yield line.manifest_row()
            continue
        rate, recipe = _rate(line, options), _recipe(line, options)
        new = RecordedFile(file=name, recipe=recipe, sound=options.sound_key, content=line.content)
        new.lines, new.copies = [line.recorded()], int(line.is_copy)
        finish = cache(partial(line.finished, db, rate, options))
        if not (folder.reuse(new) and new.placement):
            with folder.write(new) as file:
                finished = finish()
                write_audio(file, finished.pcm, options.audio_format, rate, options.kbps)
                new.placement = finished.placed(rate)
        if options.timings and folder.up_to_date(name, recipe):  # an edited file is not replaced
            write_timings(db, line, new, finish, rate, folder, options)
        yield line.manifest_row(new, new.lines[0])


def recover_dropped(
    lines: Iterable[ExportLine], folder: Folder, names: Names, options: ExportOptions
) -> Iterator[ExportLine]:
    """A line whose stored audio was freed still counts as done if its file is up to date."""
    for line in lines:
        name = names.line_file(line.label)
        is_exported = line.state == "dropped" and folder.up_to_date(name, _recipe(line, options))
        yield replace(line, state="done") if is_exported else line


def _rate(line: ExportLine, options: ExportOptions) -> int:
    return file_rate(options.audio_format, options.fixed_rate or line.sample_rate, options.kbps)


def _recipe(line: ExportLine, options: ExportOptions) -> str:
    return digest([line.pcm_sha256, _rate(line, options), options.sound(line.level_db)])
