"""Converting the SQLite ledger in which releases up to 0.2.0 recorded an export folder."""

import csv
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from takesmith.db.database import Database
from takesmith.db.exports import script_with_takes
from takesmith.db.orders import digest
from takesmith.export.folder import MANIFEST_NAME, checksum, script_label
from takesmith.export.record import RECORD, Placement, RecordedFile

UNSELECTED = 10**9  # what a file counted as missing if it held only a selection
# A ledger holds no choices. If this database lacks them too, it must not pass for the owner.
ELSEWHERE = "another database"
SAMPLED_ROWS = 200  # of a manifest, to tell which script it came from


def is_ledger(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def read_ledger(db: Database, folder: Path, script: str) -> Iterator[RecordedFile]:
    """An entry for each file that is still there. The next export adds its lines and choices."""
    versions, owners = defaultdict(list), {}
    with closing(sqlite3.connect(folder / RECORD)) as ledger:
        for name, *version in ledger.execute("SELECT name, sha256, recipe, facts FROM files"):
            versions[name].append(version)
        with suppress(sqlite3.OperationalError):  # 0.1.0 had no such table
            owners = {name: rest for name, *rest in ledger.execute("SELECT * FROM owners")}
    # Only a script that is a file can be looked up by its name.
    names = list(versions) if Path(script).is_absolute() else []
    found = dict(_owners_by_manifest(db, folder, names, script))
    for name in filter(lambda name: (folder / name).is_file(), versions):
        owner, label, last, content, missing = owners.get(name, (None, None, None, "", 0))
        is_ours = owner == script or label == script_label(script, folder)
        if not owner:
            owner = found.get(name)
        elif is_ours and found.get(name, script) != script:
            owner = label = ELSEWHERE
        now = checksum(folder / name, name)
        # An edit is taken to start from the version that was written last.
        sha256, recipe, facts = max(versions[name], key=lambda v: (v[0] == now, v[1] == last))
        facts = json.loads(facts)
        is_line = "duration_s" in facts
        yield RecordedFile(
            file=name,
            script=label or (owner and script_label(owner, folder)),
            origin=digest(owner)[:12],
            sha256=sha256,
            recipe=recipe,
            content=content or "",
            selection="earlier" * (missing >= UNSELECTED),
            missing=missing % UNSELECTED,
            placement=Placement(duration_s=facts["duration_s"], quiet=bool(facts["flags"]))
            if is_line
            else None,
        )


def _owners_by_manifest(
    db: Database, folder: Path, names: list[str], script: str
) -> Iterator[tuple[str, str]]:
    """A manifest names its files and their takes, and the database knows whose takes those are."""
    for manifest in filter(MANIFEST_NAME.fullmatch, names):
        # The user may have deleted the manifest, or saved it in another form.
        with (
            suppress(FileNotFoundError, UnicodeError, csv.Error, KeyError),
            (folder / manifest).open(encoding="utf-8-sig", newline="") as file,
        ):
            rows = [row for row in csv.DictReader(file, restval="") if row["file"]]
            owner = script_with_takes(db, {r["pcm_sha256"] for r in rows[:SAMPLED_ROWS]}, script)
            stem = manifest.removesuffix("manifest.csv")
            beside = (f"{stem}srt", f"{stem}vtt") if stem else ("metadata.csv", "meta.lst")
            files = (manifest, *beside, *(row["file"] for row in rows))
            yield from ((name, owner or ELSEWHERE) for name in files if rows)
