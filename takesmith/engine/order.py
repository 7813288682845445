"""Everything that a take is a function of, versions aside."""

import hashlib
import math
from dataclasses import dataclass, field, replace
from functools import cached_property

from takesmith.engine.directions import LIMITS, Delivery, Direction, interpret
from takesmith.engine.line import Line
from takesmith.engine.settings import Settings
from takesmith.engine.text import Speech
from takesmith.engine.text.alphabets import primary_language
from takesmith.engine.variants import VARIANTS

CLIP_PREFIX = "clip:"
FRAME_MS = 80  # models advance by multiples of this


def in_frames(ms: int) -> int:
    """Rounded up to whole frames."""
    return math.ceil(ms / FRAME_MS) * FRAME_MS


@dataclass(frozen=True)
class Order:
    """A line with resolved settings. A voice named `clip:<sha256>` comes with that audio file."""

    line: Line
    settings: Settings
    clip: bytes | None = field(default=None, repr=False)
    passage: Speech | None = field(default=None, repr=False)  # set if it is part of a line
    adjusted: Delivery | None = None  # set if it is not to be said quite as its direction asks

    def __post_init__(self) -> None:
        if (direction := self.settings.take_direction) not in (None, self.line.direction):
            object.__setattr__(self, "line", self.line.model_copy(update={"direction": direction}))

    @property
    def language(self) -> str:
        """The language without its region, as in `en`."""
        return primary_language(self.line.language or "en")

    @property
    def room_s(self) -> float | None:
        """The time that the take is made to fit, if any."""
        return self.line.room_s if self.settings.fit else None

    @cached_property
    def speech(self) -> Speech:
        return self.passage or self.line.speech()

    @property
    def direction(self) -> Direction:
        return interpret(self.line.direction)

    @property
    def delivery(self) -> Delivery:
        """What a model whose spec has `sets_delivery` applies."""
        varied = self.direction.delivery + VARIANTS[self.settings.variant]
        return self.adjusted or varied.within_limits()

    def lasting(self, seconds: float) -> "Order":
        """The same reading at the pace that makes it this long, within the limits of pace."""
        return replace(self, adjusted=replace(self.delivery, seconds=seconds))

    @property
    def cap_s(self) -> float:
        """Where the take is cut off. Digits, signs and initials take longer to say than letters."""
        text = self.speech.spoken
        slow = sum(not (char.islower() or char in " ,'") for char in text)
        acted_s = sum(cue.seconds or 0 for cue in self.speech.cues)
        pace = LIMITS["pace"][0] if self.delivery.seconds else min(1, self.delivery.pace)
        return self.settings.max_seconds or 3.0 + (0.14 * len(text) + 0.7 * slow) / pace + acted_s

    @property
    def cap_ms(self) -> int:
        return in_frames(round(self.cap_s * 1000))

    def for_passage(self, passage: Speech) -> "Order":
        """The order of a part of the line, which is read as it was within the whole."""
        if passage.parts == self.speech.parts:
            return self
        line = self.line.model_copy(update={"text": passage.excerpt})
        return replace(self, line=line, passage=passage)

    def seed_for(self, *purpose: object) -> int:
        """A 63-bit seed for one stream of randomness, such as a row's."""
        digest = hashlib.sha256(repr((self.settings.seed, self.line.text, purpose)).encode())
        return int.from_bytes(digest.digest()[:8]) >> 1
