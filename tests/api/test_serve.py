"""Against a real server and its worker process."""

import io
import signal

import httpx
import pytest
import soundfile

from takesmith.db.tokens import create_token, revoke_token
from takesmith.db.workers import list_workers
from takesmith.export.mp3 import Mp3Encoder
from tests.gated import gated_line
from tests.services import wait_until


def submit(client, text):
    job = {"lines": [{"text": text}], "settings": {"n": 2, "profile": "none"}}
    return f"/jobs/{client.post('/jobs', json=job).json()['id']}"


def test_the_stream_starts_early_and_is_the_take_encoded_once(served):
    with served.client() as client:
        job = submit(client, gated_line("one"))
        with client.stream("GET", f"{job}/stream") as response:
            pieces = response.iter_bytes()
            first = next(pieces)
            assert client.get(job).json()["state"] == "running"
            served.release()
            streamed = first + b"".join(pieces)
        (row,) = client.get("/results", params={"job": job.split("/")[-1]}).json()["rows"]
        wav = client.get(f"/takes/{row['take']}/audio?format=wav").content
        assert client.get(f"{job}/stream").content == streamed  # a late listener hears it all
    pcm, rate = soundfile.read(io.BytesIO(wav), dtype="int16")
    encoder = Mp3Encoder(rate)
    assert streamed == encoder.encode(pcm) + encoder.flush()


def test_a_stream_ends_with_an_error_when_its_worker_dies_and_the_line_still_renders(served):
    with served.client() as client:
        job = submit(client, gated_line("two"))
        with client.stream("GET", f"{job}/stream") as response:
            served.release("die")
            with pytest.raises(httpx.RemoteProtocolError):
                response.read()
        served.release()
        assert client.get(job, params={"wait": 60}).json()["state"] == "done"
    assert "Traceback" not in served.command.log.read_text()


def test_revoking_a_token_ends_its_stream(served):
    token_id, secret = create_token(served.db, "brief")
    with served.client(secret) as client:
        job = submit(client, gated_line("three"))
        with client.stream("GET", f"{job}/stream") as response:
            revoke_token(served.db, token_id)
            served.release()
            with pytest.raises(httpx.RemoteProtocolError):
                response.read()


def test_a_port_in_use_is_explained(served, start_command):
    second = start_command(served.env, "serve", "--port", httpx.URL(served.link).port)
    assert second.wait() == 2 and "Cannot listen" in second.log.read_text()


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 0), (signal.SIGKILL, -9)])
def test_the_worker_ends_with_the_server(own_server, number, status):
    assert own_server.link.startswith("http://127.0.0.1:")
    wait_until(lambda: list_workers(own_server.db))
    own_server.command.process.send_signal(number)
    assert own_server.command.wait() == status
    wait_until(lambda: not list_workers(own_server.db), 30)  # sooner than its lease runs out
