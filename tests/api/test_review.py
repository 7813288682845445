"""The desk's routes. A worker with the tone model renders in this process."""

import errno
import io
import os
import zipfile
from dataclasses import replace

import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient

from takesmith.api.app import create_app
from takesmith.cli.main import main
from takesmith.db import leases
from takesmith.db.tokens import create_token
from takesmith.db.workers import announce, loading
from takesmith.engine.runtime import Runtime
from takesmith.script import read_lexicon
from takesmith.worker.worker import Worker
from tests.queueing import WORKER, enqueue, finish_next, numbered
from tests.stand_ins import render_with

RENDERER = "tests.gated:renderer"
SCENE = """id,speaker,text
a,Ann,Ysolde is at the gate.
b,Bo,Über the typo hill we go.
c/1,Ann,Tell YSOLDE to wait.
"""
QUICK = ("--method", "single", "--profile", "none")


class Desk:
    """A script that was rendered from the command line, and the routes of its job."""

    def __init__(self, env, db, folder):
        render_with(RENDERER)
        self.env, self.folder = env, folder
        self.worker = Worker(self.env, db, Runtime(folder / "cache"), WORKER)
        app = create_app(env, db, own_secret="own")
        self.client = TestClient(app, headers={"Authorization": "Bearer own"})
        (folder / "scene.csv").write_text(SCENE, "utf-8")
        self.job = 1
        self.render()

    def cli(self, *arguments):
        variables = {"TAKESMITH_DB": self.env.db}
        result = CliRunner(env=variables).invoke(main, [*map(str, arguments)])
        assert result.exit_code == 0, result.output
        return result.output

    def render(self, *options):
        out = self.folder / "out"
        return self.cli("render", self.folder / "scene.csv", "--out", out, *QUICK, *options)

    def ask(self, method, route, job=None, **body):
        """As the page does, it goes on with the version that a pronunciation makes."""
        response = self.client.request(
            method, f"/jobs/{job or self.job}/{route}", json=body or None
        )
        assert response.is_success, response.text
        if route.startswith("pronunciation") and method != "POST":
            self.job = response.json()["job"]
        while self.worker.step():
            pass
        return response.json()

    def takes(self, line, job=None):
        return self.ask("GET", f"takes?line={line}", job)["takes"]

    def shipping(self, line, job=None):
        (take,) = (take for take in self.takes(line, job) if take["ships"])
        return take

    def latest(self):
        return self.client.get("/jobs").json()[0]["id"]


@pytest.fixture
def desk(env, db, tmp_path):
    return Desk(env, db, tmp_path)


@pytest.fixture(params=["sqlite", "postgresql"])
def desk_on_each_database(request, env, db, tmp_path):
    if request.param == "postgresql":
        env = replace(env, db=request.getfixturevalue("postgres_url"))
        db = type(db)(env.db)
        request.addfinalizer(db.close)
    return Desk(env, db, tmp_path)


def test_lines_are_found_marked_and_approved(desk_on_each_database):
    desk = desk_on_each_database
    found = {
        "": ["a", "b", "c/1"],
        "speaker=Ann": ["a", "c/1"],
        "search=üBER": ["b"],
        "search=%25": [],
        "flagged=true": ["b"],
        "flagged=false&speaker=Bo": [],
    }
    assert {query: desk.ask("GET", f"line-ids?{query}") for query in found} == found
    (line,) = desk.ask("GET", "lines?line=b&line=nowhere")
    (wrong,) = line["wrong"]
    assert (line["text"][wrong["start"] : wrong["end"]], wrong["heard"]) == ("typo", "zypo")
    assert (wrong["start_s"], wrong["end_s"]) == pytest.approx((0.4, 0.56), abs=0.05)

    assert desk.ask("PUT", "approval", line="b", take=line["take"])["line"]["approved"]
    assert desk.ask("GET", "line-ids?approved=false") == ["a", "c/1"]
    overview = {"flagged": 0, "approved": 1, "speakers": ["Ann", "Bo"], "chapters": []}
    assert desk.ask("GET", "overview") == overview
    assert desk.ask("POST", "retakes", flagged=True) == {"lines": []}
    desk.ask("DELETE", "approval?line=b")
    assert desk.ask("GET", "line-ids?flagged=true") == ["b"]

    desk.ask("PUT", "pronunciation", word="typo", say="tie poe")
    assert desk.ask("GET", "line-ids?flagged=true") == []
    desk.ask("DELETE", "pronunciation?word=typo")
    assert desk.shipping("b")["take"] == line["take"]


def test_an_approval_belongs_to_the_audio_and_outlasts_an_edit(desk):
    first = desk.shipping("a")["take"]
    desk.ask("PUT", "approval", line="a", take=first)
    desk.ask("POST", "retakes", lines=["a"], direction="slow, like a walrus")
    old, new = desk.takes("a")
    assert (new["ships"], new["approved"], old["settings"]["direction"]) == (True, False, None)
    assert "walrus" in new["notes"][0] and len(new["peaks"]) == len(old["peaks"]) > 0
    assert desk.ask("PUT", "choice", line="a", take=first)["line"]["approved"]
    (desk.folder / "scene.csv").write_text(SCENE + "d,Bo,One more.\n", "utf-8")
    desk.render()
    assert desk.ask("GET", "line-ids?approved=true", job=2) == ["a"]


def test_a_pronunciation_is_tried_decided_kept_and_withdrawn(desk):
    desk.ask("POST", "retakes", lines=["a"])
    chosen, other = desk.shipping("a")["take"], desk.shipping("b")["take"]
    entry = {"word": "Ysolde", "say": "Izolda"}
    trial = desk.ask("POST", "pronunciation-trials", line="a", **entry)["id"]
    tried = desk.shipping("a", trial)
    assert tried["hypothesis"] == "Izolda is at the gate." and desk.shipping("a")["take"] == chosen

    decided = desk.ask("PUT", "pronunciation", **entry)
    assert decided["lines"] == ["a", "c/1"] and "line a" in decided["warnings"][0]
    assert (desk.shipping("a")["take"], desk.shipping("b")["take"]) == (tried["take"], other)
    assert "Izolda" in desk.shipping("c/1")["hypothesis"]
    assert desk.ask("DELETE", "pronunciation?word=Ysolde")["lines"] == ["a", "c/1"]
    assert desk.shipping("a")["take"] == chosen and len(desk.takes("a")) == 2

    desk.ask("PUT", "pronunciation", **entry)
    said = desk.render()
    assert "0 to render" in said and "no longer applies" not in said
    assert desk.shipping("a", desk.latest())["take"] == tried["take"]


def test_the_later_of_a_decision_and_a_lexicon_wins_and_is_named(desk):
    def render_with(content):
        lexicon.write_bytes(content)
        said = desk.render("--lexicon", lexicon)
        return said, desk.shipping("a", desk.latest())["hypothesis"].split()[0]

    lexicon = desk.folder / "lexicon.csv"
    render_with(b"word,say\nYsolde,Old\nhill,hil\n")
    desk.ask("PUT", "pronunciation", job=2, word="Ysolde", say="Desk")
    downloaded = desk.client.get(f"/jobs/{desk.job}/lexicon.csv").content
    said, word = render_with(b"word,say\nYsolde,Old\n")
    assert word == "Desk" and "as decided in review" in said
    said, word = render_with(downloaded)
    assert read_lexicon(lexicon) == {"Ysolde": "Desk", "hill": "hil"}
    assert word == "Desk" and "review" not in said
    said, word = render_with(b"word,say\nYsolde,New\n")
    assert word == "New" and "as the lexicon now says" in said
    render_with(b"word,say\nYsolde,Old\n")
    desk.ask("DELETE", "pronunciation?word=Ysolde")
    assert desk.shipping("a")["hypothesis"].startswith("Old")


def test_a_pronunciation_keeps_a_direction_that_was_chosen(desk):
    desk.ask("POST", "retakes", lines=["a"], direction="slow")
    desk.ask("PUT", "pronunciation", word="Ysolde", say="Izolda")
    take = desk.shipping("a")
    assert (take["settings"]["direction"], take["hypothesis"][:6]) == ("slow", "Izolda")


def test_a_pronunciation_can_be_decided_while_the_job_waits(client, db):
    lines = [{"text": "Hail Ysolde."}] * 2
    client.post("/jobs", json={"lines": lines})
    client.post("/jobs/1/retakes", json={"lines": ["0002"]})
    running = leases.claim_next(db, WORKER)
    assert client.put("/jobs/1/pronunciation", json={"word": "Ysolde", "say": "Iz"}).is_success
    with db.read() as connection:
        assert not leases.still_held(connection, running)
    assert [finish_next(db).line.pronunciations for _ in lines] == [{"Ysolde": "Iz"}] * 2
    assert client.get("/jobs/2").json()["state"] == "done"


def test_bad_decisions_change_nothing(desk):
    before, take = desk.takes("a"), desk.shipping("b")["take"]
    refusals = [
        ("POST", "retakes", {"lines": ["a"], "voice": "/tmp/voice.onnx"}, "takes no paths"),
        ("POST", "retakes", {"lines": ["a", "z"]}, "no line z"),
        ("PUT", "choice", {"line": "a", "take": take}, "has no take"),
        ("PUT", "approval", {"line": "a", "take": 10**30}, "has no take"),
        ("PUT", "pronunciation", {"word": "Tristan", "say": "x"}, "No line"),
        ("PUT", "pronunciation", {"word": "Ysolde", "say": "ɪzoʊld"}, "slashes"),
        ("DELETE", "pronunciation?word=Ysolde", None, "was decided"),
        ("POST", "pronunciation-trials", {"line": "b", "word": "Ysolde", "say": "x"}, "not have"),
        ("POST", "delivery", {"audio": "m4b", "cover": "cover.jpg"}, "takes no paths"),
        ("GET", "takes?line=%00", None, "line"),
    ]
    for method, route, body, reason in refusals:
        response = desk.client.request(method, f"/jobs/1/{route}", json=body)
        assert response.is_client_error and reason in response.json()["detail"], route
    assert desk.takes("a") == before and desk.ask("GET", "lexicon")["decided"] == {}


def test_other_tokens_cannot_reach_a_job(desk, client):
    paths = client.get("/openapi.json").json()["paths"]
    routes = [(m, path) for path, methods in paths.items() if "{job}" in path for m in methods]
    assert len(routes) > 15
    for method, path in routes:
        assert client.request(method, path.format(job=1), json={}).status_code == 404, path
    assert client.get("/token", headers={"Authorization": "Bearer own"}).status_code == 401


def test_the_own_token_can_repeat_a_submission(desk):
    job, key = {"lines": [{"text": "Hello."}]}, {"Idempotency-Key": "once"}
    assert [desk.client.post("/jobs", json=job, headers=key).json()["id"] for _ in "ab"] == [2, 2]


def test_the_delivery_holds_the_takes_that_ship(desk):
    desk.ask("POST", "retakes", lines=["a"])
    response = desk.client.post("/jobs/1/delivery", json={"audio": "wav"})
    desk.cli("export", 1, "--out", desk.folder / "wav", "--audio", "wav")
    archive = zipfile.ZipFile(io.BytesIO(response.content))
    written = {path.name: path.read_bytes() for path in (desk.folder / "wav").glob("[!.]*")}
    assert {name: archive.read(name) for name in archive.namelist()} == written
    assert len(written) == 4 and response.headers["Takesmith-Missing"] == "0"


def test_an_upload_is_read_and_names_no_path(client):
    script = "speaker,text,voice\nAnn,Zorblax owes $5.,me.wav\nBo,...,\n"
    response = client.post("/scripts?name=../../scene.csv", content=script)
    reading = response.json()
    (row,) = reading["lines"]
    assert row["line"] == {"id": "0001", "speaker": "Ann", "text": "Zorblax owes $5."}
    assert (row["unsure"], reading["names"]) == ("Zorblax", {"Zorblax": 1})
    assert "five dollars" in row["spoken"] and len(reading["warnings"]) == 2
    assert client.post("/jobs", json={"lines": [row["line"]]}).status_code == 201
    for name in ("empty.csv", "..", "a" * 900 + ".txt"):
        refusal = client.post(f"/scripts?name={name}", content="")
        assert refusal.status_code == 422 and "takesmith-" not in refusal.text + response.text


def test_a_long_name_is_no_server_error(desk):
    upload = desk.client.post(f"/scripts?name={'語' * 150}.txt", content="Hello.")
    assert upload.json()["lines"][0]["spoken"] == "Hello."
    long = desk.client.post("/jobs/1/delivery", json={"audio": "wav", "name": "語" * 150 + "/{id}"})
    assert long.status_code == 200


@pytest.mark.parametrize(
    ("path", "writer", "code", "status", "reason"),
    [
        ("/scripts?name=a.txt", "pathlib.Path.write_bytes", errno.ENOSPC, 507, "disk is full"),
        ("/scripts?name=a.txt", "tempfile.mkdtemp", errno.EROFS, 500, "Read-only"),
        ("/jobs/1/delivery", "os.replace", errno.ENOSPC, 507, "disk is full"),
        ("/jobs/1/delivery", "zipfile.ZipFile.write", errno.EDQUOT, 507, "disk is full"),
        ("/jobs/1/delivery", "os.replace", errno.ENAMETOOLONG, 422, "too long"),
    ],
)
def test_a_scratch_disk_that_fails_says_how(desk, monkeypatch, path, writer, code, status, reason):
    def fail(*_, **__):
        raise OSError(code, os.strerror(code), "/secret")

    with monkeypatch.context() as patch:
        patch.setattr(writer, fail)
        response = desk.client.post(path, json={"audio": "wav"})
    assert response.status_code == status and reason in response.json()["detail"]
    assert "secret" not in response.text


def test_a_delivery_whose_encoder_is_killed_says_so(desk, monkeypatch):
    (faulty := desk.folder / "ffmpeg").write_text("#!/bin/sh\nkill -9 $$")
    faulty.chmod(0o755)
    monkeypatch.setattr("takesmith.ffmpeg.find_ffmpeg", lambda: str(faulty))
    response = desk.client.post("/jobs/1/delivery", json={"audio": "m4b"})
    assert (response.status_code, response.json()["detail"]) == (500, "FFmpeg was stopped: Killed")


def test_a_tokens_caps(env, db):
    secret = create_token(db, "", max_queued=2, max_priority=-5)[1]
    client = TestClient(create_app(env, db), headers={"Authorization": f"Bearer {secret}"})

    def submit(count, **more):
        lines = [{"text": text} for text in numbered(count)]
        return client.post("/jobs", json={"lines": lines, **more})

    assert [submit(3).status_code, submit(1, priority=0).status_code] == [429, 422]
    assert submit(2).json()["priority"] == -5
    assert client.post("/jobs/1/retakes", json={"lines": ["0001"]}).status_code == 429
    finish_next(db)
    client.post("/jobs/1/cancel")
    assert submit(3).status_code == 201  # one of them is reused, and so not queued
    assert client.post("/jobs/1/retry").status_code == 429
    assert client.post("/v1/audio/speech", json={"input": "Hello."}).status_code == 429
    CliRunner().invoke(
        main, ["token", "cap", "1", "--max-queued", "9"], env={"TAKESMITH_DB": env.db}
    )
    assert client.get("/token").json() == {"id": 1, "max_queued": 9, "max_priority": None}


def test_a_job_says_what_it_waits_for_and_a_retake_goes_first(client, db):
    enqueue(db, numbered(3))
    assert client.post("/jobs", json={"lines": [{"text": "Hello."}]}).json()["ahead"] == 3
    client.post("/jobs/2/retakes", json={"lines": ["0001"]})
    announce(db, WORKER, "cpu")
    assert leases.claim_next(db, WORKER).job_id == 2
    with loading(db, WORKER.name, "piper"):
        assert client.get("/jobs/2").json()["loading"] == "piper"
    assert client.get("/jobs/2").json()["loading"] is None
