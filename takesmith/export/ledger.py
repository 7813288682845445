"""The hidden SQLite file in which an output folder records what export wrote there.

`files` has a row for every version that a file has had: its checksum, and its recipe, which is a
digest of everything it was made from. `owners` says which script each file belongs to.
"""

import json
import logging
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

log = logging.getLogger(__name__)

LEDGER = ".takesmith-export"
RETRY_S = 0.2
# The exclusive lock is held until the connection closes, so exports to one folder take turns.
SCHEMA = """
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA synchronous = OFF;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS files (
        name TEXT COLLATE NOCASE, sha256 TEXT, recipe TEXT, facts TEXT,
        PRIMARY KEY (name, sha256, recipe)
    ) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS owners (
        name TEXT PRIMARY KEY,
        script TEXT,  -- null for a file that was recorded without one
        relative_path TEXT,  -- of the script, from this folder
        recipe TEXT,  -- of the version that was written last
        content TEXT,  -- stands for the lines and takes in the file, whatever its format
        missing INTEGER NOT NULL DEFAULT 0  -- lines that were left out for lack of audio
    ) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS owners_in_any_case ON owners (name COLLATE NOCASE);
    INSERT OR IGNORE INTO owners (name) SELECT name FROM files;
    COMMIT;
    CREATE TEMP TABLE current (name TEXT COLLATE NOCASE, exact TEXT PRIMARY KEY);
    CREATE INDEX current_in_any_case ON current (name);
"""


class Version(NamedTuple):
    sha256: str
    recipe: str
    facts: dict[str, Any]


class Unused(NamedTuple):
    """A file that this export has neither written nor kept."""

    name: str
    script: str | None
    content: str | None
    twin: str | None  # a file of this export whose name differs only in case


class Ledger:
    def __init__(self, folder: Path, script: str) -> None:
        """Open the ledger for one script, waiting for any other export to the folder to end."""
        self.script = script
        self._folder = folder.resolve()
        self._db = _connect(folder)
        # A script is the same if either path is, so a project can be moved or copied as a whole.
        self._db.execute(
            "UPDATE owners SET script = :script, relative_path = :relative"
            " WHERE (script = :script) != (relative_path = :relative)",
            {"script": script, "relative": self._relative(script)},
        )

    def close(self) -> None:
        self._db.close()

    def versions(self, name: str) -> list[Version]:
        rows = self._db.execute("SELECT sha256, recipe, facts FROM files WHERE name = ?", (name,))
        return [Version(sha256, recipe, json.loads(facts)) for sha256, recipe, facts in rows]

    def add_version(self, name: str, version: Version) -> None:
        row = (name, version.sha256, version.recipe, json.dumps(version.facts))
        self._db.execute("REPLACE INTO files VALUES (?, ?, ?, ?)", row)

    def other_owners(self, name: str) -> list[tuple[str, str]]:
        """Other scripts' files of this name, in any case, as (name, script)."""
        query = "SELECT name, script FROM owners WHERE name = ? COLLATE NOCASE AND script != ?"
        return self._db.execute(query, (name, self.script)).fetchall()

    def own(self, name: str, recipe: str, content: str | None = None, missing: int = 0) -> None:
        row = (name, self.script, self._relative(self.script), recipe, content, missing)
        self._db.execute("REPLACE INTO owners VALUES (?, ?, ?, ?, ?, ?)", row)

    def take_over(self, script: str) -> None:
        """Give all the files of another script to this one."""
        change = "UPDATE owners SET script = ?, relative_path = ? WHERE script = ?"
        self._db.execute(change, (self.script, self._relative(self.script), script))

    def unowned(self, pattern: str) -> list[str]:
        query = "SELECT name FROM owners WHERE script IS NULL AND name GLOB ?"
        return [name for (name,) in self._db.execute(query, (pattern,))]

    def assign(self, names: Iterable[str], script: str) -> None:
        """Give an owner to those of the files that have none."""
        change = "UPDATE owners SET script = ?, relative_path = ? WHERE name = ? AND script IS NULL"
        relative = self._relative(script)
        self._db.executemany(change, ((script, relative, name) for name in names))

    def last_recipe(self, name: str) -> str | None:
        row = self._db.execute("SELECT recipe FROM owners WHERE name = ?", (name,)).fetchone()
        return row and row[0]

    def missing_lines(self, name: str) -> int:
        row = self._db.execute("SELECT missing FROM owners WHERE name = ?", (name,)).fetchone()
        return row[0] if row else 0

    def mark_used(self, name: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO current VALUES (?, ?)", (name, name))

    def unused(self) -> Iterator[Unused]:
        """Those of this script, and those with no owner."""
        query = """
            SELECT name, script, content, (SELECT exact FROM current c WHERE c.name = owners.name)
            FROM owners
            WHERE coalesce(script = ?, 1) AND name NOT IN (SELECT exact FROM current) ORDER BY name
        """
        return map(Unused._make, self._db.execute(query, (self.script,)))

    def _relative(self, script: str) -> str:
        with suppress(ValueError):  # on Windows, there is no path from one drive to another
            if Path(script).is_absolute():
                return Path(os.path.relpath(script, self._folder)).as_posix()
        return script


def _connect(folder: Path) -> sqlite3.Connection:
    """SQLite's own waiting would ignore Ctrl-C, and two waiters could block each other."""
    waiting = False
    while True:
        db = sqlite3.connect(folder / LEDGER, timeout=RETRY_S, isolation_level=None)
        try:
            db.executescript(SCHEMA)
            return db
        except sqlite3.Error as error:
            db.close()
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
        if not waiting:
            log.warning("Waiting for another export to %s to end", folder)
        waiting = True
        time.sleep(RETRY_S)
