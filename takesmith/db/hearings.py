"""What judges found in audio, kept so that the same audio is never listened to twice."""

from typing import Any

import sqlalchemy as sa

from takesmith.db.database import Database
from takesmith.db.tables import hearings


def read_hearing(db: Database, key: str) -> dict[str, Any] | None:
    with db.read() as connection:
        return connection.scalar(sa.select(hearings.c.measured).filter_by(key=key))


def save_hearing(db: Database, key: str, take_id: int, measured: dict[str, Any]) -> None:
    insert = db.insert(hearings).values(key=key, take_id=take_id, measured=measured)
    with db.write() as connection:
        connection.execute(insert.on_conflict_do_nothing())
