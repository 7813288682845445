"""Further takes of a line, and which one of them ships."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from takesmith.db.choices import ship
from takesmith.db.database import Database
from takesmith.db.jobs import NotFoundError, get_job, has_id
from takesmith.db.orders import (
    STORED_ORDERS,
    Planned,
    StoredOrder,
    insert_orders,
    job_orders,
    read_orders,
    to_order,
)
from takesmith.db.results import flagged_lines
from takesmith.db.tables import jobs, lines, orders, takes
from takesmith.engine import catalog
from takesmith.engine.order import Order
from takesmith.engine.settings import Settings
from takesmith.errors import InputError

SEEDS = 2**31


def retake(db: Database, job_id: int, names: Sequence[str], flagged: bool = False) -> list[str]:
    """Order one more take of each line, with the seed after its last. Returns the lines' ids."""
    job = get_job(db, job_id)
    if flagged:
        names = [*names, *(row["line"] for row in flagged_lines(db, job_id))]
    history: dict[str, list[StoredOrder]] = {name: [] for name in names}
    for row in job_orders(db, job_id):
        if row.name in history:
            history[row.name].append(row)
    if missing := [name for name, rows in history.items() if not rows]:
        raise NotFoundError(f"Job {job_id} has no line {', '.join(missing)}")
    if plan := [next_take(db, rows) for rows in history.values()]:
        with db.write() as connection:
            insert_orders(connection, job_id, plan, job.priority)
    return list(history)


def next_take(db: Database, history: list[StoredOrder]) -> Planned:
    first, *later = history
    if any(row.retake_of is None for row in later):
        raise InputError(f"Line {first.name} has several settings, so it cannot be retaken")
    order = to_order(db, first)
    seed = (history[-1].body["seed"] + 1) % SEEDS
    order = catalog.resolve(
        order.line, order.settings.model_copy(update={"seed": seed}), order.clip
    )
    key = catalog.take_key(order)
    return Planned(order, key, first.phase, first.setting, retake_of=first.take_key, ships=False)


def choose(db: Database, job_id: int, take_id: int, name: str | None = None) -> str:
    """Make this take the one that its line ships, and return the line's id."""
    get_job(db, job_id)
    query = STORED_ORDERS.where(orders.c.job_id == job_id, has_id(orders.c.take_id, take_id))
    with db.write() as connection:
        found = [row for row in read_orders(connection, query) if name in (None, row.name)]
        if not found:
            raise NotFoundError(
                f"{f'Line {name}' if name else f'Job {job_id}'} has no take {take_id}"
            )
        if len(names := sorted({row.name for row in found})) > 1:
            raise InputError(f"Take {take_id} serves the lines {', '.join(names)}; name one")
        ship(connection, found[0].line_id, found[0].id)
    return names[0]


def with_retakes(db: Database, plan: list[Planned], name: str, owner: int | None) -> list[Planned]:
    """Give each unchanged line the retakes, and the choice, that it last had under this name.

    A line is known by its content, since its id may have moved. Among equal lines the id decides.
    """
    earlier = earlier_retakes(db, name, owner)
    if not earlier:
        return plan
    equal_lines = Counter(planned.take_key for planned in plan)
    extended = []
    for planned in plan:
        rows = earlier.get(planned.take_key, [])
        same_id = [row for row in rows if row.name == planned.order.line.id]
        rows = rows if equal_lines[planned.take_key] == 1 else same_id
        rows = [row for row in rows if row.line_id == rows[-1].line_id]
        extended.append(replace(planned, ships=not any(row.ships for row in rows)))
        extended.extend(inherit(planned, row) for row in rows)
    return extended


def earlier_retakes(
    db: Database, name: str, owner: int | None
) -> dict[str | None, list[StoredOrder]]:
    """Retakes that still have audio, oldest line first, by the key of their line's first order."""
    query = STORED_ORDERS.join(takes, takes.c.id == orders.c.take_id).where(
        orders.c.retake_of > "",
        jobs.c.name == name,
        jobs.c.owner == owner,
        takes.c.take_key == orders.c.take_key,
    )
    found = defaultdict(list)
    with db.read() as connection:
        for row in read_orders(connection, query.order_by(lines.c.id, orders.c.id)):
            found[row.retake_of].append(row)
    return found


def inherit(planned: Planned, row: StoredOrder) -> Planned:
    order = Order(planned.order.line, Settings(**row.body), planned.order.clip)
    return replace(
        planned, order=order, take_key=row.take_key, retake_of=row.retake_of, ships=row.ships
    )
