import re
import shutil
from contextlib import contextmanager
from dataclasses import dataclass

import httpx2
import pytest
from fastapi.testclient import TestClient

from takesmith.api.app import create_app
from takesmith.db.database import Database
from takesmith.db.tokens import create_token
from takesmith.environment import Environment
from tests.services import Command, wait_until
from tests.stand_ins import render_with


@pytest.fixture
def db_url(request, migrated_sqlite, tmp_path):
    """SQLite, unless the test asks for both."""
    if getattr(request, "param", None) == "postgresql":
        return request.getfixturevalue("postgres_url")
    return f"sqlite:///{shutil.copy(migrated_sqlite, tmp_path)}"


@pytest.fixture
def sign_in(env, db):
    """Each call gives a client with a new token. No worker runs: tests finish the orders."""
    app = create_app(env, db)
    return lambda: TestClient(app, headers={"Authorization": f"Bearer {create_token(db, '')[1]}"})


@pytest.fixture
def client(sign_in):
    return sign_in()


@dataclass
class Served:
    """A real `takesmith serve`, whose worker holds a line at a gate until `release` is called."""

    env: Environment
    db: Database
    command: Command
    link: str

    def client(self, token=None):
        url, _, first = self.link.partition("#token=")
        headers = {"Authorization": f"Bearer {token or first}"}
        return httpx2.Client(base_url=url, headers=headers, timeout=120, trust_env=False)

    def release(self, label, outcome="go"):
        """Let the line with this label through its gate, once."""
        (self.env.home / "gate.new").write_text(outcome)
        (self.env.home / "gate.new").rename(self.env.home / f"gate-{label}")


@contextmanager
def serving(folder, broker=None, command="serve", port=0, renderer="tests.gated:renderer"):
    render_with(renderer)
    env = Environment(folder, f"sqlite:///{folder / 'takes.db'}", broker)
    options = ["--port", port, "--threads", 1, *["--no-browser"] * (command == "review")]
    command = Command(env, folder / "serve.log", command, *options)
    db = Database.open(env)
    try:
        wait_until(lambda: "#token=" in command.log.read_text())
        yield Served(env, db, command, re.search(r"http://\S+", command.log.read_text())[0])
    finally:
        command.kill()
        db.close()
        print(command.log.read_text())


@pytest.fixture(scope="package")
def served(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served")) as server:
        yield server
