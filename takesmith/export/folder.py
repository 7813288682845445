"""An output folder, in which export replaces only what export wrote.

A hidden ledger lists each file's checksum and its recipe: a digest of all that it was made from.
"""

import hashlib
import json
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

from takesmith.errors import InputError

LEDGER = ".takesmith-export"
WAIT_S = 60  # for another export to the same folder
SCHEMA = """
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA synchronous = OFF;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS files (
        name TEXT COLLATE NOCASE, sha256 TEXT, recipe TEXT, facts TEXT,
        PRIMARY KEY (name, sha256, recipe)
    ) WITHOUT ROWID;
    COMMIT;
    CREATE TEMP TABLE current (name TEXT COLLATE NOCASE PRIMARY KEY);
"""


@dataclass
class Draft:
    path: Path
    facts: dict[str, Any] = field(default_factory=dict)  # to remember about the finished file


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.edited: list[str] = []  # changed by someone else, with nothing newer to write
        self.blocked: list[str] = []  # not written, because someone else's file has the name
        try:
            path.mkdir(parents=True, exist_ok=True)
            self._ledger = sqlite3.connect(path / LEDGER, timeout=WAIT_S, isolation_level=None)
            self._ledger.executescript(SCHEMA)
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"Cannot export to {path}: {error}") from error
        for leftover in path.glob(f"{LEDGER}-*.part"):
            leftover.unlink()

    def close(self) -> None:
        self._ledger.close()

    def is_foreign(self, name: str) -> bool:
        """Whether something is there under a name that export never wrote."""
        return _occupied(self.path / name) and not self._history(name)

    def stale(self, pattern: str) -> Iterator[str]:
        """The files like this glob that an earlier export wrote, and this one had no use for."""
        query = "SELECT DISTINCT name FROM files WHERE name GLOB ? AND name NOT IN current"
        names = (name for (name,) in self._ledger.execute(query, (pattern,)))
        return (name for name in names if (self.path / name).exists())

    def reuse(self, name: str, recipe: str) -> dict[str, Any] | None:
        """The facts kept with the file, if it is there and was made by this recipe."""
        self._ledger.execute("INSERT OR IGNORE INTO current VALUES (?)", (name,))
        history = self._history(name)
        made = {sha256: facts for sha256, used, facts in history if used == recipe}
        if not made or not (self.path / name).is_file():
            return None
        found = _checksum(self.path / name)
        if found in made:
            return json.loads(made[found])
        if any(found == sha256 for sha256, _, _ in history):
            return None
        self.edited.append(name)
        return json.loads(made.popitem()[1])

    @contextmanager
    def draft(self, name: str, recipe: str | None = None) -> Iterator[Draft]:
        """A file that gets its name only once it is whole. With no recipe, its content is one."""
        draft = Draft(self.path / f"{LEDGER}-{uuid.uuid4().hex}.part")
        try:
            yield draft
            sha256 = _checksum(draft.path)
            if recipe or self.reuse(name, sha256) is None:
                self._install(draft, name, sha256, recipe or sha256)
        finally:
            draft.path.unlink(missing_ok=True)

    @contextmanager
    def text(self, name: str) -> Iterator[TextIO]:
        with self.draft(name) as draft, draft.path.open("w", encoding="utf-8", newline="") as file:
            yield file

    def _install(self, draft: Draft, name: str, sha256: str, recipe: str) -> None:
        target = self.path / name
        if _occupied(target) and not self._wrote(name):
            self.blocked.append(name)
            return
        # The ledger comes first, so that a kill cannot leave a file of ours that it does not know.
        row = (name, sha256, recipe, json.dumps(draft.facts))
        self._ledger.execute("REPLACE INTO files VALUES (?, ?, ?, ?)", row)
        target.parent.mkdir(exist_ok=True)
        draft.path.replace(target)

    def _wrote(self, name: str) -> bool:
        target = self.path / name
        known = {sha256 for sha256, _, _ in self._history(name)}
        return target.is_file() and not target.is_symlink() and _checksum(target) in known

    def _history(self, name: str) -> list[tuple[str, str, str]]:
        query = "SELECT sha256, recipe, facts FROM files WHERE name = ?"
        return self._ledger.execute(query, (name,)).fetchall()


def _occupied(path: Path) -> bool:
    return path.exists() or path.is_symlink()


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
