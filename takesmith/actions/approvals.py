"""Approving a line: saying that someone has listened to its take, and that it is the one."""

from takesmith.choices.decisions import Kind
from takesmith.db.approvals import add_approval, remove_approvals
from takesmith.db.choices import has_audio, record, ship
from takesmith.db.database import Database
from takesmith.db.orders import require_line
from takesmith.db.scripts import lock_script
from takesmith.engine import catalog
from takesmith.errors import InputError


def approve(db: Database, job_id: int, name: str, take_id: int) -> None:
    """Choose the take as well, so that no upgrade or unfinished retake replaces it."""
    with db.write() as connection:
        lock_script(connection, job_id)
        orders = require_line(connection, job_id, name)
        order = next((order for order in orders if order.take_id == take_id), None)
        if not order or not has_audio(connection, take_id):
            raise InputError(f"Line {name} has no take {take_id} with audio")
        if catalog.varies(order.model):
            ship(connection, order, record(db, connection, Kind.CHOSEN, order))
        add_approval(db, connection, order)


def withdraw_approval(db: Database, job_id: int, name: str) -> None:
    """The line keeps the take that it ships."""
    with db.write() as connection:
        remove_approvals(connection, require_line(connection, job_id, name)[0])
