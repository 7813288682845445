"""Asking one of the server's models, and finding whose fault a failure is."""

import io
import logging
import random
import re
import threading
import time
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import dataclass, field

import soundfile

from takesmith.engine.audio import Samples, read_mono
from takesmith.engine.models.protocol import ModelBusyError
from takesmith.engine.models.server.connection import (
    BadReplyError,
    Connection,
    ForbiddenError,
    NoAnswerError,
    RefusedError,
    UnavailableError,
)
from takesmith.engine.models.server.request import HINTS, Body, without
from takesmith.engine.models.server.spec import DEFAULT_VOICE
from takesmith.errors import TakesmithError

log = logging.getLogger(__name__)

FIRST_WAIT_S, LONGEST_WAIT_S = 0.5, 30.0
TRIES = 4  # for a line that fails while the server can say other things
# How long a model that has never spoken may fail on everything, before its lines are blamed.
GRACE_S = 30.0
PROBE, PROBE_S = "Hello.", 5.0
DIRECTION, PROBE_DIRECTION = "instructions", "Calm."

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
        self._takes_directions = True
        self._last_good: Body | None = None
        self._failing_since: float | None = None
        # By text, the failures of a request that the server did not come back from at once.
        self._crashes: dict[object, list[BadReplyError]] = {}
        self._one_suspect = threading.Lock()

    def say(self, voice_name: str | None, body: Body, cap_s: float) -> tuple[Samples, int]:
        voice = self._voices[voice_name]
        voice.backoff.check()
        try:
            said = self._ask_warily(voice, body, cap_s)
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

    def _ask_warily(self, voice: Voice, body: Body, cap_s: float) -> tuple[Samples, int]:
        """A line that brings the server down each time it is up would never stop waiting.

        So those that were in flight when it went down are tried in turn, once it is seen to be up.
        """
        text = body["input"]
        crashes = self._crashes.pop(text, [])
        try:
            with self._one_suspect if crashes else nullcontext():
                if len(crashes) >= TRIES:
                    raise TakesmithError(f"{crashes[-1]}. It went down {TRIES} times on this line")
                if crashes:
                    self._rule_out_outage(body, crashes[-1])
                return self._ask_repeatedly(voice, body, cap_s, crashes)
        except (UnavailableError, ModelBusyError):
            if crashes:
                self._crashes[text] = crashes
            raise

    def _ask_repeatedly(
        self, voice: Voice, body: Body, cap_s: float, crashes: list[BadReplyError]
    ) -> tuple[Samples, int]:
        """The last try has only the fields that were asked for, in case a hint is the cause."""
        for attempt in range(0 if voice.is_broken else TRIES - 1):
            try:
                return self._ask_with_hints(body, cap_s)
            except BadReplyError as error:
                time.sleep(FIRST_WAIT_S * 2**attempt)
                crashes.append(error)
                self._rule_out_outage(body, error)
                crashes.pop()  # the server is still up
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
                if not (suspects := self._suspects(without(body, *dropped), error)):
                    raise
                dropped |= suspects
            else:
                refused |= dropped - {DIRECTION}
                if DIRECTION in dropped and self._takes_directions:
                    self._takes_directions = False
                    log.warning(
                        "The speech server refuses `instructions`, so it gets no directions"
                    )
                return said

    def _suspects(self, sent: Body, error: TakesmithError) -> set[str]:
        """A direction is given up only if a plain one fails too. Otherwise the line is at fault."""
        reason, is_refused = str(error).lower(), isinstance(error, RefusedError)
        hints = {hint for hint in HINTS if hint in sent}
        if named := {hint for hint in hints if hint in reason}:
            return named
        is_directed = DIRECTION in sent and self._takes_directions
        is_suspect = is_directed and (DIRECTION in reason or (is_refused and not hints))
        if is_suspect and not self._can_speak(sent | {DIRECTION: PROBE_DIRECTION}):
            return {DIRECTION}
        return hints if is_refused else set()

    def _ask(self, body: Body, cap_s: float) -> tuple[Samples, int]:
        self._backoff.check()
        body = body if self._takes_directions else without(body, DIRECTION)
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
