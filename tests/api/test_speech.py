"""`POST /v1/audio/speech` on a real server, through OpenAI's own client."""

import base64
import io
import json
import re
import subprocess
from urllib.parse import unquote

import httpx2
import numpy as np
import openai
import pytest
import soundfile
from fastapi.testclient import TestClient

from takesmith.api.openai_names import VOICES
from takesmith.api.speech import SpeechRequest, to_settings
from takesmith.api.speech_text import without_stray_words
from takesmith.db.jobs import get_job
from takesmith.db.tables import State
from takesmith.engine.audio import from_pcm, resample
from takesmith.ffmpeg import find_ffmpeg
from takesmith.testing.tones import RATE, ToneRecogniser
from tests.gated import gated_line
from tests.services import wait_until

TEXT = "One red fox ran home."
ASK = {"model": "tts-1", "voice": "alloy", "input": TEXT}


@pytest.fixture
def connect(served):
    url, _, token = served.link.partition("#token=")
    with httpx2.Client(trust_env=False) as http:
        yield lambda key=token: openai.OpenAI(base_url=f"{url}v1", api_key=key, http_client=http)


@pytest.fixture
def speech(connect):
    return connect().audio.speech


def heard(audio, rate):
    return " ".join(word.text for word in ToneRecogniser().words(resample(audio, rate, RATE)))


@pytest.mark.parametrize("format_", ["wav", "flac", "opus"])
def test_a_file_is_the_checked_take(speech, format_):
    reply = speech.with_raw_response.create(**ASK, response_format=format_)
    assert reply.headers["Takesmith-Flags"] == "none"
    assert heard(*soundfile.read(io.BytesIO(reply.content), dtype="float32")).startswith(TEXT[:-1])


def test_the_default_is_mp3(speech):
    assert soundfile.info(io.BytesIO(speech.create(**ASK).content)).format == "MP3"


def test_raw_samples_are_streamed_at_24_khz_before_the_line_is_done(served, speech):
    ask = ASK | {"input": gated_line("speech"), "response_format": "pcm"}
    with speech.with_streaming_response.create(**ask) as reply:
        pieces = reply.iter_bytes()
        first = next(pieces)
        assert get_job(served.db, int(reply.headers["Takesmith-Job"])).unfinished
        served.release("speech")
        pcm = np.frombuffer(first + b"".join(pieces), "<i2")
    assert heard(from_pcm(pcm), 24_000) == ask["input"]


def test_a_client_that_leaves_cancels_its_job(served, speech):
    with speech.with_streaming_response.create(**ASK | {"input": gated_line("leaver")}) as reply:
        job_id = int(reply.headers["Takesmith-Job"])
    try:
        wait_until(lambda: get_job(served.db, job_id).state == State.CANCELLED, 20)
    finally:
        served.release("leaver")


def test_instructions_and_settings_reach_the_job_and_flags_come_back(served, speech):
    more = {"instructions": "slow", "speed": 1.1, "extra_body": {"settings": {"max_seconds": 0.48}}}
    ask = ASK | {"model": "piper", "voice": "en_US-john-medium", "response_format": "wav"}
    headers = speech.with_raw_response.create(**ask, **more).headers
    with served.client() as client:
        (row,) = client.get("/results", params={"job": headers["Takesmith-Job"]}).json()["rows"]
    assert (row["direction"], row["voice"]) == ("slow; 1.1x", "en_US-john-medium")
    assert headers["Takesmith-Flags"] == "words capped"


def test_aac_and_a_voice_given_as_an_object(speech):
    aac = speech.create(**ASK | {"voice": {"id": "alloy"}}, response_format="aac").content
    decode = [find_ffmpeg(), *f"-f aac -i - -ar {RATE} -ss 0.064 -f f32le -".split()]
    audio = np.frombuffer(subprocess.run(decode, input=aac, capture_output=True).stdout, "<f4")
    assert "red fox ran" in heard(audio, RATE)


@pytest.mark.parametrize("format_", ["pcm", "wav"])
def test_events_carry_the_same_audio(speech, format_):
    ask = ASK | {"response_format": format_}
    reply = speech.with_raw_response.create(**ask, stream_format="sse", speed=None)
    *deltas, done = (json.loads(event[6:]) for event in reply.text.split("\n\n")[:-1])
    assert reply.headers["Content-Type"].startswith("text/event-stream")
    assert done["type"] == "speech.audio.done"
    audio = b"".join(base64.b64decode(delta["audio"]) for delta in deltas)
    assert len(audio) == len(speech.create(**ask).content)


@pytest.mark.parametrize("text", ["😀", "*smiles*", "...", " ", "<b></b>", "Спасибо!"])
def test_a_line_with_nothing_to_say_is_a_short_silence(speech, text):
    audio, rate = soundfile.read(io.BytesIO(speech.create(**ASK | {"input": text}).content))
    assert 0.2 < len(audio) / rate < 0.5 and not audio.any()


def test_a_stray_word_is_left_out_and_named(speech):
    ask = ASK | {"input": "One red 狐狸 fox 😀 ran home.", "response_format": "wav"}
    reply = speech.with_raw_response.create(**ask)
    assert heard(*soundfile.read(io.BytesIO(reply.content), dtype="float32")) == TEXT
    assert unquote(reply.headers["Takesmith-Left-Out"]) == "狐狸"


def test_a_foreign_word_with_a_respelling_is_no_stray():
    text = '[Москва](Moscow), <sub alias="Tokyo">東京</sub> or 北京'
    kept = "[Москва](Moscow), [東京](Tokyo) or  "
    assert without_stray_words(text, "en") == (kept, ["北京"])


@pytest.mark.parametrize("model", ["tts-1", "kokoro", "server"])
def test_openais_voices_are_all_different(model):
    asked = (SpeechRequest(input=TEXT, model=model, voice=voice) for voice in VOICES)
    assert len({to_settings(each).voice for each in asked}) == 13


def test_a_listed_voice_brings_its_model():
    assert to_settings(SpeechRequest(**ASK | {"voice": "bf_emma"})).model == "kokoro"


def test_models_and_voices_are_listed(served, connect):
    assert {"tts-1", "piper"} <= {model.id for model in connect().models.list()}
    with served.client() as client:
        assert {"id": "server", "name": "server"} in client.get("/v1/audio/models").json()["models"]
        voices = client.get("/v1/audio/voices?model=kokoro").json()["voices"]
    assert {"nova", "af_heart"} <= {voice["id"] for voice in voices}


def test_with_no_token_the_lists_tell_nothing_of_this_server(client):
    stranger = TestClient(client.app)
    models = [model["id"] for model in stranger.get("/v1/audio/models").json()["models"]]
    assert models == ["tts-1", "tts-1-hd", "gpt-4o-mini-tts", "piper", "kokoro"]
    assert stranger.get("/v1/audio/voices").json()["voices"][0] == {"id": "alloy", "name": "alloy"}
    wrong = {"Authorization": "Bearer tks_wrong"}
    assert stranger.get("/v1/audio/voices", headers=wrong).status_code == 401


def test_it_needs_a_token(connect):
    with pytest.raises(openai.AuthenticationError):
        connect("tks_wrong").audio.speech.create(**ASK)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model": "nope"}, "no model"),
        ({"model": "files"}, "takes no paths"),
        ({"voice": "/etc/voice.onnx"}, "takes no paths"),
        ({"input": "Это целое предложение написано по-русски."}, "cannot read"),
        ({"input": "a" * 20_001}, "at most 20000"),
        ({"response_format": "wma"}, "mp3"),
        ({"speed": 1.5, "model": "neutts"}, "takes no speed"),
    ],
)
def test_what_cannot_be_honoured_is_refused(speech, change, message):
    with pytest.raises(openai.UnprocessableEntityError) as caught:
        speech.create(**ASK | change)
    assert re.search(message, caught.value.body["message"])


def test_with_no_worker_it_says_so_and_leaves_nothing_queued(client):
    assert client.post("/v1/audio/speech", json=ASK).status_code == 503
    assert client.get("/jobs/1").json()["unfinished"] == 0 and client.get("/jobs").json() == []


def test_one_model_is_found_and_a_wrong_name_is_told_only_what_the_api_offers(connect, speech):
    assert connect().models.retrieve("tts-1").id == "tts-1"
    with pytest.raises(openai.NotFoundError):
        connect().models.retrieve("tts1")
    for wrong, offered in (({"model": "tts1"}, "tts-1, "), ({"voice": "aloy"}, "GET /voices")):
        with pytest.raises(openai.UnprocessableEntityError, match=offered) as caught:
            speech.create(**ASK | wrong)
        assert not re.search("files|onnx", str(caught.value))
