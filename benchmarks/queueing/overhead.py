"""The time from one stored take to the next when rendering is free: `overhead QUEUED TIMED`."""

import sys
import time

import numpy as np
import sqlalchemy as sa

from benchmarks.queueing.rig import sentences, services, worker
from takesmith.db.database import Database
from takesmith.db.tables import takes
from takesmith.engine.settings import Settings
from tests.queueing import count_rows, enqueue
from tests.stand_ins import render_with


def main(queued: int, timed: int) -> None:
    with services() as queues:
        for name, env in queues.items():
            render_with("benchmarks.queueing.canned:CannedRenderer")
            db = Database.open(env)
            enqueue(db, sentences(queued), Settings())
            with worker(env):
                while count_rows(db, takes) <= timed:
                    time.sleep(0.5)
            with db.read() as connection:
                stored = connection.scalars(sa.select(takes.c.created_at).order_by(takes.c.id))
                gaps = np.diff(stored.all()[: timed + 1]) * 1000
            print(f"{name}: mean {gaps.mean():.1f} ms, p99 {np.quantile(gaps, 0.99):.1f} ms")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
