"""Two workers, 200 lines a job, and a disaster in the middle of each. No one steps in."""

import signal
from contextlib import suppress

import pytest
import sqlalchemy as sa
from num2words import num2words

from takesmith.db import leases, tables
from takesmith.db.database import Database, DatabaseUnavailableError
from takesmith.db.jobs import get_job
from takesmith.db.workers import list_workers
from takesmith.environment import Environment
from takesmith.worker.app import make_app, send_wake
from takesmith.worker.dispatch import wake
from tests.queueing import column, count_rows, enqueue, numbered
from tests.services import Command, Postgres, Redis, wait_until
from tests.stand_ins import render_with

LINES = 200


class Cluster:
    def __init__(self, home, redis, postgres):
        self.redis, self.postgres, self.workers = redis, postgres, []
        self.env = Environment(home, postgres.new_database(), redis.url)
        self.db = Database.open(self.env)

    def add_worker(self):
        render_with("tests.queueing:steady_renderer")
        log = self.env.home / f"worker{len(self.workers)}.log"
        self.workers.append(Command(self.env, log, "worker", "--lease-seconds", 3))
        return self.workers[-1]

    def living(self):
        return [worker for worker in self.workers if worker.process.poll() is None]

    def submit(self, count=LINES):
        self.takes_before = count_rows(self.db, tables.takes)
        self.texts = numbered(count)
        self.job_id = enqueue(self.db, self.texts, reuse=False)
        wake(self.env, self.db)

    def done(self):
        with suppress(DatabaseUnavailableError):
            return get_job(self.db, self.job_id).counts["done"]
        return 0

    def get_under_way(self):
        self.submit()
        wait_until(self.done)
        assert self.done() < LINES

    def freeze_in_mid_line(self, worker):
        """Stop the worker and its children, and return the orders that it holds."""
        its = tables.orders.c.worker.contains(f"-{worker.process.pid}-")
        held = sa.select(tables.orders.c.id).where(leases.IS_RUNNING, its)

        def caught():
            worker.signal_group(signal.SIGSTOP)
            with self.db.write() as connection:
                orders = connection.scalars(held.with_for_update(skip_locked=True)).all()
            if not orders:
                worker.signal_group(signal.SIGCONT)
            return orders

        return wait_until(caught)

    def states(self, orders):
        return {state for order in orders for state in column(self.db, "state", order=order)}

    def assert_exactly_once(self):
        wait_until(lambda: self.done() == len(self.texts))
        takes = column(self.db, "take", job=self.job_id)
        assert len(set(takes)) == len(self.texts)
        assert count_rows(self.db, tables.takes) == self.takes_before + len(self.texts)
        assert count_rows(self.db, tables.audio) == self.takes_before + len(self.texts)
        said = [f"Line number {num2words(n).replace('-', ' ')} is here." for n in range(len(takes))]
        heard = column(self.db, "hypothesis", job=self.job_id)
        assert heard == said


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    with Redis().running() as redis, Postgres().running() as postgres:
        cluster = Cluster(tmp_path_factory.mktemp("chaos"), redis, postgres)
        yield cluster
        for worker in cluster.workers:
            worker.kill()
            print(worker.log.read_text())
        cluster.db.close()


@pytest.fixture
def cluster(servers):
    """With two workers that have each loaded their model."""
    fresh = [servers.add_worker() for _ in range(2 - len(servers.living()))]
    wait_until(lambda: len(list_workers(servers.db)) == 2)
    while any("of audio" not in worker.log.read_text() for worker in fresh):
        servers.submit(20)
        servers.assert_exactly_once()
    return servers


def test_a_worker_is_frozen_past_its_lease_and_resumes(cluster):
    cluster.get_under_way()
    frozen = cluster.living()[0]
    held = cluster.freeze_in_mid_line(frozen)
    wait_until(lambda: cluster.states(held) == {"done"})
    frozen.signal_group(signal.SIGCONT)
    wait_until(lambda: "cancelled or taken over" in frozen.log.read_text())
    cluster.assert_exactly_once()


def test_redis_restarts_twice_and_is_flushed(cluster):
    cluster.get_under_way()
    cluster.redis.restart(down_s=0.5)
    cluster.assert_exactly_once()

    cluster.redis.stop()  # this time the workers are idle, and the job's messages are lost
    cluster.submit()
    cluster.redis.start()
    wait_until(cluster.done)
    cluster.redis.flush()
    cluster.assert_exactly_once()

    cluster.submit(2)
    cluster.assert_exactly_once()


def test_postgres_crashes_and_restarts(cluster):
    cluster.get_under_way()
    cluster.postgres.restart(down_s=1)
    cluster.assert_exactly_once()


def test_messages_are_delivered_again_and_again(cluster):
    cluster.get_under_way()
    with make_app(cluster.env) as app:
        assert all(send_wake(app, "piper") for _ in range(2 * LINES))
    cluster.assert_exactly_once()


def test_workers_are_killed(cluster):
    cluster.get_under_way()
    first, second = cluster.living()
    held = cluster.freeze_in_mid_line(first)
    first.kill()
    cluster.freeze_in_mid_line(second)
    second.kill()
    cluster.add_worker()
    cluster.assert_exactly_once()
    assert all(column(cluster.db, "attempt", order=order)[0] > 1 for order in held)
