"""Submitting a script that was read from a file on this machine."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from takesmith.db.clips import ClipFiles, read_clip
from takesmith.db.database import Database
from takesmith.db.submit import Request, Submission, submit
from takesmith.engine import catalog
from takesmith.engine.line import Line
from takesmith.engine.settings import Settings

if TYPE_CHECKING:
    from takesmith.script import Script


def submit_script(
    db: Database, script: "Script", settings: Settings, path: Path, **how: Any
) -> int:
    """`how` holds further fields of Submission."""
    files = ClipFiles()
    requests = check_script(script, settings, files, db)
    files.store(db)
    # A path need not be valid Unicode.
    name = str(path.resolve()).encode(errors="replace").decode()
    return submit(db, Submission(requests, name=name, **how))


def check_script(
    script: "Script", settings: Settings, files: ClipFiles, db: Database | None = None
) -> list[Request]:
    """Load the clips that the script names. Faults are reported by file and row."""
    settings = files.load(settings)

    def check(line: Line) -> Request:
        line = files.load(line)
        voice = line.voice or settings.voice
        clip = files.data.get(voice or "") or (read_clip(db, voice) if db else None)
        catalog.resolve(line, settings, clip)
        return Request(line, settings)

    return script.check(check)
