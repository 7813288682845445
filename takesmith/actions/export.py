"""Writing a job's takes to a folder."""

import io
from collections.abc import Callable, Sequence
from pathlib import Path

from takesmith.actions.scripts import script_name
from takesmith.db.database import Database
from takesmith.engine.line import Line
from takesmith.engine.take import Pcm
from takesmith.errors import TakesmithError
from takesmith.export.audio_files import file_rate, write_audio
from takesmith.export.destination import destination
from takesmith.export.finishing import finish
from takesmith.export.job import Summary, export_job
from takesmith.export.options import AudioFormat, ExportOptions


def check_destination(
    db: Database, out: Path, script: Path, lines: Sequence[Line], options: ExportOptions
) -> None:
    """Refuse a folder now, rather than once the script is rendered."""
    name = script_name(script)
    with destination(db, out, name, name, lambda: (line.id for line in lines), options):
        pass


def export(
    db: Database,
    job_id: int,
    out: Path,
    options: ExportOptions,
    on_line: Callable[[], object] = lambda: None,
) -> Summary:
    """Write the take that each line ships, and a manifest of every line."""
    return export_job(db, job_id, out, options, on_line)


def encode(pcm: Pcm, rate: int, audio: AudioFormat) -> bytes:
    """One take as an audio file, resampled only if the format cannot hold its rate."""
    new_rate, file = file_rate(audio, rate), io.BytesIO()
    write_audio(file, finish(pcm, rate, new_rate, "", ExportOptions()).pcm, audio, new_rate)
    return file.getvalue()


def require_complete(summary: Summary) -> None:
    """Raise if some line was left without audio, other than by request."""
    states = summary.states
    if missing := {s: number for s, number in states.items() if s not in ("done", "skipped")}:
        tally = ", ".join(f"{number:,} {state}" for state, number in missing.items())
        raise TakesmithError(f"Some lines have no audio: {tally}")
