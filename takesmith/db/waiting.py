"""Where a job's unfinished orders stand in the queue."""

from collections.abc import Sequence

import sqlalchemy as sa

from takesmith.db.database import Database
from takesmith.db.jobs import UNFINISHED
from takesmith.db.orders import BATCH
from takesmith.db.tables import State, lines, orders, workers


def orders_ahead(db: Database, job_id: int) -> int:
    """How many orders come before the job's next one. None do while one of its own is running."""
    own = sa.select(orders).where(orders.c.job_id == job_id).order_by(orders.c.id).limit(1)
    with db.read() as connection:
        first = connection.execute(own.filter_by(state=State.WAITING)).first()
        if not first or connection.execute(own.filter_by(state=State.RUNNING)).first():
            return 0
        is_earlier = sa.tuple_(orders.c.rank, orders.c.id) < (first.rank, first.id)
        ahead = sa.select(sa.func.count()).where(
            orders.c.state.in_(UNFINISHED),
            orders.c.model == first.model,
            is_earlier | (orders.c.state == State.RUNNING),
        )
        return connection.execute(ahead).scalar_one()


def model_loading(db: Database, job_id: int) -> str | None:
    """The model that a worker is downloading or loading for the job just now."""
    busy = sa.select(orders.c.worker).filter_by(job_id=job_id, state=State.RUNNING)
    query = sa.select(sa.func.max(workers.c.loading)).where(workers.c.name.in_(busy))
    with db.read() as connection:
        return connection.scalar(query)


def hurry(db: Database, job_id: int, names: Sequence[str], priority: int) -> None:
    """Raise the priority of these lines, so that someone listening need not wait for the job."""
    behind = orders.update().where(orders.c.state == State.WAITING, orders.c.rank > -priority)
    with db.write() as connection:
        for start in range(0, len(names), BATCH):
            named = lines.c.job_id == job_id, lines.c.name.in_(names[start : start + BATCH])
            of_lines = orders.c.line_id.in_(sa.select(lines.c.id).where(*named))
            connection.execute(behind.where(of_lines).values(rank=-priority))
