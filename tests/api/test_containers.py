"""The compose file's commands and health checks, run as plain processes."""

import re
import subprocess
import sys

import pytest
import yaml

from takesmith.db.database import Database
from takesmith.db.tokens import create_token
from takesmith.environment import Environment
from tests.api.conftest import Served
from tests.services import ROOT, free_port, wait_until
from tests.stand_ins import FAKE_RENDERER, render_with

COMPOSE = (ROOT / "docker/compose.yaml").read_text()
SERVICES = yaml.safe_load(COMPOSE)["services"]


def test_no_password_has_a_default_and_only_the_api_is_published():
    assert set(re.findall(r"\$\{\w*PASSWORD(..)", COMPOSE)) == {":?"}
    published = {name: service["ports"] for name, service in SERVICES.items() if "ports" in service}
    assert published == {"api": ["127.0.0.1:8000:8000"]}


def test_the_worker_serves_the_models_that_suit_a_cpu():
    assert SERVICES["worker"]["command"][2::2] == ["piper", "kokoro", "server"]


@pytest.fixture
def env(postgres_server, redis_url, tmp_path, monkeypatch):
    url = postgres_server.new_database(migrated=False)
    monkeypatch.setenv("TAKESMITH_DB", url)
    monkeypatch.setenv("TAKESMITH_BROKER", redis_url)
    render_with(FAKE_RENDERER)
    return Environment(tmp_path, url, redis_url)


def is_healthy(service, port):
    arguments = SERVICES[service]["healthcheck"]["test"][3:]
    arguments = [argument.replace(":8000", f":{port}") for argument in arguments]
    return subprocess.run([sys.executable, ROOT / "docker/health.py", *arguments]).returncode == 0


def test_the_services_become_healthy_and_render_a_line(env, start_command):
    def start(service, *more):
        return start_command(env, *SERVICES[service]["command"], *more)

    port = free_port()
    assert start("migrate").wait() == 0
    assert not is_healthy("api", port) and not is_healthy("worker", port)
    db = Database(env.db)
    token = create_token(db, "")[1]
    running = {
        "api": start("api", "--host", "127.0.0.1", "--port", port),
        "worker": start("worker", "--threads", 1),
        "scheduler": start("scheduler"),
    }
    for service in running:
        wait_until(lambda service=service: is_healthy(service, port))
    with Served(env, db, running["api"], f"http://127.0.0.1:{port}/").client(token) as client:
        client.post("/jobs", json={"lines": [{"text": "Hello."}], "settings": {"n": 2}})
        assert client.get("/jobs/1/stream").headers["content-type"] == "audio/mpeg"
        assert client.get("/jobs/1?wait=60").json()["state"] == "done"
    db.close()
