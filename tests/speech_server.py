"""A speech server on the loopback address, whose faults a test or a benchmark chooses."""

import io
import json
import random
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import soundfile

from takesmith.testing import tones


def wav(audio, rate):
    file = io.BytesIO()
    soundfile.write(file, audio, rate, format="WAV")
    return file.getvalue()


def in_tones(text):
    return wav(tones.speak(text), tones.RATE)


def corrupt(text, rng):
    """Drop, repeat or garble one word."""
    words = text.split()
    at, kind = rng.randrange(len(words)), rng.choice(["drop", "repeat", "garble"])
    nonsense = "".join(rng.choice(letters) for letters in ("bdgkmp", "aiou", "lnrvz", "aio"))
    words[at : at + 1] = {"drop": [], "repeat": [words[at]] * 2, "garble": [nonsense]}[kind]
    return " ".join(words)


@dataclass
class Reply:
    status: int = 200
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    byte_s: float = 0.0  # the time that each byte takes


@dataclass
class SpeechServer:
    speak: object = in_tones  # from text to the bytes of an audio file
    fault_rate: float = 0.0  # the share of takes that are corrupted
    delay_s: float = 0.0
    answer: object = lambda body: None  # may give a Reply in place of the usual one
    requests: list = field(default_factory=list)  # each one's path, headers, body and time
    takes: list = field(default_factory=list)  # the text asked for, the text said, and the file
    most_at_once: int = 0

    def __post_init__(self):
        self._lock, self._at_once, self._asked = threading.Lock(), 0, Counter()

    @property
    def bodies(self):
        return [body for _, _, body, _ in self.requests]

    @property
    def inputs(self):
        return [body["input"] for body in self.bodies]

    def reply(self, path, headers, body):
        with self._lock:
            self.requests.append((path, headers, body, time.monotonic()))
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        time.sleep(self.delay_s)
        with self._lock:
            self._at_once -= 1
            return self.answer(body) or self._take(body["input"])

    def _take(self, text):
        self._asked[text] += 1
        rng = random.Random(f"{text} {self._asked[text]}")  # whichever request arrives first
        said = corrupt(text, rng) if rng.random() < self.fault_rate else text
        self.takes.append((text, said, self.speak(said)))
        return Reply(body=self.takes[-1][2])

    @contextmanager
    def running(self, port=0):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(handler):
                body = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))
                reply = self.reply(handler.path, handler.headers, body)
                handler.send_response(reply.status)
                for name, value in ({"Content-Length": len(reply.body)} | reply.headers).items():
                    handler.send_header(name, value)
                step = 1 if reply.byte_s else len(reply.body) + 1
                with suppress(ConnectionError):
                    handler.end_headers()
                    for start in range(0, len(reply.body), step):
                        handler.wfile.write(reply.body[start : start + step])
                        time.sleep(reply.byte_s)

            def log_message(*_):
                pass

        with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
            self.url = f"http://127.0.0.1:{server.server_port}/v1"
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            try:
                yield self
            finally:
                server.shutdown()
