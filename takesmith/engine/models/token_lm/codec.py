"""What the token-LM adapter needs of a codec."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from takesmith.engine.audio import Audio, Samples


@dataclass(frozen=True)
class Reach:
    """How many codes before and after its own can change a sample."""

    behind: int
    ahead: int
    # For a codec that sees further than that, as attention does. It is decoded in windows that end
    # at multiples of this wherever chunks do, so that chunking changes no sample.
    window: int | None = None


UNKNOWN_REACH = Reach(behind=50, ahead=5, window=40)


class Codec(Protocol):
    """It may state its `reach`. If it does not, it is taken to see everything."""

    sample_rate: int
    hop: int  # samples per code

    def decode(self, codes: Sequence[int]) -> Audio: ...


@runtime_checkable
class OutliningCodec(Codec, Protocol):
    """It can tell how codes will sound, for far less than it costs to decode them."""

    def outline(self, codes: Sequence[int]) -> Samples:
        """A row for each code: level in dB, pitch in semitones or NaN, and speech sounds said."""


def reach_of(codec: Codec) -> Reach:
    return getattr(codec, "reach", UNKNOWN_REACH)
