"""`server` and `files`, through every path that a job can take."""

import base64
import io
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import soundfile
from click.testing import CliRunner
from fastapi.testclient import TestClient

from takesmith.api.app import create_app
from takesmith.cli.main import main
from takesmith.db.jobs import get_job
from takesmith.db.tokens import create_token
from takesmith.engine.catalog import MODELS
from takesmith.engine.models.spec import VoiceInfo
from takesmith.testing.tones import RATE, speak
from takesmith.worker.dispatch import wait
from takesmith.worker.options import default_options
from takesmith.worker.worker import Worker
from tests.services import variables, wait_until
from tests.speech_server import Reply, SpeechServer
from tests.stand_ins import render_with

KEY = "sk-hunter2"
LINES = {"a": "One red fox ran home.", "b": "Two blue owls flew away."}
SERVER = ("--model", "server", "--option", "model=mock", "--voice", "ann")
FILES = ("--model", "files", "--option", "folder=ann")


@pytest.fixture
def db_url(migrated_sqlite, tmp_path):
    return f"sqlite:///{shutil.copy(migrated_sqlite, tmp_path)}"


@pytest.fixture
def env(env):
    render_with("tests.doubles:tone_listening_renderer")
    return env


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    """Besides the server, a script and two readings of it. Bob's has a wrong word."""
    monkeypatch.chdir(tmp_path)
    Path("scene.csv").write_text("id,text\n" + "".join(f"{k},{v}\n" for k, v in LINES.items()))
    for reader, word in (("ann", "owls"), ("bob", "bats")):
        Path(reader).mkdir()
        for name, text in LINES.items():
            soundfile.write(f"{reader}/{name}.wav", speak(text.replace("owls", word)), RATE)
    with SpeechServer().running() as server:
        monkeypatch.setenv("TAKESMITH_SERVER_URL", server.url)
        monkeypatch.setenv("TAKESMITH_SERVER_KEY", KEY)
        yield server


def run(env, *args, status=0):
    result = CliRunner(env=variables(env)).invoke(main, list(args), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def heard(env, *args):
    return [row["hypothesis"] for row in json.loads(run(env, *args, "--format", "json").stdout)]


@pytest.mark.render_process
@pytest.mark.parametrize("model", [SERVER, FILES], ids=["server", "files"])
def test_with_no_broker(env, model):
    assert heard(env, "render", "scene.csv", "--out", "out", *model) == [*LINES.values()]
    assert Path("out/b.mp3").exists()


def test_a_misread_recording_is_flagged_with_no_advice_to_retake_it(env):
    said = run(env, "render", "scene.csv", "--model", "files", "--option", "folder=bob").stderr
    assert "Line b is flagged (words)" in said and "retake" not in said


def test_through_celery_and_an_outage_with_the_key_kept_nowhere(
    env, redis_url, start_worker, server, tmp_path, monkeypatch
):
    env, outage = replace(env, broker=redis_url), iter([Reply(503, KEY.encode())] * 2)
    server.answer = lambda body: next(outage, None)
    worker = start_worker(env, "--model", "server", "--model", "files")
    monkeypatch.delenv("TAKESMITH_SERVER_URL")  # only the worker needs it
    for out, model in (("one", SERVER), ("two", FILES)):
        assert heard(env, "render", "scene.csv", "--out", out, *model) == [*LINES.values()]
    assert "answered 503" in worker.log.read_text()
    written = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert not [path for path in written if KEY.encode() in path.read_bytes()]


def test_the_api_serves_the_server_and_refuses_files(env, db):
    token = create_token(db, "")[1]
    client = TestClient(create_app(env, db), headers={"Authorization": f"Bearer {token}"})

    def submit(**settings):
        return client.post("/jobs", json={"lines": [{"text": LINES["a"]}], "settings": settings})

    wait(env, db, submit(model="server", voice="ann").json()["id"])
    assert [row["hypothesis"] for row in client.get("/results").json()["rows"]] == [LINES["a"]]
    assert "no paths" in submit(model="files", options={"folder": "ann"}).json()["detail"]
    offered = {model["name"]: model["default_method"] for model in client.get("/models").json()}
    assert offered["server"] == "retry" and "files" not in offered


def test_a_study_compares_two_readers_and_the_server(env, tmp_path, monkeypatch):
    Path("suite.toml").write_text("""
        script = "scene.csv"
        judges = ["parakeet"]
        settings = [
            { model = "files", options = { folder = "ann" } },
            { model = "files", options = { folder = "bob" } },
            { model = "server", method = "single" },
        ]
    """)
    monkeypatch.chdir("ann")  # a suite's paths start from its own folder
    run(env, "bench", "run", "../suite.toml")
    listing = ("--group-by", "setting", "--columns", "parakeet_wer", "--format", "json")
    rows = json.loads(run(env, "results", *listing).stdout)
    assert {row["setting"]: row["parakeet_wer"] for row in rows} == {
        "model=files options.folder=ann": 0,
        "model=files options.folder=bob": 0.1,
        "single model=server": 0,
    }


def test_doctor_checks_a_server_and_does_not_wait_for_one_that_is_down(env, server):
    run(env, "doctor", *FILES)
    assert "a take is mono audio" in run(env, "doctor", *SERVER).stdout
    server.answer = lambda body: Reply(503)
    assert "answered 503" in run(env, "doctor", *SERVER, status=1).stdout


def test_an_unknown_option_is_not_blamed_on_the_script(env):
    refused = run(env, "submit", "scene.csv", "--option", "warmth=1", status=2).stderr
    assert refused == "Error: piper has no option warmth; its options are speaker, noise\n"


def test_voices_lists_the_models_that_answer(env, monkeypatch):
    def listing(name, voices):
        monkeypatch.setitem(vars(MODELS[name]), "voices", voices)

    for name in MODELS:
        listing(name, lambda: [])
    listing("piper", lambda: 1 / 0)
    listing("server", lambda: [VoiceInfo("ann", "en-GB"), VoiceInfo("jan", "de")])
    result = run(env, "voices", "--language", "en", "--format", "json")
    assert [(row["model"], row["voice"]) for row in json.loads(result.stdout)] == [
        ("server", "ann")
    ]
    assert "Cannot list the voices of piper" in result.stderr


def test_equal_lines_cost_a_server_one_request(env, server):
    Path("barks.txt").write_text("Halt there.\n" * 40)
    run(env, "render", "barks.txt", "--out", "out", *SERVER)
    before = {path: path.stat().st_ino for path in Path("out").glob("*.mp3")}
    Path("barks.txt").write_text("Halt there.\n" * 40 + "Pass on.\n")
    run(env, "render", "barks.txt", "--out", "out", *SERVER)
    assert server.inputs == ["Halt there.", "Pass on."]
    assert len(before) == 40 and all(path.stat().st_ino == old for path, old in before.items())


def test_a_clip_is_sent_with_its_words(env, server):
    Path("clone.csv").write_text(f"text,voice,voice text\nGo home.,ann/a.wav,{LINES['a']}\n")
    run(env, "render", "clone.csv", "--model", "server")
    (body,) = server.bodies
    kind, _, data = body["ref_audio"].partition(",")
    assert (kind, body["ref_text"]) == ("data:audio/wav;base64", LINES["a"])
    sent, original = (
        soundfile.read(file)[0] for file in (io.BytesIO(base64.b64decode(data)), "ann/a.wav")
    )
    assert sent == pytest.approx(original, abs=1e-4)


@pytest.mark.parametrize(
    ("option", "sent", "direction"),
    [
        ("tags=square", ["Oh [laugh] not you.", "[clear throat] Go home. [sigh]"], "softly, yawn"),
        (
            "model=orpheus-3b",
            ["Oh <laugh> not you.", "Go <yawn> home. <sigh>"],
            "clear throat, softly",
        ),
        ("tags=auto", ["Oh not you.", "Go home."], "laugh, clear throat, softly, yawn, sighs"),
    ],
)
def test_sounds_keep_their_places_for_a_model_that_reads_tags(env, server, option, sent, direction):
    text = "Oh [laugh] not you. [pause 1s] [clear throat] [softly] Go <yawn> home. *sighs*"
    Path("tags.txt").write_text(text)
    options = ("--model", "server", "--option", option, "--method", "single")
    run(env, "render", "tags.txt", *options)
    assert server.inputs == sent and server.bodies[0]["instructions"] == direction


def test_moving_a_sound_makes_a_new_take(env, server):
    for text in ("Oh [laugh] not you. Go.", "Oh not [laugh] you. Go.", "Oh [laugh] not you. Run."):
        Path("tags.txt").write_text(text)
        run(env, "render", "tags.txt", *SERVER, "--option", "tags=square", "--method", "single")
        assert server.inputs[-1] == text


def signed_in(env, db):
    token = create_token(db, "")[1]
    return TestClient(create_app(env, db), headers={"Authorization": f"Bearer {token}"})


def post_job(client, text, **settings):
    settings = {"model": "server", "method": "single"} | settings
    return client.post("/jobs", json={"lines": [{"text": text}], "settings": settings})


def test_the_api_lets_no_option_name_a_file_or_an_address(env, db, server):
    client = signed_in(env, db)
    for options in (
        {"extra": {"ref_audio": server.url}},
        {"extra": {"ref_audio": "ann"}},
        {"extra": {"references": [{"audio_path": "ann/a.wav"}]}},
        {"extra": {"language": {"path": "ann/a.wav"}}},
        {"model": "../ann"},
        {"model": server.url},
    ):
        assert "no paths" in post_job(client, "Hi.", options=options).json()["detail"]
    assert "no paths" in post_job(client, "Hi.", voice="ann/a.wav").json()["detail"]
    extra = {"task_type": "Base", "extra_params": {"temperature": 0.7}}
    assert post_job(client, "Hi.", options={"model": "Qwen/Qwen3-TTS", "extra": extra}).is_success


def test_an_outage_shows_in_the_status_and_holds_up_no_other_job(env, db, server, monkeypatch):
    monkeypatch.setattr("takesmith.worker.worker.PATIENCE_S", 0.1)
    down = Reply(503, b"loading", {"Retry-After": "1"})
    server.answer = lambda body: down if body["input"] == "Second half." else None
    one, other = signed_in(env, db), signed_in(env, db)
    post_job(one, "First half. [pause 1s] Second half.", options={"model": "large"})
    post_job(other, "Go home.", method="retry")
    options = default_options(env)
    worker = Worker(env, db, options.runtime, options.claimant())
    assert worker.step() and worker.step()
    assert get_job(db, 2).state == "done"
    note = "Waiting to try again. The speech server answered 503: loading"
    assert note in one.get("/jobs/1").json()["warnings"] and note in run(env, "status", "1").stderr
    server.answer = lambda body: None
    wait_until(lambda: worker.step() and not get_job(db, 1).unfinished)
    status = one.get("/jobs/1").json()
    assert (status["state"], status["warnings"]) == ("done", [])
    assert server.inputs.count("First half.") == 1
