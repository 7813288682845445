"""Kokoro through every path that a job can take."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
import soundfile
from click.testing import CliRunner
from fastapi.testclient import TestClient

from takesmith.api.app import create_app
from takesmith.cli.main import main
from takesmith.db.tokens import create_token
from takesmith.engine.runtime.hub import Repo
from takesmith.worker.dispatch import wait
from tests.services import variables
from tests.stand_ins import render_with

pytestmark = pytest.mark.parametrize("db_url", ["sqlite"], indirect=True)

UNCHECKED = {"model": "kokoro", "recogniser": "none"}
RENDER = "render", "line.txt", "--out", "out", "--model", "kokoro", "--recogniser", "none"


@pytest.fixture
def env(env, prepared_home, voice_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("line.txt").write_text("Go now.")
    Path("mine.bin").symlink_to(voice_folder / "am_michael.bin")
    render_with("")
    return env


def run(env, *args):
    result = CliRunner(env=variables(env)).invoke(main, list(args), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_a_voice_file_with_no_broker_and_through_celery(env, redis_url, start_worker):
    render = *RENDER, "--voice", "mine.bin", "--no-reuse", "--format", "json"
    (local,) = json.loads(run(env, *render))
    assert soundfile.info("out/0001.mp3").duration == pytest.approx(local["audio_s"], abs=0.01)
    env = replace(env, broker=redis_url)
    start_worker(env, "--model", "kokoro")
    (remote,) = json.loads(run(env, *render))
    assert remote["take"] != local["take"]
    assert remote["pcm_sha256"] == local["pcm_sha256"]


def test_the_api_and_a_study_take_voices_by_name(env, db, model_dir, monkeypatch):
    monkeypatch.setattr(Repo, "fetch", lambda *files, folder: model_dir)
    token = create_token(db, "")[1]
    client = TestClient(create_app(env, db), headers={"Authorization": f"Bearer {token}"})
    job = {"lines": [{"text": "Go now.", "voice": "af_heart(2)+bf_emma"}], "settings": UNCHECKED}
    wait(env, db, client.post("/jobs", json=job).json()["id"])
    (row,) = client.get("/results").json()["rows"]
    assert row["voiced_s"] > 0.3

    Path("suite.toml").write_text("""
        script = "line.txt"
        judges = []
        seeds = [0, 1]
        settings = [{ model = "kokoro", recogniser = "none", voice = "bf_emma" }]
    """)
    run(env, "bench", "run", "suite.toml")
    rows = json.loads(run(env, "results", "--job", "2", "--format", "json"))
    assert len({row["pcm_sha256"] for row in rows}) == 2


def test_voices_lists_them_with_no_download(env):
    listing = "voices", "--model", "kokoro", "--language", "en-GB", "--format", "json"
    assert [row["voice"] for row in json.loads(run(env, *listing))][:2] == ["bf_alice", "bf_emma"]
