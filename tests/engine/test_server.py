import base64
import html
import json
import os
import random
import threading
import time
import traceback
from email.utils import formatdate
from itertools import pairwise
from urllib.parse import quote

import pytest

from takesmith.engine.audio import from_pcm
from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.models.server import asking as adapter
from takesmith.engine.models.server import connection
from takesmith.engine.renderer import Watch
from takesmith.engine.settings import Settings
from takesmith.errors import InputError, ModelUnavailableError, TakesmithError
from takesmith.testing.contract import AdapterContract
from takesmith.testing.tones import RATE, ToneRecogniser
from tests.doubles import tone_listening_renderer
from tests.engine.search.scripted import RUNTIME
from tests.services import free_port
from tests.speech_server import Reply, SpeechServer, in_tones

KEY = "sk-hunter2"
TEXT = "One red fox ran home."
WORDS = ["crimson", "badgers", "quietly", "crossed", "several", "ancient", "bridges", "towards"]
WORDS += ["distant", "northern", "villages", "tonight"]


@pytest.fixture(autouse=True)
def server(monkeypatch):
    monkeypatch.setattr(adapter, "FIRST_WAIT_S", 0.005)
    with SpeechServer().running() as server:
        monkeypatch.setenv("TAKESMITH_SERVER_URL", server.url)
        monkeypatch.setenv("TAKESMITH_SERVER_KEY", KEY)
        yield server


@pytest.fixture
def renderer():
    return tone_listening_renderer(RUNTIME)


def make_order(text=TEXT, direction=None, options=(), **settings):
    settings = Settings(model="server", options={"sample_rate": RATE, **dict(options)}, **settings)
    return resolve(Line(id="a", text=text, direction=direction), settings)


def first_then_usual(*replies):
    left = iter(replies)
    return lambda body: next(left, None)


class TestContract(AdapterContract):
    @pytest.fixture
    def order(self):
        return make_order()


def test_a_request_carries_the_line_its_direction_and_the_key(server, renderer):
    options = {"model": "kokoro", "voice_suffix": ".wav"}
    take = renderer.render(make_order(direction="weary", voice="ann", options=options))
    ((path, headers, body, _),) = server.requests
    assert (path, headers["Authorization"]) == ("/v1/audio/speech", f"Bearer {KEY}")
    assert body == {
        "model": "kokoro",
        "voice": "ann.wav",
        "input": TEXT,
        "instructions": "weary",
        "response_format": "wav",
        "language": "English",
        "seed": body["seed"],
    }
    assert (take.scores.wer, take.device) == (0, "remote")


@pytest.mark.parametrize("no_length", [b"\xff" * 4, bytes(4)])
def test_a_reply_is_resampled_and_may_have_a_streaming_header(server, renderer, no_length):
    audio = bytearray(in_tones(TEXT))
    audio[4:8] = audio[40:44] = no_length
    server.answer = lambda body: Reply(body=bytes(audio))
    take = renderer.render(make_order(options={"sample_rate": 24_000}))
    assert (take.sample_rate, take.audio_s, take.scores.wer) == (24_000, 0.84, 0)


def test_a_fifth_of_takes_corrupted_costs_few_requests_and_ships_no_wrong_line(server, renderer):
    server.fault_rate, rng = 0.2, random.Random(0)
    texts = [" ".join(rng.sample(WORDS, 7)) for _ in range(320)]
    wrong = []
    for start in range(0, len(texts), 16):
        for index, take in renderer.render_many([*map(make_order, texts[start : start + 16])]):
            said = " ".join(word.text for word in ToneRecogniser().words(from_pcm(take.pcm)))
            wrong += [take] * (said != texts[start + index])
    corrupted = sum(asked != said for asked, said, _ in server.takes)
    assert 0.15 < corrupted / len(server.takes) < 0.25
    assert len(server.requests) <= 1.4 * len(texts)
    assert len(wrong) < 0.01 * len(texts) and all("words" in take.flags for take in wrong)


def test_a_fault_that_the_server_always_makes_is_flagged_after_two_requests(server, renderer):
    slips = [TEXT.replace("red ", ""), *[TEXT.replace("fox", "box")] * 9]
    server.answer = first_then_usual(*(Reply(body=in_tones(text)) for text in slips))
    take = renderer.render(make_order())
    assert (take.flags, take.scores.wrong_words, len(server.requests)) == (("words",), ("fox",), 3)


def test_requests_overlap_up_to_their_bound(server, renderer, monkeypatch):
    monkeypatch.setenv("TAKESMITH_SERVER_REQUESTS", "3")
    server.delay_s = 0.1
    takes = dict(renderer.render_many([make_order(word) for word in WORDS[:9]]))
    assert server.most_at_once == 3
    assert [takes[index].scores.hypothesis for index in range(9)] == WORDS[:9]


def test_lines_wait_for_a_server_that_is_not_up_yet(renderer, monkeypatch):
    port, delays, up = free_port(), [], SpeechServer()
    monkeypatch.setenv("TAKESMITH_SERVER_URL", f"http://127.0.0.1:{port}/v1")
    running = up.running(port)

    def on_delay(reason):
        delays.append(str(reason))
        if len(delays) == 6:
            running.__enter__()

    try:
        assert renderer.render(make_order(), Watch(on_delay=on_delay)).scores.wer == 0
    finally:
        running.__exit__(None, None, None)
    assert "Cannot reach" in delays[0] and len(up.requests) == 1


@pytest.mark.parametrize("failure", [Reply(503), Reply(500), Reply(502), Reply(200, b"<html>")])
def test_an_outage_of_any_kind_is_waited_out(server, renderer, failure):
    server.answer = first_then_usual(*[failure] * 2 * adapter.TRIES)
    assert renderer.render(make_order()).scores.wer == 0


def test_the_waits_grow(server, renderer):
    server.answer = first_then_usual(*[Reply(503)] * 7)
    renderer.render(make_order())
    waits = [later[3] - earlier[3] for earlier, later in pairwise(server.requests)]
    assert all(wait >= 0.75 * 0.005 * 2**index for index, wait in enumerate(waits))


def test_retry_after_holds_back_every_line(server, renderer, monkeypatch):
    monkeypatch.setenv("TAKESMITH_SERVER_REQUESTS", "1")
    server.answer = first_then_usual(Reply(429, headers={"Retry-After": "0.4"}))
    takes = dict(renderer.render_many([make_order(word) for word in WORDS[:4]]))
    assert [take.flags for take in takes.values()] == [()] * 4
    assert server.requests[1][3] - server.requests[0][3] >= 0.4


def test_retry_after_is_read_in_both_forms_and_bounded():
    assert 50 < connection.retry_after(formatdate(time.time() + 60, usegmt=True)) <= 60
    headers = "7", "-1", "nan", "1e99", "soon", ""
    assert [*map(connection.retry_after, headers)] == [7, 0, 0, 3600, None, None]


def test_a_waiting_line_can_be_stopped(server, renderer):
    server.answer = lambda body: Reply(503, headers={"Retry-After": "3000"})

    def checkpoint():
        if server.requests:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        renderer.render(make_order(), Watch(checkpoint=checkpoint))


@pytest.mark.parametrize(
    ("reply", "message", "tries"),
    [
        (Reply(400, b"no such voice"), "answered 400: no such voice", 2),  # with hints and without
        (Reply(403), "403 to this line", 1),
        (Reply(500, b"it crashed"), "answered 500: it crashed", adapter.TRIES),
        (Reply(200, b"x" * 500, byte_s=0.01), "took over 0.3 s", adapter.TRIES),
        (Reply(200, b"RIFF", {"Content-Length": 99}), "broke off", adapter.TRIES),
        (Reply(200, in_tones("")), "no sound", adapter.TRIES),
    ],
)
def test_a_line_that_the_server_cannot_say_fails_alone(
    server, renderer, monkeypatch, reply, message, tries
):
    monkeypatch.setenv("TAKESMITH_SERVER_TIMEOUT", "0.3" if reply.byte_s else "60")
    server.answer = lambda body: reply if body["input"] == "poison" else None
    takes = dict(renderer.render_many([make_order("poison"), make_order()]))
    assert isinstance(takes[0], TakesmithError) and message in str(takes[0])
    assert not isinstance(takes[0], ModelUnavailableError)
    assert (takes[1].scores.wer, server.inputs.count("poison")) == (0, tries)


@pytest.mark.parametrize("status", [400, 401, 500, 503])
def test_a_reply_that_quotes_the_key_does_not_leak_it(server, renderer, caplog, status):
    server.answer = lambda body: Reply(status, f"bad request with {KEY} \x1b[2J".encode())

    def stop(reason):
        raise reason

    with pytest.raises(TakesmithError) as caught, caplog.at_level("DEBUG"):
        renderer.render(make_order(), Watch(on_delay=stop))
    shown = "".join(traceback.format_exception(caught.value)) + caplog.text
    assert str(status) in str(caught.value) and KEY not in shown and "\x1b" not in shown


@pytest.mark.parametrize("query", ["key=abc12", "code=Zq7xWv9kJm4p", "Zq7xWv9kJm4p"])
def test_a_key_in_the_address_is_hidden(server, renderer, monkeypatch, query):
    monkeypatch.setenv("TAKESMITH_SERVER_URL", f"{os.environ['TAKESMITH_SERVER_URL']}?v=1&{query}")
    server.answer = lambda body: Reply(400, f"error 1 at /speech?{query} here".encode())
    with pytest.raises(TakesmithError, match=r"400: error 1 at \*\*\* here"):
        renderer.render(make_order())


def in_code_points(text):
    return "".join(f"\\u{ord(char):04X}" for char in text)


@pytest.mark.parametrize(
    "escape",
    [
        lambda key: json.dumps(key).replace("/", "\\/").replace("+", "\\u002b"),
        lambda key: json.dumps(json.dumps(key)),
        lambda key: json.dumps(in_code_points(key)),
        lambda key: quote(quote(key, safe="")),
        lambda key: "".join(f"&#{ord(char)};" for char in key),
        lambda key: html.escape(json.dumps(key)),
        lambda key: base64.b64encode(f"Bearer {key}".encode()).decode(),
        lambda key: key[:14] + "...",
        lambda key: "\n".join(key[at : at + 5] for at in range(0, len(key), 5)),
    ],
)
def test_the_key_is_hidden_however_it_is_escaped(server, renderer, monkeypatch, escape):
    key = 'sk-Zq/7x+Wv"9k\\Jm&4p=Hd<2'
    monkeypatch.setenv("TAKESMITH_SERVER_KEY", key)
    server.answer = lambda body: Reply(400, f"bad key {escape(key)} here".encode())
    with pytest.raises(TakesmithError) as caught:
        renderer.render(make_order())
    assert str(caught.value).partition("400: ")[2] in ("bad key *** here", "***")


@pytest.mark.parametrize("status", [500, 502])
@pytest.mark.parametrize("has_spoken", [False, True])
def test_a_voice_that_the_server_fails_on_fails_its_lines(server, renderer, status, has_spoken):
    server.answer = lambda body: Reply(status, b"no") if body["voice"] == "bad" else None
    if has_spoken:
        renderer.render(make_order(voice="ann"))
    for word in WORDS[:3]:
        with pytest.raises(TakesmithError, match=f"answered {status}"):
            renderer.render(make_order(word, voice="bad"), Watch(on_delay=pytest.fail))
    assert [server.inputs.count(word) for word in WORDS[:3]] == [adapter.TRIES, 1, 1]
    assert renderer.render(make_order(voice="ann")).flags == ()


def test_a_line_that_brings_the_server_down_fails_in_the_end(server, renderer, monkeypatch):
    monkeypatch.setattr(adapter, "LONGEST_WAIT_S", 0.01)
    down_for = 0

    def answer(body):
        nonlocal down_for
        down_for = down_for - 1 if down_for else 5 * (body["input"] == "poison")
        return Reply(502) if down_for else None

    server.answer = answer
    renderer.render(make_order())
    with pytest.raises(TakesmithError, match="went down 4 times on this line"):
        renderer.render(make_order("poison"))
    assert renderer.render(make_order()).flags == ()


def test_a_model_that_has_never_spoken_is_not_waited_for_for_ever(server, renderer, monkeypatch):
    monkeypatch.setattr(adapter, "GRACE_S", 0.1)
    server.answer = lambda body: Reply(500, b"no such model")
    with pytest.raises(connection.BadReplyError, match="no such model"):
        renderer.render(make_order())


def test_a_server_that_has_spoken_is_waited_for_past_that(server, renderer, monkeypatch):
    monkeypatch.setattr(adapter, "GRACE_S", 0)
    renderer.render(make_order())
    server.answer = first_then_usual(*[Reply(500)] * 3 * adapter.TRIES)
    assert renderer.render(make_order()).flags == ()


@pytest.mark.parametrize(
    "reply", [Reply(429, b'{"error": {"code": "insufficient_quota"}}'), Reply(402), Reply(403)]
)
def test_a_key_that_cannot_be_used_is_not_waited_for(server, renderer, reply):
    server.answer = lambda body: reply
    with pytest.raises(ModelUnavailableError, match=str(reply.status)):
        renderer.render(make_order())


@pytest.mark.parametrize(
    ("path", "reason", "is_advised"),
    [("", "Not Found", True), ("", "Voice 'x' not found", False), ("/v1", "Not Found", False)],
)
def test_a_404_blames_the_address_only_if_it_may_be_wrong(
    server, renderer, monkeypatch, path, reason, is_advised
):
    monkeypatch.setenv("TAKESMITH_SERVER_URL", server.url.removesuffix("/v1") + path)
    server.answer = lambda body: Reply(404, reason.encode())
    with pytest.raises(TakesmithError, match=reason) as caught:
        renderer.render(make_order())
    assert ("/v1" in str(caught.value)) == is_advised


def test_each_draw_has_its_own_seed_which_is_the_same_next_time(server, renderer):
    for seed in (0, 0, 1):
        renderer.render(make_order(method="best-of-n", n=3, seed=seed))
    seeds = [body["seed"] for body in server.bodies]
    assert seeds[:3] == seeds[3:6] and len(set(seeds)) == 6


@pytest.mark.parametrize(
    ("refused", "reply", "kept"),
    [
        ({"seed", "language"}, Reply(422, b"unknown field"), set()),
        ({"language"}, Reply(400, b"Invalid language 'English'"), {"seed"}),
        ({"seed"}, Reply(500, b"unexpected keyword argument 'seed'"), {"language"}),
    ],
)
def test_hints_that_a_server_refuses_are_sent_once(server, renderer, refused, reply, kept):
    server.answer = lambda body: reply if refused & body.keys() else None
    assert [renderer.render(make_order(word)).flags for word in WORDS[:3]] == [()] * 3
    assert len(server.requests) == 4 and server.bodies[-1].keys() & {"seed", "language"} == kept


@pytest.mark.parametrize("reason", [b"Unrecognized argument: instructions", b"Bad request"])
def test_a_server_that_refuses_directions_gets_none(server, renderer, caplog, reason):
    server.answer = lambda body: Reply(400, reason) if "instructions" in body else None
    takes = [renderer.render(make_order(word, direction="weary")) for word in WORDS[:3]]
    assert [take.flags for take in takes] == [()] * 3
    assert not any("instructions" in body for body in server.bodies[-3:])
    assert caplog.text.count("gets no directions") == 1


def test_one_refused_direction_fails_only_its_line(server, renderer):
    refusal = Reply(400, b"instructions are too long")
    server.answer = lambda body: refusal if body.get("instructions") == "weary" else None
    with pytest.raises(TakesmithError, match="too long"):
        renderer.render(make_order(direction="weary"))
    renderer.render(make_order(direction="glad"))
    assert server.bodies[-1]["instructions"] == "glad"


def test_extra_fields_are_added_and_a_null_takes_one_away(server, renderer):
    extra = {"task_type": "VoiceDesign", "instructions": "An old man", "seed": None, "cfg": 0}
    renderer.render(make_order(direction="weary", options={"extra": extra, "language_as": "code"}))
    (body,) = server.bodies
    assert (body["task_type"], body["cfg"], body["language"]) == ("VoiceDesign", 0, "en")
    assert body["instructions"] == "An old man; weary" and "seed" not in body
    with pytest.raises(InputError, match="cannot set input"):
        make_order(options={"extra": {"input": "Other words."}})


def test_the_key_follows_neither_a_redirect_nor_a_proxy(server, renderer, monkeypatch):
    with SpeechServer().running() as other:
        monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        server.answer = lambda body: Reply(307, headers={"Location": f"{other.url}/audio/speech"})
        with pytest.raises(ModelUnavailableError, match="redirects are not followed"):
            renderer.render(make_order())
    assert (len(server.requests), other.requests) == (1, [])


@pytest.mark.parametrize(
    ("name", "value"), [("URL", ""), ("URL", "ftp://me:hunter2@host"), ("KEY", "hunter2\nmore")]
)
def test_a_bad_environment_is_named_without_its_value(renderer, monkeypatch, name, value):
    monkeypatch.setenv(f"TAKESMITH_SERVER_{name}", value)
    with pytest.raises(ModelUnavailableError, match=f"TAKESMITH_SERVER_{name}") as caught:
        renderer.render(make_order())
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


def test_no_job_can_name_an_address():
    with pytest.raises(InputError, match="no option url; its options are language, model"):
        make_order(options={"url": "http://127.0.0.1:1/v1"})


def test_a_batch_that_is_abandoned_sends_no_more_requests(server, renderer, monkeypatch):
    monkeypatch.setenv("TAKESMITH_SERVER_REQUESTS", "1")
    server.delay_s, before = 0.1, threading.active_count()
    batch = renderer.render_many([make_order(word) for word in WORDS])
    next(batch)
    batch.close()
    while threading.active_count() > before:
        time.sleep(0.02)
    assert len(server.requests) < len(WORDS)
