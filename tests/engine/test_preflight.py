"""All that a large model lacks is named at once, before anything is downloaded."""

import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from huggingface_hub import constants

from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.models.neutts.spec import CODEC
from takesmith.engine.renderer import Renderer
from takesmith.engine.runtime import Runtime, machine
from takesmith.engine.settings import Settings
from takesmith.errors import ModelUnavailableError


@pytest.fixture
def requests(monkeypatch, tmp_path):
    """What is asked of a hub on which NeuCodec is gated, and refused as Hugging Face refuses it."""
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.command)
            gated = "neucodec" in self.path
            self.send_response(401 if gated else 200)
            self.send_header(*("X-Error-Code", "GatedRepo") if gated else ("ETag", "1"))
            self.send_header("Content-Length", "0")
            self.end_headers()

        do_GET = do_HEAD

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        files = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", files)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        yield asked
        server.shutdown()


def refusal(runtime, **changes):
    settings = Settings(model="neutts", voice="clip:a", options={"transcript": "Hi."}, **changes)
    with pytest.raises(ModelUnavailableError) as error:
        Renderer(runtime).load(resolve(Line(id="a", text="Hi."), settings).settings)
    return str(error.value).splitlines()


@pytest.mark.parametrize("has_extra", [True, False])
def test_the_extra_the_gate_and_the_memory(requests, monkeypatch, tmp_path, has_extra):
    monkeypatch.setattr(machine, "main_memory_gb", lambda: 4.0)
    if not has_extra:
        monkeypatch.setitem(sys.modules, "torchaudio", None)
    *extra, gate, memory = refusal(Runtime(tmp_path))
    assert ["takesmith[gpu]" in row for row in extra] == [True] * (not has_extra)
    assert gate == CODEC.access_advice and "https://huggingface.co/neuphonic/neucodec" in gate
    assert "take 6.3 GB on cpu, which has 4.0 GB" in memory
    assert requests == ["HEAD", "HEAD"]


def test_a_folder_of_the_users_needs_no_access_but_still_a_device(requests, tmp_path):
    (tmp_path / "codec").mkdir()
    (problem,) = refusal(Runtime(tmp_path, "cuda:99"), model_dir=str(tmp_path))
    assert "no GPU cuda:99" in problem and not requests
