"""Approvals. A line is approved while it ships audio that the user has approved for it."""

import sqlalchemy as sa

from takesmith.db.database import Database
from takesmith.db.orders import StoredOrder
from takesmith.db.tables import approvals, takes


def add_approval(db: Database, connection: sa.Connection, order: StoredOrder) -> None:
    sha256 = connection.scalar(sa.select(takes.c.pcm_sha256).filter_by(id=order.take_id))
    row = {"script_id": order.script_id, "line_key": order.line_key, "pcm_sha256": sha256}
    connection.execute(db.insert(approvals).values(row).on_conflict_do_nothing())


def remove_approvals(connection: sa.Connection, order: StoredOrder) -> None:
    where = {"script_id": order.script_id, "line_key": order.line_key}
    connection.execute(approvals.delete().filter_by(**where))
