"""Which of a line's takes ships."""

import sqlalchemy as sa

from takesmith.db.tables import orders, takes


def ship(connection: sa.Connection, line_id: int, order_id: int) -> None:
    change = orders.update().where(orders.c.line_id == line_id)
    connection.execute(change.values(ships=orders.c.id == order_id))


def ship_unless_worse(connection: sa.Connection, line_id: int, order_id: int) -> None:
    """A finished retake replaces the take that ships, unless it has more word errors."""
    query = sa.select(sa.func.max(takes.c.word_errors)).join_from(orders, takes)
    new = connection.scalar(query.where(orders.c.id == order_id))
    old = connection.scalar(query.where(orders.c.line_id == line_id, orders.c.ships))
    if new is None or old is None or new <= old:
        ship(connection, line_id, order_id)
