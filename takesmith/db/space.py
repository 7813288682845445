"""The space that a SQLite file takes on its disk. A PostgreSQL server looks after its own."""

import shutil
import sqlite3
import time
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from takesmith.db.database import Database, DatabaseUnavailableError

STEP_PAGES = 512  # 2 MB. A page that is moved passes through the write-ahead log.
RESERVE_BYTES = 6_000_000  # SQLite must empty its 4 MB log into the file before it can delete


def require_room(db: Database, size_bytes: int) -> None:
    """Refuse to store audio on a disk that would then be too full to delete any."""

    def has_room() -> bool:  # the audio is written to the log first, and then to the file
        return shutil.disk_usage(str(db.url.database)).free >= RESERVE_BYTES + 2 * size_bytes

    if db.is_sqlite and not has_room():
        shrink(db)
        if not has_room():
            raise DatabaseUnavailableError(
                f"The disk that holds {db.url.database} is full. "
                "To free space: takesmith delete JOB --keep-scores"
            )


def delete_in_place(db: Database, connection: sa.Connection) -> None:
    """Some builds of SQLite zero every deleted page, which takes as much log space as it frees."""
    if db.is_sqlite:
        connection.exec_driver_sql("PRAGMA secure_delete=FAST")


def shrink(db: Database, wait_s: float = 0) -> None:
    """Shrink the file step by step. What cannot be given back now is used by later takes."""
    if not db.is_sqlite:
        return
    with db.read() as connection, suppress(sqlite3.OperationalError):
        # SQLAlchemy would stop the pragma after its first page, since it returns no columns.
        driver: Any = connection.connection.driver_connection
        while (
            log_is_empty(driver, wait_s) and driver.execute("PRAGMA freelist_count").fetchone()[0]
        ):
            driver.executescript(f"PRAGMA incremental_vacuum({STEP_PAGES})")


def log_is_empty(driver: sqlite3.Connection, wait_s: float) -> bool:
    """Move the log into the file. A long read prevents that, and the log must not grow then."""
    deadline = time.monotonic() + wait_s
    while True:
        busy, written, moved = driver.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
        if not busy and moved == written:
            return True
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.02)
