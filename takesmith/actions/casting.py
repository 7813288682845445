"""Writing a first cast for a script."""

from pathlib import Path

from takesmith.engine.settings import Settings
from takesmith.errors import InputError
from takesmith.export.tables import write_csv
from takesmith.script import Script
from takesmith.script.casting.starter import CastRow, starter_cast


def write_cast(path: Path, script: Script, settings: Settings) -> list[CastRow]:
    """The file must be new, so that a cast that was edited is never lost."""
    if not (cast := starter_cast(script, settings)):
        raise InputError("The script has no speakers and no quotations, so there is nobody to cast")
    rows = (
        row._asdict() | {"other_names": "; ".join(row.other_names), "share": f"{row.share:.1%}"}
        for row in cast
    )
    try:
        # With the byte-order mark, spreadsheets show accents rightly.
        with path.open("x", encoding="utf-8-sig", newline="") as file:
            write_csv(file, CastRow._fields, rows)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}") from error
    return cast
