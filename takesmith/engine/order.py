"""Everything that a take is a function of, versions aside."""

import hashlib
from dataclasses import dataclass, field

from takesmith.engine.line import Line
from takesmith.engine.passages import respell
from takesmith.engine.settings import Settings

CLIP_PREFIX = "clip:"


@dataclass(frozen=True)
class Order:
    """A line with resolved settings. A voice named `clip:<sha256>` comes with that audio file."""

    line: Line
    settings: Settings
    clip: bytes | None = field(default=None, repr=False)

    @property
    def language(self) -> str:
        """The language without its region, as in `en`."""
        return primary_language(self.line.language or "en")

    @property
    def spoken_text(self) -> str:
        """The text as a model should be given it, with the lexicon's respellings."""
        return respell(self.line.text, self.line.pronunciations)

    @property
    def cap_s(self) -> float:
        """Where the take is cut off. Digits, signs and initials take longer to say than letters."""
        text = self.spoken_text
        slow = sum(not (char.islower() or char in " ,.'") for char in text)
        return self.settings.max_seconds or 3.0 + 0.14 * len(text) + 0.7 * slow

    def seed_for(self, *purpose: object) -> int:
        """A 63-bit seed for one stream of randomness, such as a row's."""
        digest = hashlib.sha256(repr((self.settings.seed, self.line.text, purpose)).encode())
        return int.from_bytes(digest.digest()[:8]) >> 1


def primary_language(code: str) -> str:
    return code.replace("_", "-").partition("-")[0].lower()
