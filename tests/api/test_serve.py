"""Against a real server and its worker process."""

import io
import signal
from dataclasses import replace

import httpx2
import pytest
import soundfile

from takesmith.db import leases
from takesmith.db.live import record_commit
from takesmith.db.tokens import create_token, revoke_token
from takesmith.db.workers import list_workers
from takesmith.export.mp3 import Mp3Encoder
from tests.api.conftest import serving
from tests.exporting import tone
from tests.gated import gated_line
from tests.queueing import WORKER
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
            served.release("one")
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
            served.release("two", "die")
            with pytest.raises(httpx2.RemoteProtocolError):
                response.read()
        served.release("two")
        assert client.get(job, params={"wait": 60}).json()["state"] == "done"
    assert "Traceback" not in served.command.log.read_text()


def test_revoking_a_token_ends_its_stream(served):
    token_id, secret = create_token(served.db, "brief")
    with served.client(secret) as client:
        job = submit(client, gated_line("three"))
        with client.stream("GET", f"{job}/stream") as response:
            revoke_token(served.db, token_id)
            served.release("three")
            with pytest.raises(httpx2.RemoteProtocolError):
                response.read()


def test_a_stream_ends_with_an_error_when_no_worker_is_left(tmp_path, redis_url):
    with serving(tmp_path, redis_url) as server, server.client() as client:
        job = submit(client, "Hello there.")
        claim = leases.claim_next(server.db, WORKER)
        record_commit(server.db, claim.id, claim.attempt, 0, tone(1), 22_050)
        with client.stream("GET", f"{job}/stream") as response:
            assert response.status_code == 200
            leases.renew(server.db, [claim], lease_s=0)
            with pytest.raises(httpx2.RemoteProtocolError):
                response.read()


def test_a_port_in_use_and_a_bad_broker_are_explained(served, start_command):
    second = start_command(served.env, "serve", "--port", httpx2.URL(served.link).port)
    third = start_command(replace(served.env, broker="rabbit"), "serve", "--port", 0)
    assert second.wait() == 2 and "Cannot listen" in second.log.read_text()
    assert third.wait() == 2 and "must be a Redis URL" in third.log.read_text()


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 0), (signal.SIGKILL, -9)])
def test_streams_and_the_worker_end_with_the_server(tmp_path, number, status):
    with serving(tmp_path) as server, server.client() as client:
        assert server.link.startswith("http://127.0.0.1:")
        submit(client, "Hello there.")
        with client.stream("GET", f"{submit(client, gated_line('last'))}/stream") as response:
            server.command.process.send_signal(number)
            with pytest.raises(httpx2.TransportError):
                response.read()
        assert server.command.wait() == status
        wait_until(lambda: not list_workers(server.db))
    log = server.command.log.read_text()
    assert "s of audio" in log and "Traceback" not in log
