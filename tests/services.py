"""Real servers and worker processes, started and stopped by the tests."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import pytest
import redis

from takesmith.db.database import Database
from takesmith.environment import Environment
from tests.stand_ins import FAKE_RENDERER, SITE, render_with

ROOT = Path(__file__).parents[1]
EMPTY_DATABASE = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid();
    SELECT setval(oid, 1, false) FROM pg_class WHERE relkind = 'S';
    SET session_replication_role = replica;  -- so that foreign keys are not checked
    DO $$ DECLARE name text; BEGIN
        FOR name IN SELECT tablename FROM pg_tables
        WHERE schemaname = 'public' AND tablename <> 'alembic_version'
        LOOP EXECUTE format('DELETE FROM %I', name); END LOOP;
    END $$
"""


def wait_until(condition, timeout_s=120):
    """Return the condition's first true value."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Server:
    stop_signal = signal.SIGKILL
    user = None

    def start(self):
        self.process = subprocess.Popen(
            self.command, cwd=self.folder, user=self.user, stdout=self.log, stderr=self.log
        )
        wait_until(lambda: self.process.poll() is not None or self.answers())
        assert self.process.poll() is None, (self.folder / "log").read_text()

    def stop(self):
        """As abruptly as a crash."""
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    def restart(self, down_s=0.0):
        self.stop()
        time.sleep(down_s)
        self.start()

    @contextmanager
    def running(self):
        # Not under pytest's own folder, which another user may not enter.
        with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w") as self.log:
            self.folder = Path(folder)
            self.prepare()
            self.start()
            try:
                yield self
            finally:
                self.stop()


class Redis(Server):
    def prepare(self):
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}/0"
        self.command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]

    def answers(self):
        with suppress(redis.ConnectionError), redis.Redis.from_url(self.url) as client:
            return client.ping()

    def flush(self):
        with redis.Redis.from_url(self.url) as client:
            client.flushall()


class Postgres(Server):
    """It listens only on a socket in its own private folder."""

    stop_signal = signal.SIGQUIT
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root

    def __init__(self, fsync=False):
        self.fsync = fsync
        self.names = (f"test{number}" for number in itertools.count())

    def prepare(self):
        installed = os.pathsep.join(map(str, Path("/usr/lib/postgresql").glob("*/bin")))
        initdb = shutil.which("initdb") or shutil.which("initdb", path=installed)
        assert initdb, "PostgreSQL is not installed"
        if self.user:
            shutil.chown(self.folder, self.user)
        create = [initdb, "data", "--no-sync", "-U", "takesmith", "-E", "UTF8", "--no-locale"]
        subprocess.run(create, cwd=self.folder, user=self.user, check=True, capture_output=True)
        server = Path(initdb).with_name("postgres")
        self.command = [server, "-D", "data", "-h", "", "-k", self.folder, f"--fsync={self.fsync}"]

    def url(self, name):
        return f"postgresql://takesmith@/{name}?host={self.folder}&port=5432"

    def answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url("postgres")):
            return True

    def new_database(self, migrated=True):
        name = next(self.names)
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        if migrated:
            db = Database(self.url(name))
            db.upgrade()
            db.close()
        return self.url(name)


def command_line(*args):
    return [sys.executable, "-m", "takesmith", *map(str, args)]


def variables(env):
    return os.environ | {
        "TAKESMITH_HOME": str(env.home),
        "TAKESMITH_DB": env.db,
        "TAKESMITH_BROKER": env.broker or "",
        "PYTHONPATH": os.pathsep.join([str(SITE), str(ROOT)]),
    }


class Command:
    """A `takesmith` process in a group of its own, so that a signal can reach its children."""

    def __init__(self, env, log, *args):
        self.log = log
        with log.open("w") as file:
            self.process = subprocess.Popen(
                command_line(*args),
                env=variables(env),
                stdout=file,
                stderr=file,
                start_new_session=True,
            )

    def signal_group(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def kill(self):
        if self.process.returncode is None:
            self.signal_group(signal.SIGKILL)
            self.process.wait()

    def wait(self):
        return self.process.wait(120)


@pytest.fixture(scope="session")
def redis_server():
    with Redis().running() as server:
        yield server


@pytest.fixture(scope="session")
def postgres_server():
    with Postgres().running() as server:
        yield server


@pytest.fixture
def redis_url(redis_server):
    redis_server.flush()
    return redis_server.url


@pytest.fixture(scope="session")
def shared_postgres_url(postgres_server):
    return postgres_server.new_database()


@pytest.fixture
def postgres_url(shared_postgres_url):
    """An empty, migrated database. Emptying one is much quicker than making one."""
    with psycopg.connect(shared_postgres_url) as connection:
        connection.execute(EMPTY_DATABASE)
    return shared_postgres_url


@pytest.fixture(scope="session")
def migrated_sqlite(tmp_path_factory):
    path = tmp_path_factory.mktemp("sqlite") / "takes.db"
    Database.open(Environment(path.parent, f"sqlite:///{path}")).close()
    return path


@pytest.fixture(params=["sqlite", "postgresql"])
def db_url(request, tmp_path):
    if request.param == "sqlite":
        path = shutil.copy(request.getfixturevalue("migrated_sqlite"), tmp_path)
        return f"sqlite:///{path}"
    return request.getfixturevalue("postgres_url")


@pytest.fixture
def env(db_url, tmp_path):
    """No broker, the fake renderer, and each database in turn."""
    render_with(FAKE_RENDERER)
    return Environment(tmp_path / "home", db_url)


@pytest.fixture
def db(env):
    database = Database.open(env)
    yield database
    database.close()


@pytest.fixture
def start_command(tmp_path):
    """`start_command(env, *args)` runs takesmith until the test ends."""
    started = []

    def start(env, *args):
        started.append(Command(env, tmp_path / f"command{len(started)}.log", *args))
        return started[-1]

    yield start
    for command in started:
        command.kill()
        print(command.log.read_text())  # pytest shows this if the test failed


@pytest.fixture
def start_worker(start_command):
    return lambda env, *args: start_command(env, "worker", "--threads", 1, *args)
