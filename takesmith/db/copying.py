"""Copying the lines that a new version leaves as they were, without reading them in full."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from takesmith.db.jobs import ConflictError
from takesmith.db.orders import LINE_FIELDS, UNTRIED, Planned, insert_settings
from takesmith.db.reuse import take_of
from takesmith.db.tables import State, lines, orders, settings

JSON_FIELDS = [column.name for column in lines.c if isinstance(column.type, sa.JSON)]


class Unchanged(NamedTuple):
    """The lines of a job that would be planned just as they were."""

    job_id: int
    keys: Mapping[str, str]  # that they have in that job, by their ids
    samples: Mapping[int, Planned]  # one of their orders for each row of settings, by its id


def lines_in_brief(connection: sa.Connection, job_id: int) -> Sequence[sa.Row]:
    """The job's lines in order. Each row begins with its `row_values`."""
    fields = (_unless_empty(column) for column in lines.c[tuple(LINE_FIELDS)])
    stated = settings.c.asked["given", "language"].as_string().label("language")
    query = sa.select(lines.c.name.label("id"), *fields, stated, lines.c.key)
    query = query.add_columns(orders.c.take_key, orders.c.settings_id)
    query = query.select_from(lines.join(orders).join(settings))
    own = query.where(lines.c.job_id == job_id, orders.c.own)
    return connection.execute(own.order_by(lines.c.id)).all()


def row_values(row: dict[str, Any]) -> tuple:
    """A `line_row` as `lines_in_brief` reads it back."""
    return tuple((row | {name: row[name] or None for name in JSON_FIELDS}).values())


def _unless_empty(column: sa.ColumnElement) -> sa.ColumnElement:
    """Nearly all JSON values are empty, and parsing them would take longer than all the rest."""
    if column.name not in JSON_FIELDS:
        return column
    return sa.case((sa.cast(column, sa.Text).not_in(["{}", "[]"]), column)).label(column.name)


def copy_lines(
    connection: sa.Connection,
    job_id: int,
    unchanged: Unchanged,
    rows: Sequence[dict[str, Any]],
    keys: Mapping[str, str],
) -> None:
    """Copy all of the old job's lines, which keeps their order, and put these rows over them."""
    copied = lines.c["name", *LINE_FIELDS, "key", "setup_id"]
    old = sa.select(sa.literal(job_id), *copied).where(lines.c.job_id == unchanged.job_id)
    connection.execute(lines.insert().from_select(["job_id", *copied], old.order_by(lines.c.id)))
    # A line may get another number when one that was its equal changes.
    moved = [{"name": n, "key": keys[n]} for n, key in unchanged.keys.items() if key != keys[n]]
    change = lines.update().filter_by(job_id=job_id, name=sa.bindparam("line"))
    for changes in filter(None, (rows, moved)):
        connection.execute(change, [row | {"line": row["name"]} for row in changes])


def copy_orders(
    connection: sa.Connection, job_id: int, unchanged: Unchanged, priority: int
) -> None:
    """Give each line that has no order yet the one that it had, with its take if that is kept."""
    samples = unchanged.samples
    settings_ids = {old: insert_settings(connection, job_id, each) for old, each in samples.items()}
    line, old_line, old = lines.alias(), lines.alias(), orders.alias()
    take = take_of(old).scalar_subquery()
    values = {
        "line_id": line.c.id,
        "settings_id": sa.case(settings_ids, value=old.c.settings_id),
        "take_id": take,
        "state": sa.case((take.is_(None), State.WAITING.value), else_=State.DONE.value),
        "reused": take.is_not(None),
        **{name: old.c[name] for name in ("take_key", "model", "model_set", "own")},
        **{n: sa.literal(v) for n, v in (UNTRIED | {"job_id": job_id, "rank": -priority}).items()},
    }
    source = (
        sa.select(*values.values())
        .select_from(line.join(old_line, old_line.c.name == line.c.name))
        .join(old, old.c.line_id == old_line.c.id)
        .where(line.c.job_id == job_id, old_line.c.job_id == unchanged.job_id)
        .where(old.c.own, (old.c.settings_id + 0).in_(samples))
        .where(~sa.exists().where(orders.c.line_id == line.c.id))
        .order_by(line.c.id)
    )
    insert = orders.insert().from_select(list(values), source)
    copied = connection.execute(insert.execution_options(preserve_rowcount=True)).rowcount
    if copied != len(unchanged.keys):
        raise ConflictError(f"Job {unchanged.job_id} has just changed. Try again.")
