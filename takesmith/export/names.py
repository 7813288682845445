"""File names for line ids: safe on Windows, inside the folder, and no two alike."""

import hashlib
import re
import sqlite3
import unicodedata
from collections.abc import Iterable

from pathvalidate import sanitize_filename

MAX_STEM_BYTES = 200


def safe_stem(text: str) -> str:
    stem = sanitize_filename(text, replacement_text="_", max_len=MAX_STEM_BYTES)
    return re.sub(r"^\.|^$", "_", stem)  # a leading dot would hide the file


class Stems:
    """Gives each id of a job a name of its own. Ids that are good names already keep them."""

    def __init__(self, ids: Iterable[str]) -> None:
        # A temporary database spills to disk, which keeps memory flat for any number of lines.
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE stems (folded TEXT PRIMARY KEY, id TEXT)")
        for line_id in ids:
            if safe_stem(line_id) == line_id:
                self._claim(line_id, line_id)

    def of(self, line_id: str) -> str:
        stem = plain = safe_stem(line_id)
        while not self._claim(stem, line_id):
            stem = f"{plain}-{hashlib.sha256((line_id + stem).encode()).hexdigest()[:8]}"
        return stem

    def close(self) -> None:
        self._db.close()

    def _claim(self, stem: str, line_id: str) -> bool:
        # Windows and macOS tell neither cases nor forms of an accent apart.
        folded = unicodedata.normalize("NFD", stem.upper().casefold())
        self._db.execute("INSERT OR IGNORE INTO stems VALUES (?, ?)", (folded, line_id))
        (owner,) = self._db.execute("SELECT id FROM stems WHERE folded = ?", (folded,)).fetchone()
        return owner == line_id
