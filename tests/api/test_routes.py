import io
import json

import numpy as np
import pytest
import soundfile
import sqlalchemy as sa
from click.testing import CliRunner
from fastapi.testclient import TestClient

from takesmith.api.app import MAX_BODY_BYTES, create_app
from takesmith.api.results import Filters
from takesmith.cli.main import main
from takesmith.cli.results import results
from takesmith.db.database import Database
from takesmith.db.orders import job_orders
from takesmith.db.tables import jobs
from takesmith.db.tokens import create_token, tokens
from takesmith.export.mp3 import Mp3Encoder
from tests.exporting import tone, toned
from tests.queueing import count_rows, enqueue, finish_all, finish_next, numbered


def body(*texts, **more):
    return {"lines": [{"text": text} for text in texts or ["Hello there."]], **more}


def submit(client, *texts, **more):
    response = client.post("/jobs", json=body(*texts, **more))
    assert response.status_code == 201, response.text
    return response.json()


def clip(level=0.3):
    file = io.BytesIO()
    soundfile.write(file, tone(1, level=level), 22_050, format="WAV")
    return file.getvalue()


def test_every_route_but_health_and_two_lists_needs_a_token(client):
    stranger = TestClient(client.app)
    paths = stranger.get("/openapi.json").json()["paths"]
    assert stranger.get("/health").json() == {"status": "ok", "workers": 0}
    del paths["/health"], paths["/v1/audio/models"], paths["/v1/audio/voices"]
    assert len(paths) >= 10
    for path, methods in paths.items():
        for method, operation in methods.items():
            assert operation["security"]
            url = path.format(job=1, take=1, voice="clip:0", model="tts-1")
            for headers in ({}, {"Authorization": "Bearer tks_wrong"}):
                assert (
                    stranger.request(method, url, headers=headers, content="{").status_code == 401
                )


def test_tokens_are_hashed_and_can_be_revoked_and_rotated(env, db):
    def token(*arguments):
        return CliRunner().invoke(main, ["token", *arguments], env={"TAKESMITH_DB": env.db})

    def signed_in(secret):
        return TestClient(create_app(env, db), headers={"Authorization": f"Bearer {secret}"})

    secret = token("create", "studio").stdout.strip()
    with db.read() as connection:
        assert secret[4:] not in str(connection.execute(sa.select(tokens)).all())
    assert "studio" in token("list").stdout
    submit(signed_in(secret))
    assert (token("revoke", "1").exit_code, token("revoke", "2").exit_code) == (0, 2)
    assert signed_in(secret).get("/jobs").status_code == 401
    assert len(signed_in(token("rotate", "1").stdout.strip()).get("/jobs").json()) == 1
    assert signed_in(secret).get("/jobs").status_code == 401


def test_a_token_sees_only_its_own(sign_in, db):
    mine, theirs = sign_in(), sign_in()
    submit(theirs)
    enqueue(db, ["From the command line."])
    finish_all(db)
    assert mine.get("/jobs").json() == mine.get("/results?job=1&job=2").json()["rows"] == []
    for number in (1, 2, 10**30):
        reads = ["/jobs/{}", "/jobs/{}/stream", "/takes/{}/audio", "/takes/{}/trace"]
        answers = [mine.get(path.format(number)) for path in reads]
        answers += [mine.post(f"/jobs/{number}/{verb}") for verb in ("cancel", "retry")]
        answers.append(mine.delete(f"/jobs/{number}"))
        assert {answer.status_code for answer in answers} == {404}
    assert submit(mine)["state"] == "waiting"  # the same line, but their take is not reused
    assert submit(theirs)["state"] == "done"


def test_an_idempotency_key_gives_the_same_job(sign_in, db):
    mine, theirs, key = sign_in(), sign_in(), {"Idempotency-Key": "friday"}
    ids = [c.post("/jobs", json=body(), headers=key).json()["id"] for c in (mine, mine, theirs)]
    assert ids[0] == ids[1] != ids[2]
    assert mine.post("/jobs", json=body("Other words."), headers=key).status_code == 409
    assert count_rows(db, jobs) == 2


def test_follow_cancel_retry_and_delete(client, db):
    job = submit(client, "One.", "Two.", "...", name="scene")
    assert job["total"] == 2 and len(job["warnings"]) == 2  # no worker, and a wordless line
    finish_next(db)
    assert client.get("/jobs/1?wait=0.1").json()["unfinished"] == 1
    assert client.post("/jobs/1/cancel").json()["state"] == "cancelled"
    assert client.get("/jobs/1/stream?line=0002").status_code == 409
    assert client.post("/jobs/1/retry").json()["state"] == "waiting"
    finish_next(db)
    assert client.get("/jobs/1?wait=60").json()["counts"]["done"] == 2
    assert client.get("/takes/1/audio").status_code == 200
    assert client.delete("/jobs/1").status_code == 204
    assert client.get("/takes/1/audio").status_code == 404


def test_results_have_the_clis_filters():
    shaping = {"columns", "group_by", "sort", "limit", "offset", "format_"}
    assert {param.name for param in results.params} - shaping == set(Filters.model_fields)


def test_results_are_filtered_and_paged_on_postgresql(env, postgres_url):
    db = Database(postgres_url)
    headers = {"Authorization": f"Bearer {create_token(db, '')[1]}"}
    client = TestClient(create_app(env, db), headers=headers)
    submit(client, *numbered(5), settings={"method": "winner", "n": 4})
    for errors in (0, 1, 0, 2, 0):
        finish_next(db, toned(errors=errors))
    pages = [client.get(f"/results?n=4&n=2&limit=3&offset={offset}").json() for offset in (0, 3)]
    assert [(len(page["rows"]), page["next_offset"]) for page in pages] == [(3, 3), (2, None)]
    assert client.get("/results?flagged=true&sort=-wer&columns=line,wer").json()["rows"] == [
        {"line": "0004", "wer": 0.5},
        {"line": "0002", "wer": 0.25},
    ]
    assert client.get("/results?group_by=method&columns=takes").json()["rows"] == [
        {"method": "winner", "takes": 5}
    ]
    for query in ("sort=nothing", "limit=1001", "metod=winner", "n=many"):
        assert client.get(f"/results?{query}").status_code == 422
    db.close()


def test_audio_in_ranges_and_its_trace(client, db):
    submit(client)
    finish_next(db, toned(2))
    whole = client.get("/takes/1/audio")
    assert whole.headers["content-type"] == "audio/mpeg"
    assert whole.headers["cache-control"] == "no-store"
    assert len(soundfile.read(io.BytesIO(whole.content))[0]) == 44_100
    wanted = {"Range": "bytes=100-199", "If-Range": whole.headers["etag"]}
    part = client.get("/takes/1/audio", headers=wanted)
    assert (part.status_code, part.content) == (206, whole.content[100:200])
    assert client.get("/takes/1/audio", headers={"Range": "bytes=999999-"}).status_code == 416
    wav = client.get("/takes/1/audio?format=wav").content
    assert np.array_equal(soundfile.read(io.BytesIO(wav), dtype="int16")[0], tone(2))
    (step,) = client.get("/takes/1/trace").json()
    assert [candidate["hypothesis"] for candidate in step["candidates"]] == ["hi", None]
    assert [(each["in_take"], each["why"][:4]) for each in step["candidates"]] == [
        (True, "won:"),
        (False, "lost"),
    ]


def test_a_long_take_streams_as_one_encoding(client, db):
    submit(client)
    finish_next(db, toned(15))
    encoder = Mp3Encoder(22_050)
    assert client.get("/jobs/1/stream").content == encoder.encode(tone(15)) + encoder.flush()


def test_a_clip_is_private_and_can_be_deleted(sign_in):
    mine, theirs = sign_in(), sign_in()
    voice = mine.post("/clips?name=narrator", content=clip()).json()["voice"]
    job = body(settings={"model": "humaneness", "voice": voice})
    assert [row["name"] for row in mine.get("/clips").json()] == ["narrator"]
    assert mine.post("/jobs", json=job).status_code == 201
    assert theirs.get("/clips").json() == []
    assert theirs.post("/jobs", json=job).status_code == 422
    assert theirs.delete(f"/clips/{voice}").status_code == 404
    assert mine.delete(f"/clips/{voice}").status_code == 204
    assert mine.post("/jobs", json=job).status_code == 422
    for content in (b"not audio", clip(level=0)):
        assert mine.post("/clips", content=content).status_code == 422


def test_a_request_names_no_path_and_no_repository(client, db, tmp_path):
    path = str(tmp_path / "voice.onnx")
    student = {"model": "neutts", "options": {"student": str(tmp_path)}}
    requests = [
        body(settings={"model_dir": str(tmp_path)}),
        body(settings={"voice": path}),
        body(settings={"voice": "voice.onnx"}),
        body(settings={"model": "humaneness", "voice": str(tmp_path / "clip.wav")}),
        body(settings=student | {"method": "save-beam"}),
        body(settings=student | {"method": "single"}),
        {"lines": [{"text": "Hi."}, {"text": "Hi.", "voice": path}]},
        {"lines": [{"text": "Hi.", "speaker": "Ann"}], "cast": {"Ann": {"voice": path}}},
        {"lines": [{"text": "Hi.", **student}]},
        *(
            {"lines": [{"text": "Hi.", "speaker": "Ann"}], "cast": {"Ann": role}}
            for role in (student, {"model": "files"}, {"model": "kokoro", "voice": "voice.bin"})
        ),
        {
            "lines": [{"text": "Hi.", "speaker": "Ann"}],
            "settings": {"model": "mini"},
            "cast": {"Ann": {"options": student["options"]}},
        },
        {"lines": [{"text": "Hi.", "model": "server", "options": {"model": path}}]},
        {
            "lines": [{"text": "Hi."}],
            "settings": {"model": "server"},
            "cast": {"Ann": {"options": {"extra": {"ref_audio": path}}}},
        },
    ]
    for request in requests:
        response = client.post("/jobs", json=request)
        assert response.status_code == 422 and "takes no paths" in response.text
    for field in ("model", "recogniser", "profile"):
        assert client.post("/jobs", json=body(settings={field: "some/repo"})).status_code == 422
    assert count_rows(db, jobs) == 0


def test_a_cast_gives_a_speaker_a_model_and_is_checked_as_settings_are(client, db):
    lines = [{"text": "Hi.", "speaker": "Ann"}, {"text": "Ho."}]
    for role in ({"model": "some/repo"}, {"options": {"noise": 9}}, {"options": {"url": "x"}}):
        assert client.post("/jobs", json={"lines": lines, "cast": {"Ann": role}}).status_code == 422
    assert count_rows(db, jobs) == 0
    job = client.post("/jobs", json={"lines": lines, "cast": {"Ann": {"model": "kokoro"}}}).json()
    assert [order.model for order in job_orders(db, job["id"])] == ["kokoro", "piper"]


def test_no_video_is_read_or_written(client, tmp_path):
    assert "is a video" in client.post("/scripts?name=film.MKV", content=b"film").text
    job = client.post("/jobs", json=body()).json()["id"]
    response = client.post(f"/jobs/{job}/delivery", json={"video": str(tmp_path / "film.mp4")})
    assert response.status_code == 422 and "takes no paths" in response.text


def test_bad_bodies_get_a_reason_and_enqueue_nothing(client, db):
    reasons = {
        b"{": "not UTF-8 JSON",
        b'{"lines": [{"text": "caf\xe9"}]}': "not UTF-8 JSON",
        rb'{"lines": [{"text": "\ud83d"}]}': "not UTF-8 JSON",
        b'{"lines": [{"text": "Hi", "cue_end_s": NaN}]}': "not UTF-8 JSON",
        rb'{"lines": [{"text": "Hi"}], "name": "\u0000"}': "NUL",
        b'{"lines": []}': "at least 1",
        b'{"lines": [{"text": "Hi", "mood": "sad"}]}': "mood",
        b'{"lines": [{"text": "Hi"}], "settings": {"n": 17}}': "settings.n",
        b'{"lines": [{"id": "a", "text": "Hi"}, {"id": "a", "text": "Ho"}]}': "already used",
        b'{"lines": [{"text": "%s"}]}' % (b"a" * 20_001): "20000 characters",
        b'{"lines": [%s]}' % b",".join([b"{}"] * 100_001): "at most 100,000 lines",
    }
    for content, reason in reasons.items():
        response = client.post(
            "/jobs", content=content, headers={"Content-Type": "application/json"}
        )
        assert response.status_code == 422 and reason in response.json()["detail"]
    assert count_rows(db, jobs) == 0


@pytest.mark.parametrize("path", ["/jobs", "/clips"])
def test_a_body_over_the_limit_is_refused_with_or_without_a_length(client, path):
    half = b" " * (MAX_BODY_BYTES // 2 + 1)
    for content in (half * 2, iter([half] * 2)):
        response = client.post(path, content=content)
        assert response.status_code == 413 and "50 MB" in response.json()["detail"]


def test_json_needs_its_content_type_and_may_have_a_byte_order_mark(client):
    content = json.dumps(body()).encode("utf-8-sig")
    answers = [
        client.post("/jobs", content=content, headers={"Content-Type": f"application/{kind}"})
        for kind in ("x-www-form-urlencoded", "json")
    ]
    assert [answer.status_code for answer in answers] == [415, 201]


def test_a_database_that_is_down_is_503_and_not_named(env, tmp_path):
    response = TestClient(create_app(env, Database(f"sqlite:///{tmp_path}"))).get("/health")
    assert response.status_code == 503 and str(tmp_path) not in response.text
