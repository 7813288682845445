"""The adapter: it asks the server for a take, and waits out the server's bad times."""

import io
import logging
import random
import threading
import time

import soundfile

from takesmith.engine.audio import Samples, read_mono, resample
from takesmith.engine.models.protocol import ModelBusyError, RemoteModel, Utterance
from takesmith.engine.models.server.connection import (
    BadReplyError,
    Configuration,
    Connection,
    UnavailableError,
)
from takesmith.engine.models.server.spec import ServerOptions
from takesmith.engine.order import Order
from takesmith.engine.runtime import Runtime
from takesmith.engine.settings import Settings

log = logging.getLogger(__name__)

FIRST_WAIT_S, LONGEST_WAIT_S = 0.5, 30.0
TRIES = 4  # for a line that fails while the server can say other things
PROBE = "Hello."


class Backoff:
    """When the server may be asked again. All lines share it, so an outage is not hammered."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._wait_s = FIRST_WAIT_S
        self._until = 0.0
        self._reason = ""

    def check(self) -> None:
        if self._until > time.monotonic():
            raise self._busy()

    def succeeded(self) -> None:
        self._wait_s = FIRST_WAIT_S

    def failed(self, error: UnavailableError) -> ModelBusyError:
        with self._lock:
            now, asked_s = time.monotonic(), error.retry_after_s or 0.0
            if now >= self._until:  # requests that fail together count once
                wait_s = max(asked_s, self._wait_s * random.uniform(0.75, 1))
                self._until, self._wait_s = now + wait_s, min(2 * self._wait_s, LONGEST_WAIT_S)
                log.warning("%s. Trying again in %.1f s.", error, wait_s)
            self._until, self._reason = max(self._until, now + asked_s), str(error)
        return self._busy()

    def _busy(self) -> ModelBusyError:
        return ModelBusyError(self._reason, max(0.0, self._until - time.monotonic()))


class Server(RemoteModel):
    def __init__(self, configuration: Configuration) -> None:
        super().__init__(configuration.requests)
        self._connection = Connection(configuration)
        self._backoff = Backoff()

    def rate_for(self, order: Order) -> int:
        return ServerOptions.model_validate(order.settings.options).sample_rate

    def say(self, order: Order, draw: int) -> Utterance:
        try:
            audio = self._ask_repeatedly(order)
        except UnavailableError as error:
            raise self._backoff.failed(error) from None
        self._backoff.succeeded()
        return Utterance(audio)

    def _ask_repeatedly(self, order: Order) -> Samples:
        """A line is blamed for bad replies only if the server can say something else meanwhile."""
        for attempt in range(TRIES - 1):
            try:
                return self._ask(order, order.speech.spoken, order.line.direction)
            except BadReplyError:
                time.sleep(FIRST_WAIT_S * 2**attempt)
            if attempt:
                self._probe(order)
        return self._ask(order, order.speech.spoken, order.line.direction)

    def _probe(self, order: Order) -> None:
        try:
            self._ask(order, PROBE, None)
        except BadReplyError as error:
            raise UnavailableError(str(error)) from None

    def _ask(self, order: Order, text: str, direction: str | None) -> Samples:
        self._backoff.check()
        options = ServerOptions.model_validate(order.settings.options)
        body = {
            "model": options.model,
            "voice": f"{order.settings.voice}{options.voice_suffix}",
            "input": text,
            "instructions": direction,
            "speed": options.speed,
            "response_format": "wav",
        }
        reply = self._connection.post({name: value for name, value in body.items() if value})
        try:
            audio, rate = read_mono(io.BytesIO(reply), order.cap_s + 1)
        except soundfile.SoundFileError:
            raise BadReplyError("The speech server's reply is not an audio file") from None
        if not len(audio):
            raise BadReplyError("The speech server's reply holds no sound")
        return resample(audio, rate, options.sample_rate)


def load(settings: Settings, runtime: Runtime) -> Server:
    return Server(Configuration.read())
