"""The checks before and after an export, and encoding a single take."""

import io
from pathlib import Path

from takesmith.actions.scripts import script_name
from takesmith.db.books import Book
from takesmith.db.database import Database
from takesmith.engine.take import Pcm
from takesmith.errors import TakesmithError
from takesmith.export.audio_files import file_rate, write_audio
from takesmith.export.contents import Contents, Label
from takesmith.export.destination import destination
from takesmith.export.finishing import finish
from takesmith.export.job import Summary
from takesmith.export.options import ExportFormat, ExportOptions
from takesmith.script import Script


def check_destination(
    db: Database, out: Path, path: Path, script: Script, options: ExportOptions
) -> None:
    """Refuse a folder now, rather than once the script is rendered."""
    name, lines = script_name(path), script.lines
    labels = [Label(line.id, line.speaker, line.language, line.chapter) for line in lines]
    present = list(dict.fromkeys(line.chapter for line in lines if line.chapter))
    options = options.for_script(any(line.chapter and line.break_before for line in lines))
    with destination(
        db, out, name, Contents(name, options, lambda: labels, present, Book(script.chapters))
    ):
        pass


def encode(pcm: Pcm, rate: int, audio: ExportFormat) -> bytes:
    """One take as an audio file, resampled only if the format cannot hold its rate."""
    new_rate, file = file_rate(audio, rate), io.BytesIO()
    write_audio(file, finish(pcm, rate, new_rate, "", ExportOptions()).pcm, audio, new_rate)
    return file.getvalue()


def require_complete(summary: Summary) -> None:
    """Raise if some line has no audio, other than by request, or if a file misses ACX's numbers."""
    states = summary.states
    if missing := {s: number for s, number in states.items() if s not in ("done", "skipped")}:
        tally = ", ".join(f"{number:,} {state}" for state, number in missing.items())
        raise TakesmithError(f"Some lines have no audio: {tally}")
    if failing := [name for name, measures in summary.acx.items() if measures.faults]:
        raise TakesmithError(f"These files do not meet ACX's numbers: {', '.join(failing)}")
