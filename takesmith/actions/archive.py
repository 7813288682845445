"""A job's export as one zip file."""

from pathlib import Path
from zipfile import ZipFile

from takesmith.db.database import Database
from takesmith.export.job import export_job
from takesmith.export.ledger import LEDGER
from takesmith.export.options import ExportOptions


def export_archive(
    db: Database, job_id: int, scratch: Path, options: ExportOptions
) -> tuple[Path, int]:
    """Write it in this empty folder. Returns its path, and how many lines have no audio."""
    out, path = scratch / "export", scratch / "export.zip"
    states = export_job(db, job_id, out, options).states
    with ZipFile(path, "w") as archive:  # audio does not compress
        for file in sorted(out.rglob("*")):
            name = file.relative_to(out)
            # The export's record of its files is hidden, and means nothing in another folder.
            if file.is_file() and not name.parts[0].startswith(LEDGER):
                archive.write(file, name)
                file.unlink()
    return path, states.total() - states["done"] - states["skipped"]
