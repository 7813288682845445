"""How long a killed worker's line waits for another worker, with the default lease."""

import time

from benchmarks.queueing.rig import services, worker
from takesmith.db.database import Database
from takesmith.db.workers import list_workers
from tests.queueing import ENDLESS, column, enqueue, started
from tests.services import wait_until
from tests.stand_ins import render_with


def main() -> None:
    with services() as queues:
        render_with("tests.queueing:unruly_renderer")
        env = queues["PostgreSQL"]
        db = Database.open(env)
        enqueue(db, [ENDLESS])
        with worker(env) as first:
            wait_until(lambda: started(env))
            with worker(env):
                wait_until(lambda: len(list_workers(db)) == 2)
                first.kill()
                killed = time.perf_counter()
                wait_until(lambda: column(db, "attempt") == [2])
                print(f"Taken up after {time.perf_counter() - killed:.1f} s")


if __name__ == "__main__":
    main()
