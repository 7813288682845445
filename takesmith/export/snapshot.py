"""A job's lines as they stood at one moment."""

import hashlib
import pickle
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from takesmith.export.entries import Entry
from takesmith.export.folder import UNSELECTED, Content

SCHEMA = """
    CREATE TABLE entries (content TEXT, cue_start_s REAL, chapter TEXT, entry BLOB);
    CREATE INDEX by_chapter ON entries (chapter);
    CREATE INDEX by_content ON entries (content);
"""


class Snapshot:
    """An export reads the lines several times, and its files must agree even if the job changes.

    They are kept in a temporary database, which spills to disk and so keeps memory flat.
    """

    def __init__(self, entries: Iterable[Entry], is_partial: bool = False) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript(SCHEMA)
        self.states: Counter[str] = Counter()
        whole = hashlib.sha256()
        chapters: dict[str | None, Any] = defaultdict(hashlib.sha256)
        for entry in entries:
            row = (entry.content.digest, entry.cue_start_s, entry.chapter, pickle.dumps(entry))
            self._db.execute("INSERT INTO entries VALUES (?, ?, ?, ?)", row)
            for hashed in (whole, chapters[entry.chapter]):
                hashed.update(repr((*row[:2], entry.cue_end_s, *entry.cues)).encode())
            self.states[entry.state] += 1
        missing = self.states.total() - self.states["done"] - self.states["skipped"]
        # That of a file made from all the lines.
        self.content = Content(whole.hexdigest(), missing + UNSELECTED * is_partial)
        self.chapters = {title: hashed.hexdigest() for title, hashed in chapters.items()}

    def close(self) -> None:
        self._db.close()

    def __iter__(self) -> Iterator[Entry]:
        return self._ordered_by("rowid")

    def ready(self) -> Iterator[Entry]:
        return (entry for entry in self if entry.ready)

    def by_cue(self) -> Iterator[Entry]:
        """In the order of their cue times. Lines with no cue follow, in script order."""
        return self._ordered_by("cue_start_s IS NULL, cue_start_s, rowid")

    def chapter(self, title: str | None) -> Iterator[Entry]:
        return self._ordered_by("rowid", "WHERE chapter IS ?", title)

    def is_joined(self, digest: str | None) -> bool:
        """Whether this is the content of all the lines, or of a chapter."""
        return digest == self.content.digest or digest in self.chapters.values()

    def holds(self, digest: str | None) -> bool:
        """Whether this is the content of one of the lines, or of lines joined."""
        query = "SELECT 1 FROM entries WHERE content = ?"
        return self.is_joined(digest) or bool(self._db.execute(query, (digest,)).fetchone())

    def _ordered_by(self, order: str, where: str = "", *values: object) -> Iterator[Entry]:
        rows = self._db.execute(f"SELECT entry FROM entries {where} ORDER BY {order}", values)
        return (pickle.loads(entry) for (entry,) in rows)
