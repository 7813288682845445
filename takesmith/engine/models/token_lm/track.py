"""Audio from a codec that is not causal, decoded window by window so that it can be committed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import torch
from torch import Tensor

from takesmith.engine.audio import EMPTY, Audio, join

# In codes. Windows end at multiples of STRIDE wherever chunks do, so chunking changes no sample.
STRIDE, BEHIND, AHEAD = 40, 50, 5


class Codec(Protocol):
    sample_rate: int
    hop: int  # samples per code

    def decode(self, codes: Sequence[int]) -> Tensor: ...


@dataclass(frozen=True)
class Track:
    """The codes of one row, and how far their audio is settled."""

    codec: Codec
    codes: tuple[int, ...] = ()
    edge: int = 0  # where the last full window ended
    ahead: Audio = field(default_factory=lambda: EMPTY)  # that window's provisional end

    def extended(self, new: Sequence[int]) -> tuple["Track", Audio, Audio]:
        """The longer track, the samples that it newly settles, and the tail after them."""
        track, settled = Track(self.codec, (*self.codes, *new), self.edge, self.ahead), []
        cut = AHEAD * self.codec.hop
        for edge in range(self.edge + STRIDE, len(track.codes) + 1, STRIDE):
            audio = track._decode(edge)
            settled.append(audio[:-cut])
            track = Track(self.codec, track.codes, edge, audio[-cut:])
        tail = track.ahead if track.edge == len(track.codes) else track._decode(len(track.codes))
        return track, join(settled), tail

    def _decode(self, end: int) -> Tensor:
        """From the last settled sample up to code `end`."""
        hop, start = self.codec.hop, max(0, self.edge - AHEAD)
        first = max(0, start - BEHIND)
        audio = self.codec.decode(self.codes[first:end])[(start - first) * hop :]
        if not self.edge:
            return audio
        # Two windows never agree exactly, and a bare cut between them would click.
        rise = torch.linspace(0, 1, hop, device=audio.device)
        return torch.cat([self.ahead[:hop].lerp(audio[:hop], rise), audio[hop:]])
