"""A Celery worker's resident memory as it renders with real models: `memory LINES N`."""

import sys
import time
from pathlib import Path

from benchmarks.queueing.rig import sentences, services, worker
from takesmith.db.database import Database
from takesmith.db.jobs import get_job
from takesmith.engine.settings import Settings
from takesmith.environment import Environment
from tests.queueing import enqueue


def resident_mb(pid: int) -> float:
    """Of a process and its children."""
    status = Path(f"/proc/{pid}/status").read_text()
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    own = int(status.partition("VmRSS:")[2].split()[0]) / 1024
    return own + sum(resident_mb(int(child)) for child in children)


def main(count: int, n: int) -> None:
    with services() as queues:
        env = queues["PostgreSQL"]
        (env.home / "cache").symlink_to(Environment.read().home / "cache")
        db = Database.open(env)
        job_id = enqueue(db, sentences(count, 2, 8), Settings(n=n), reuse=False)
        with worker(env, "--threads", 1, "--lease-seconds", 900) as process:
            for mark in range(count // 20, count + 1, count // 20):
                while (job := get_job(db, job_id)).total - job.unfinished < mark:
                    time.sleep(1)
                print(
                    f"{job.counts['done']:,} takes: {resident_mb(process.pid):.0f} MB", flush=True
                )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
