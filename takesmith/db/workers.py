"""Which workers are alive, which models they serve, and which they cannot load."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import sqlalchemy as sa

from takesmith.db import leases
from takesmith.db.database import Database, DatabaseUnavailableError
from takesmith.db.jobs import UNFINISHED
from takesmith.db.leases import Claim, Claimant
from takesmith.db.tables import orders, refusals, settings, workers

REFUSAL_S = 300  # then the worker tries again, since a download may have failed only for a moment


def announce(db: Database, claimant: Claimant, device: str) -> None:
    """Count the worker as alive for the length of a lease."""
    until = db.now + claimant.lease_s
    row = {"name": claimant.name, "models": list(claimant.models), "device": device}
    insert = db.insert(workers).values(alive_until=until, **row)
    with db.write() as connection:
        connection.execute(workers.delete().where(workers.c.alive_until < db.now))
        connection.execute(refusals.delete().where(refusals.c.until < db.now))
        connection.execute(
            insert.on_conflict_do_update(index_elements=["name"], set_={"alive_until": until})
        )


@contextmanager
def loading(db: Database, name: str, model: str) -> Iterator[None]:
    """Tell those who wait that the worker is loading this model, which may mean downloading it."""

    def say(value: str | None) -> None:
        with db.write() as connection:
            connection.execute(workers.update().filter_by(name=name).values(loading=value))

    say(model)
    try:
        yield
    finally:
        say(None)


def sign_off(db: Database, name: str) -> None:
    """Hand back the worker's orders, and take it off the list."""
    with suppress(DatabaseUnavailableError):  # then both run out by themselves
        leases.hand_back(db, leases.is_held_by(name))
        with db.write() as connection:
            connection.execute(workers.delete().where(workers.c.name == name))


def list_workers(db: Database) -> Sequence[sa.Row]:
    """The living ones, each with its `name`, `models` and `device`."""
    query = sa.select(*workers.c["name", "models", "device"]).where(workers.c.alive_until >= db.now)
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


def refuse(db: Database, claimant: Claimant, claim: Claim, reason: str) -> None:
    """Give up an order whose models will not load here.

    One broken machine must not fail a job that others can render. So the job's orders that need
    these models fail only once no worker is left to try.
    """
    if claimant.job_id is None and leave_to_others(db, claimant, claim):
        leases.hand_back(db, leases.is_held(claim))
        return
    alike = (orders.c.job_id == claim.job_id) & (orders.c.model_set == claim.model_set)
    leases.fail(db, leases.is_held(claim) | (leases.IS_WAITING & alike), reason)


def leave_to_others(db: Database, claimant: Claimant, claim: Claim) -> bool:
    """False if all have refused. Their refusals are then forgotten, so that `retry` is tried."""
    row = {"worker": claimant.name, "model_set": claim.model_set, "until": db.now + REFUSAL_S}
    # Committed before the count, or two workers that fail at once would each rely on the other.
    with db.write() as connection:
        connection.execute(db.insert(refusals).values(row).on_conflict_do_nothing())
    serving = {worker.name for worker in list_workers(db) if claim.model in worker.models}
    same = refusals.c.model_set == claim.model_set
    with db.write() as connection:
        untried = serving - set(connection.scalars(sa.select(refusals.c.worker).where(same)))
        if not untried:
            connection.execute(refusals.delete().where(same))
    return bool(untried)
