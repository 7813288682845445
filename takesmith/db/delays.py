"""Orders that wait out an outage in the queue, so that their worker is free for others."""

import sqlalchemy as sa

from takesmith.db import leases
from takesmith.db.database import Database
from takesmith.db.jobs import UNFINISHED
from takesmith.db.leases import Claim
from takesmith.db.tables import State, delays, orders

SHOWN_S = 600  # past its end, since the next try may take minutes to fail


def delay(db: Database, worker: str, claim: Claim, reason: str, seconds: float) -> None:
    """Hand the order back. For that long, this worker leaves all with its settings to others."""
    values = {"until": db.now + seconds, "reason": reason}
    insert = db.insert(delays).values(order_id=claim.id, worker=worker, **values)
    with db.write() as connection:
        connection.execute(delays.delete().where(delays.c.until < db.now - SHOWN_S))
        if leases.end_attempts(connection, leases.is_held(claim), {"state": State.WAITING}):
            key = ["order_id", "worker"]
            connection.execute(insert.on_conflict_do_update(index_elements=key, set_=values))


def delay_note(db: Database, job_id: int) -> str | None:
    """What to tell whoever waits for the job, if an outage holds it up."""
    latest = (
        sa.select(delays.c.reason)
        .join_from(delays, orders)
        .where(orders.c.job_id == job_id, orders.c.state.in_(UNFINISHED))
        .where(delays.c.until >= db.now - SHOWN_S)
        .order_by(delays.c.until.desc())
    )
    with db.read() as connection:
        reason = connection.scalar(latest.limit(1))
    return reason and f"Waiting to try again. {reason}"
