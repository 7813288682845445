"""Giving a SQLite file's free pages back to the disk. PostgreSQL has its own vacuum."""

import sqlite3
import time
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from takesmith.db.database import Database

STEP_PAGES = 512  # 2 MB. A page that is moved passes through the write-ahead log.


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
