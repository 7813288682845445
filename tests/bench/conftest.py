import json
import shutil
import threading
import time
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from click.testing import CliRunner

from takesmith.cli.main import main
from tests.bench import benching
from tests.stand_ins import render_with


@pytest.fixture
def db_url(request, tmp_path):
    """SQLite, unless a test asks for PostgreSQL."""
    if getattr(request, "param", "sqlite") == "postgresql":
        return request.getfixturevalue("postgres_url")
    return f"sqlite:///{shutil.copy(request.getfixturevalue('migrated_sqlite'), tmp_path)}"


@pytest.fixture
def planted(monkeypatch):
    monkeypatch.setattr(benching, "planted", planted := benching.Planted())
    monkeypatch.setattr("takesmith.worker.worker.calibrate", lambda threads: planted.machine)
    return planted


@pytest.fixture
def env(env, planted):
    """Scheduled runs go by the same made-up clock as the commands that they are compared with."""
    render_with(benching.PLANTED_RENDERER)
    return env


@pytest.fixture
def cli(db_url, planted):
    """`cli(*args, status=0)` runs a command. With `rows=True`, it returns the rows printed."""
    variables = {"TAKESMITH_DB": db_url, "TEST_RENDERER": benching.PLANTED_RENDERER}

    def invoke(*args, status=0, rows=False):
        words = [*map(str, args), *["--format", "json"] * rows]
        result = CliRunner(env=variables).invoke(main, words, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if rows else result.output

    return invoke


@pytest.fixture
def suite(tmp_path):
    return partial(benching.write_suite, tmp_path)


@pytest.fixture
def webhook():
    """A local server with a `url`, the `posts` it got, and the `status` it answers with."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(server.status)
            while server.trickling.is_set():
                self.flush_headers()
                self.send_header("X-More", "soon")
                time.sleep(0.05)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/secret"
        server.posts, server.status = [], 200
        server.trickling = threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.trickling.clear()
        server.shutdown()
