"""Which workers are alive, and which models they serve."""

from collections.abc import Sequence

import sqlalchemy as sa

from takesmith.db.database import Database
from takesmith.db.jobs import UNFINISHED
from takesmith.db.leases import Claimant
from takesmith.db.tables import orders, settings, workers


def announce(db: Database, claimant: Claimant, device: str) -> None:
    """Count the worker as alive for the length of a lease."""
    until = db.now + claimant.lease_s
    row = {"name": claimant.name, "models": list(claimant.models), "device": device}
    insert = db.insert(workers).values(alive_until=until, **row)
    with db.write() as connection:
        connection.execute(workers.delete().where(workers.c.alive_until < db.now))
        connection.execute(
            insert.on_conflict_do_update(index_elements=["name"], set_={"alive_until": until})
        )


def retire(db: Database, name: str) -> None:
    with db.write() as connection:
        connection.execute(workers.delete().where(workers.c.name == name))


def list_workers(db: Database) -> Sequence[sa.Row]:
    """The living ones, each with its `name`, `models` and `device`."""
    query = sa.select(workers.c["name", "models", "device"]).where(workers.c.alive_until >= db.now)
    with db.read() as connection:
        return connection.execute(query.order_by(workers.c.name)).all()


def needed_models(db: Database, job_id: int) -> list[str]:
    """The models that the job's unfinished orders need."""
    unfinished = sa.select(orders.c.id).where(
        orders.c.job_id == job_id, orders.c.state.in_(UNFINISHED)
    )
    with db.read() as connection:
        models = connection.scalars(sa.select(settings.c.model).filter_by(job_id=job_id).distinct())
        return [
            m for m in sorted(models) if connection.scalar(unfinished.filter_by(model=m).limit(1))
        ]


def unserved_models(db: Database, job_id: int) -> list[str]:
    """The models that the job still needs and no living worker serves."""
    served = {model for worker in list_workers(db) for model in worker.models}
    return [model for model in needed_models(db, job_id) if model not in served]
