"""Suites that run at set times."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from takesmith.db.database import Database
from takesmith.db.jobs import NotFoundError
from takesmith.db.tables import schedules


class SlotTakenError(Exception):
    """Another process fired this slot."""


def save_schedule(db: Database, suite: str, **values: Any) -> None:
    """A suite has one schedule, so saving another replaces it."""
    values["fired_until"] = db.now
    insert = db.insert(schedules).values(suite=suite, **values)
    with db.write() as connection:
        connection.execute(insert.on_conflict_do_update(index_elements=["suite"], set_=values))


def list_schedules(db: Database) -> Sequence[sa.Row]:
    """Each row also has `now`, on the database's clock."""
    query = sa.select(schedules, db.now.label("now")).order_by(schedules.c.suite)
    with db.read() as connection:
        return connection.execute(query).all()


def delete_schedule(db: Database, suite: str) -> None:
    with db.write() as connection:
        if not connection.execute(schedules.delete().filter_by(suite=suite)).rowcount:
            raise NotFoundError(f"The suite {suite} has no schedule")


def claim_slot(connection: sa.Connection, schedule: sa.Row) -> None:
    """Use up every slot until the time at which the schedule was read."""
    unchanged = schedules.update().filter_by(id=schedule.id, fired_until=schedule.fired_until)
    if not connection.execute(unchanged.values(fired_until=schedule.now)).rowcount:
        raise SlotTakenError
