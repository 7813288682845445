"""Everything that a take is a function of, versions aside."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from takesmith.engine.directions import LIMITS, Delivery, Direction, interpret
from takesmith.engine.line import Line
from takesmith.engine.settings import Settings
from takesmith.engine.take import EarlierTake
from takesmith.engine.text import Speech, SpokenWord
from takesmith.engine.text.alphabets import primary_language
from takesmith.engine.text.punctuation import without_quotes
from takesmith.engine.text.sounds import Sound, find_sounds, places_in
from takesmith.engine.text.speech import Part
from takesmith.engine.variants import VARIANTS

CLIP_PREFIX = "clip:"
DIGEST = 12  # the hexadecimal digits of a sentence's wording and checksum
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
    repeat: int = 0  # how often the line has had this passage before, as in "No. No."
    # What the settings' sentences name: takes by their numbers, and other voices' clips.
    earlier: Mapping[int, EarlierTake] = field(default_factory=dict, repr=False, compare=False)
    clips: Mapping[str, bytes | None] = field(default_factory=dict, repr=False, compare=False)
    own_direction: str | None = None  # the script's, if the settings have replaced it

    def __post_init__(self) -> None:
        if (direction := self.settings.take_direction) not in (None, self.line.direction):
            if self.own_direction is None:
                object.__setattr__(self, "own_direction", self.line.direction or "")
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

    @cached_property
    def wordings(self) -> list[str]:
        """A digest of what each sentence says, and of how the script directs it.

        It is the same wherever the sentence stands, in this line or in another.
        """
        line = self.line
        direction = (line.direction or "") if self.own_direction is None else self.own_direction
        shared = direction, line.language, line.voice_text
        sounds = self.sounds if line.cued_text else []  # any others are among the parts
        described = (
            (shared, [*map(_unplaced, each.parts), *places_in(each, sounds)])
            for each in self.speech.sentences()
        )
        return [hashlib.sha256(repr(each).encode()).hexdigest()[:DIGEST] for each in described]

    @property
    def sounds(self) -> list[Sound]:
        cued_text = self.line.cued_text or self.speech.source
        return find_sounds(self.speech, cued_text, self.line.pronunciations)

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

    def said_with(self, how: Mapping[str, object] | None) -> "Order":
        """The order of a plain take, in which these settings replace the line's."""
        if not (how or self.settings.sentences):
            return self
        settings = Settings(**self.settings.model_dump() | {"sentences": ()} | dict(how or {}))
        own = {} if self.own_direction is None else {"direction": self.own_direction or None}
        clip = self.clips.get(settings.voice or "", self.clip)
        return replace(self, line=self.line.model_copy(update=own), settings=settings, clip=clip)

    def for_passage(self, passage: Speech) -> "Order":
        """The order of a part of the line, which is read as it was within the whole."""
        if passage.parts == self.speech.parts:
            return self
        line = self.line.model_copy(update={"text": passage.excerpt})
        return replace(self, line=line, passage=passage)

    def seed_for(self, *purpose: object) -> int:
        """A 63-bit seed for one stream of randomness, such as a row's."""
        said = without_quotes(self.speech.spoken).strip() + "\n" * self.repeat
        digest = hashlib.sha256(repr((self.settings.seed, said, purpose)).encode())
        return int.from_bytes(digest.digest()[:8]) >> 1


def _unplaced(part: Part) -> tuple[object, ...]:
    """Without its position, or the spaces and quotation marks that come and go with an edit."""
    if isinstance(part, SpokenWord):
        before, after = (without_quotes(marks).strip() for marks in (part.before, part.after))
        part = part._replace(before=before, after=after)
    return part[2:]
