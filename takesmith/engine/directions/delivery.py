"""How a line is to be said, in figures."""

from dataclasses import dataclass, replace

# Beyond these, a voice no longer sounds like itself or loses its words.
LIMITS = {"pace": (0.5, 2.0), "pitch_st": (-8, 8), "range": (0.1, 2.2), "level_db": (-18, 10)}


@dataclass(frozen=True)
class Delivery:
    """Each figure counts from the voice's own way of saying the line."""

    pace: float = 1.0  # times as fast
    pitch_st: float = 0.0  # semitones higher
    range: float = 1.0  # times as wide a melody
    level_db: float = 0.0
    seconds: float | None = None  # the length of the take, which then decides its pace

    def __add__(self, other: "Delivery") -> "Delivery":
        return Delivery(
            self.pace * other.pace,
            self.pitch_st + other.pitch_st,
            self.range * other.range,
            self.level_db + other.level_db,
            other.seconds or self.seconds,
        )

    def __str__(self) -> str:
        """In the figures that a direction can be written in."""
        figures = [
            f"{self.seconds:g}s" if self.seconds else f"{self.pace:.3g}x",
            f"{self.pitch_st:+.2g}st",
            f"range {self.range:.2g}x",
            f"{self.level_db:+.2g}dB",
        ]
        return ", ".join(each for each in figures if each not in ("1x", "+0st", "range 1x", "+0dB"))

    def length_for(self, own: float, per_second: float, fixed: float = 0) -> float:
        """How long speech of that length is to last, beside pauses of a `fixed` length.

        All three are in one unit, such as frames, of which a second has `per_second`.
        """
        if not self.seconds:
            return own / self.pace
        slowest, fastest = LIMITS["pace"]
        return min(own / slowest, max(own / fastest, self.seconds * per_second - fixed))

    def within_limits(self) -> "Delivery":
        limited = {
            name: min(most, max(least, getattr(self, name)))
            for name, (least, most) in LIMITS.items()
        }
        return replace(self, **limited)

    @property
    def signs(self) -> dict[str, int]:
        """1 or -1 for each axis that it changes, by the name of that axis's reward term."""
        changes = {
            "pace": 0 if self.seconds else self.pace - 1,
            "pitch": self.pitch_st,
            "range": self.range - 1,
            "energy": self.level_db,
        }
        return {axis: 1 if change > 0 else -1 for axis, change in changes.items() if change}


PLAIN = Delivery()
STRESS = Delivery(pace=0.8, pitch_st=2.5, level_db=2.5)  # what a *stressed* word adds
