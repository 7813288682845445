"""Fill the empty database TAKESMITH_DB with takes for `results` to read: `fill TAKES`.

There are 20 jobs with different methods and seeds. Every take has four reward terms, one in 50 is
flagged, and one in ten has a full trace of 40 candidates. No take has audio.
"""

import sys

import sqlalchemy as sa

from benchmarks.queueing.canned import TAKE
from takesmith.db import tables
from takesmith.db.database import Database
from takesmith.db.takes import insert_take
from takesmith.engine.settings import Settings
from takesmith.environment import Environment
from tests.queueing import enqueue

JOBS = 20
METHODS = ("single", "best-of-n", "winner", "top2")


def copy(
    connection: sa.Connection, table: sa.Table, numbers: sa.CTE, where: object, **changes: object
) -> None:
    """Repeat the table's chosen rows once for each number, with these columns changed."""
    values = [changes.get(column.name, column) for column in table.c]
    source = sa.select(*values).select_from(numbers.join(table, sa.true())).where(where)
    connection.execute(table.insert().from_select(table.c.keys(), source))


def fill(db: Database, connection: sa.Connection, count: int) -> None:
    """Copy the first line, order and take. Copying in SQL takes minutes where workers take days."""
    numbers = sa.select(sa.literal(JOBS + 1).label("n")).cte(recursive=True)
    numbers = numbers.union_all(sa.select(numbers.c.n + 1).where(numbers.c.n < count + JOBS))
    n = numbers.c.n
    job, text = (n - JOBS - 1) // (count // JOBS) + 1, sa.cast(n, sa.Text)
    scattered = sa.cast(n, sa.BigInteger) * 7919 % 1009
    flagged = scattered < 20
    takes, lines, orders = tables.takes, tables.lines, tables.orders

    insert_take(db, connection, TAKE, b"", "key", None)
    scores = {"wer": sa.case((flagged, 0.1), else_=0), "reward": scattered * 0.000991}
    flags = sa.case((flagged, "words"), else_="")
    copy(connection, takes, numbers, takes.c.id == 1, id=n, take_key=text, flags=flags, **scores)
    labels = {"name": "line" + text, "key": text, "case": "case" + sa.cast(n % 12, sa.Text)}
    copy(connection, lines, numbers, lines.c.id == 1, id=n, job_id=job, **labels)
    done = {"state": sa.literal("done"), "flagged": flagged}
    links = {"job_id": job, "settings_id": job, "line_id": n, "take_id": n, "take_key": text}
    copy(connection, orders, numbers, orders.c.id == 1, id=n, **done, **links)
    copy(connection, tables.scores, numbers, tables.scores.c.take_id == 1, take_id=n)
    for table in (tables.steps, tables.candidates):
        copy(connection, table, numbers, (table.c.take_id == 1) & (n % 10 == 0), take_id=n)
    connection.execute(lines.delete().where(lines.c.id <= JOBS))


def main(count: int) -> None:
    db = Database(Environment.read().db)
    db.upgrade()
    for job in range(JOBS):
        settings = Settings(method=METHODS[job % len(METHODS)], seed=job // len(METHODS))
        enqueue(db, [TAKE.scores.hypothesis], settings)
    with db.write() as connection:
        fill(db, connection, count)
    if not db.is_sqlite:  # as its autovacuum would have done by now
        with db.read() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            connection.exec_driver_sql("VACUUM ANALYZE")


if __name__ == "__main__":
    main(int(sys.argv[1]))
