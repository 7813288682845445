"""The adapter: it asks the server for a take, and finds whose fault a failure is."""

import io
import logging
import random
import re
import threading
import time
from collections import defaultdict
from dataclasses import dataclass, field

import soundfile

from takesmith.engine.audio import Samples, read_mono, resample
from takesmith.engine.models.protocol import ModelBusyError, RemoteModel, Utterance
from takesmith.engine.models.server.connection import (
    BadReplyError,
    Configuration,
    Connection,
    ForbiddenError,
    NoAnswerError,
    RefusedError,
    UnavailableError,
)
from takesmith.engine.models.server.request import HINTS, Body, request_body, without
from takesmith.engine.models.server.spec import DEFAULT_VOICE, ServerOptions
from takesmith.engine.order import Order
from takesmith.engine.runtime import Runtime
from takesmith.engine.settings import Settings
from takesmith.errors import TakesmithError

log = logging.getLogger(__name__)

FIRST_WAIT_S, LONGEST_WAIT_S = 0.5, 30.0
TRIES = 4  # for a line that fails while the server can say other things
# How long a model that has never spoken may fail on everything, before its lines are blamed.
GRACE_S = 30.0
PROBE, PROBE_S = "Hello.", 5.0

# A header that was written before the audio was made may give its length as nothing.
_NO_LENGTH = re.compile(rb"\ARIFF.{4}(WAVE.{0,4096}?data)\0{4}", re.S)


class Backoff:
    """When the server may be asked again. Lines share it, so an outage is not hammered."""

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


@dataclass
class Voice:
    """How a voice has fared lately."""

    backoff: Backoff = field(default_factory=Backoff)
    is_broken: bool = False  # it could not say the probe, so its lines get one try each


class ServedModel:
    """One of the server's models. Each has its own outages, and takes its own fields."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._backoff = Backoff()  # for a wait that the server asks for
        self._voices: dict[str | None, Voice] = defaultdict(Voice)
        self._refused_hints: dict[object, set[str]] = defaultdict(set)  # by language
        self._last_good: Body | None = None
        self._failing_since: float | None = None

    def say(self, voice_name: str | None, body: Body, cap_s: float) -> tuple[Samples, int]:
        voice = self._voices[voice_name]
        voice.backoff.check()
        try:
            said = self._ask_repeatedly(voice, body, cap_s)
        except UnavailableError as error:
            backoff = voice.backoff if error.retry_after_s is None else self._backoff
            raise backoff.failed(error) from None
        except ForbiddenError as error:
            if self._can_speak(self._last_good or body):  # so the key is not at fault
                raise TakesmithError("The speech server answered 403 to this line") from error
            raise
        self._last_good, voice.is_broken = body, False
        self._backoff.succeeded()
        voice.backoff.succeeded()
        return said

    def _ask_repeatedly(self, voice: Voice, body: Body, cap_s: float) -> tuple[Samples, int]:
        """The last try has only the fields that were asked for, in case a hint is the cause."""
        for attempt in range(0 if voice.is_broken else TRIES - 1):
            try:
                return self._ask_with_hints(body, cap_s)
            except BadReplyError as error:
                time.sleep(FIRST_WAIT_S * 2**attempt)
                self._rule_out_outage(body, error)
        try:
            return self._ask(without(body, *HINTS), cap_s)
        except BadReplyError as error:
            self._rule_out_outage(body, error)
            voice.is_broken = voice.is_broken or not self._can_speak(body)
            raise

    def _rule_out_outage(self, failed: Body, error: BadReplyError) -> None:
        """It is an outage if the server now fails on a voice that has worked."""
        if self._last_good:
            is_down = not self._answers(self._last_good)
        else:  # then a voice or a model that the server lacks looks the same, except that it lasts
            self._failing_since = self._failing_since or time.monotonic()
            is_recent = time.monotonic() - self._failing_since < GRACE_S
            usual = without(failed, "ref_audio", "ref_text") | {"voice": DEFAULT_VOICE}
            is_down = (is_recent or isinstance(error, NoAnswerError)) and not (
                self._can_speak(failed) or self._answers(usual)
            )
        if is_down:
            raise UnavailableError(str(error)) from None

    def _can_speak(self, body: Body) -> bool:
        return self._probe(body) is None

    def _answers(self, body: Body) -> bool:
        """A refusal too shows that the server is up."""
        return not isinstance(self._probe(body), BadReplyError)

    def _probe(self, body: Body) -> TakesmithError | None:
        try:
            self._ask(without(body, *HINTS) | {"input": PROBE}, PROBE_S)
        except (BadReplyError, RefusedError, ForbiddenError) as error:
            return error
        return None

    def _ask_with_hints(self, body: Body, cap_s: float) -> tuple[Samples, int]:
        """If the server refuses, ask without the hints that it names, or else without any."""
        refused = self._refused_hints[str(body.get("language"))]
        dropped = set(refused)
        while True:
            try:
                said = self._ask(without(body, *dropped), cap_s)
            except (RefusedError, BadReplyError) as error:
                sent = {hint for hint in HINTS if hint in body} - dropped
                named = {hint for hint in sent if hint in str(error).lower()}
                suspects = named or (sent if isinstance(error, RefusedError) else None)
                if not suspects:
                    raise
                dropped |= suspects
            else:
                refused |= dropped
                return said

    def _ask(self, body: Body, cap_s: float) -> tuple[Samples, int]:
        self._backoff.check()
        reply = _NO_LENGTH.sub(_unknown_length, self._connection.post(body))
        try:
            audio, rate = read_mono(io.BytesIO(reply), cap_s)
        except soundfile.SoundFileError:
            raise BadReplyError("The speech server's reply is not an audio file") from None
        if not len(audio):
            raise BadReplyError("The speech server's reply holds no sound")
        return audio, rate


def _unknown_length(header: re.Match[bytes]) -> bytes:
    """The other way to give no length, after which libsndfile reads to the end of the file."""
    return b"RIFF\xff\xff\xff\xff" + header[1] + b"\xff\xff\xff\xff"


class Server(RemoteModel):
    def __init__(self, configuration: Configuration) -> None:
        super().__init__(configuration.requests)
        self._connection = Connection(configuration)
        self._models: dict[str, ServedModel] = {}
        self._has_warned = False

    def rate_for(self, order: Order) -> int:
        return ServerOptions.model_validate(order.settings.options).sample_rate

    def say(self, order: Order, draw: int) -> Utterance:
        options = ServerOptions.model_validate(order.settings.options)
        body = request_body(order, options, draw)
        if "instructions" in body and options.model.startswith("tts-1") and not self._has_warned:
            self._has_warned = True
            log.warning(
                "OpenAI's tts-1 ignores directions. Name a model that follows them, "
                "as with --option model=gpt-4o-mini-tts"
            )
        model = self._models.setdefault(options.model, ServedModel(self._connection))
        audio, rate = model.say(order.settings.voice, body, order.cap_s + 1)
        return Utterance(resample(audio, rate, options.sample_rate))


def load(settings: Settings, runtime: Runtime) -> Server:
    return Server(Configuration.read())
