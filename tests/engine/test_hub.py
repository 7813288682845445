"""Fetching from a small hub on this machine, into a cache that another tool has used."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from huggingface_hub import constants

from takesmith.engine.models.piper import model, spec
from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.hub import Repo
from takesmith.engine.settings import Settings
from takesmith.errors import ModelUnavailableError

VOICE = {"language": {"code": "de_DE"}, "quality": "low", "num_speakers": 1, "files": {}}
FILES = {
    "config.json": b"{}",
    "a.bin": b"first",
    "b.bin": b"second",
    "voices.json": json.dumps({"de_DE-anna-low": VOICE}).encode(),
}
REPO = Repo("some/model", spec.REPO.revision)


@pytest.fixture
def asked(monkeypatch, tmp_path):
    paths = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            name = self.path.rpartition("/")[2]
            tree = [{"type": "file", "path": n, "size": len(d), "oid": n} for n, d in FILES.items()]
            body = json.dumps(tree).encode() if "/tree/" in self.path else FILES[name]
            self.send_response(200)
            self.send_header("ETag", name.encode().hex())
            self.send_header("X-Repo-Commit", REPO.revision)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body * (self.command == "GET"))

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        files = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", files)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        yield paths
        server.shutdown()


@pytest.fixture
def snapshot(tmp_path):
    (folder := tmp_path / "models--some--model/snapshots" / REPO.revision).mkdir(parents=True)
    (folder / "a.bin").write_bytes(FILES["a.bin"])
    return folder


def test_a_partial_snapshot_is_completed_and_then_needs_no_request(asked, snapshot):
    assert (REPO.fetch("*.bin") / "b.bin").read_bytes() == b"second"
    asked.clear()
    assert REPO.fetch("*.bin") == snapshot and not asked


def test_another_tools_files_serve_offline(asked, snapshot, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert REPO.fetch("a.bin") == snapshot


@pytest.mark.parametrize(
    ("voice", "message"),
    [("de_DE-anna-low", "Cannot download the voice"), ("de_DE-nobody-low", "There is no voice")],
)
def test_a_listed_voice_is_told_from_an_unknown_one(asked, tmp_path, voice, message):
    with pytest.raises(ModelUnavailableError, match=message):
        model.load(Settings(voice=voice), Runtime(tmp_path))
