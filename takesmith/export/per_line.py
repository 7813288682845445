"""A file for each line."""

from collections.abc import Generator, Iterable

from takesmith.db.database import Database
from takesmith.db.orders import digest
from takesmith.export.audio_files import file_rate, write_audio
from takesmith.export.delivery import Delivery
from takesmith.export.entries import Entry
from takesmith.export.folder import Folder
from takesmith.export.names import Names


def write_lines(
    db: Database, entries: Iterable[Entry], folder: Folder, names: Names, delivery: Delivery
) -> Generator[dict[str, object], None, None]:
    """Write the files that are missing or out of date, yielding the manifest's rows."""
    for entry in entries:
        name = names.line_file(entry.line)  # even with no take, so that no other line gets it
        if not entry.ready:
            yield vars(entry)
            continue
        rate = file_rate(delivery.audio_format, delivery.fixed_rate or entry.sample_rate)
        recipe = digest([entry.pcm_sha256, rate, delivery.sound])
        facts = folder.reuse(name, recipe)
        if facts is None:
            with folder.draft(name, recipe) as draft:
                finished = entry.finished(db, rate, delivery)
                write_audio(draft.path, finished.pcm, delivery.audio_format, rate)
                facts = draft.facts = {
                    "duration_s": len(finished.pcm) / rate,
                    "flags": finished.flags,
                }
        yield entry.shipped(name, **facts)
