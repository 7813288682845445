"""Delete a 1 GB job from a nearly full disk while a render runs: `deleting FOLDER FREE_MB TAKE_S`.

FOLDER must be an empty file system of its own, of about 1.3 GB, since this fills it.
"""

import os
import shutil
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from benchmarks.queueing.canned import RATE, TAKE
from benchmarks.queueing.rig import sentences
from takesmith.db import leases
from takesmith.db.database import Database
from takesmith.db.tables import takes
from takesmith.environment import Environment
from tests.queueing import WORKER, enqueue, make_take
from tests.services import Command, wait_until
from tests.stand_ins import render_with

RENDERED_LINES = 200


def store_job(db: Database, size_mb: float, take_s: float) -> int:
    """Noise does not compress, so a take has two bytes a sample."""
    take = replace(TAKE, pcm=make_take(samples=round(take_s * RATE)).pcm)
    job_id = enqueue(db, sentences(round(size_mb * 1e6 / take.pcm.nbytes)))
    while claim := leases.claim_next(db, WORKER):
        leases.finish(db, claim, take, claim.take_key)
    return job_id


def stored_times(db: Database, since: float) -> np.ndarray:
    query = sa.select(takes.c.created_at).where(takes.c.created_at > since).order_by(takes.c.id)
    with db.read() as connection:
        return np.array(connection.scalars(query).all())


def free_mb(folder: Path) -> float:
    return shutil.disk_usage(folder).free / 1e6


def main(folder: Path, scratch: Path, room_mb: float, take_s: float) -> None:
    url = f"sqlite:///{folder}/takes.db"
    render_with("tests.queueing:steady_renderer")
    env = Environment(scratch, url)
    with closing(Database.open(env)) as db:
        job_id = store_job(db, 1000, take_s)
        store_job(db, 200, take_s)  # it lies behind the first, so shrinking the file must move it
    script, started = scratch / "script.txt", time.time()
    script.write_text("\n".join(sentences(RENDERED_LINES)))
    render = Command(
        env, scratch / "render.log", "render", script, "-n", 2, "--out", scratch / "out"
    )
    wait_until(lambda: len(stored_times(db, started)))
    with (folder / "filler").open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, round((free_mb(folder) - room_mb) * 1e6))

    start, least = time.time(), free_mb(folder)
    delete = Command(env, scratch / "delete.log", "delete", job_id, "--yes")
    while delete.process.poll() is None:
        least = min(least, free_mb(folder))
        time.sleep(0.005)
    end = time.time()
    print(
        f"delete: exit {delete.wait()} after {end - start:.1f} s. {delete.log.read_text()}", end=""
    )
    print(f"free: {room_mb:.0f} MB before, {least:.1f} MB at least, {free_mb(folder):.0f} MB after")
    status, times = render.wait(), stored_times(db, started)
    gaps = np.diff(times)
    during = (times[1:] > start) & (times[:-1] < end)
    print(f"render: exit {status}, {during.sum()} of {len(times)} takes during the delete")
    print(f"longest gap: {gaps[during].max():.2f} s then, {gaps[~during].max():.2f} s otherwise")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch), *map(float, sys.argv[2:]))
