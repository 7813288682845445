"""The codes of one row, decoded stretch by stretch so that their audio can be committed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from takesmith.engine.audio import EMPTY, Samples, join, to_numpy
from takesmith.engine.audio.levels import FRAME_S
from takesmith.engine.models.token_lm.codec import Codec, OutliningCodec, reach_of


class Edge(NamedTuple):
    """Where the last decoded window ended, and its samples that later codes may still change."""

    codes: int = 0
    provisional: Samples = EMPTY


class Sound(NamedTuple):
    settled: Samples  # since the parent's
    tail: Samples
    edge: Edge


@dataclass(frozen=True, eq=False)
class Track:
    """Nothing is decoded until it is asked for, since most candidates are never heard."""

    codec: Codec
    codes: tuple[int, ...] = ()
    parent: "Track | None" = field(default=None, repr=False)

    def extended(self, new: Sequence[int]) -> "Track":
        return Track(self.codec, (*self.codes, *new), self)

    @cached_property
    def decoded(self) -> Sound:
        reach, count = reach_of(self.codec), len(self.codes)
        edge, settled = self.parent.decoded.edge if self.parent else Edge(), []
        for end in range(edge.codes, count + 1, reach.window or max(1, count - edge.codes))[1:]:
            audio = self._window(edge, end)
            cut = max(0, len(audio) - reach.ahead * self.codec.hop)
            settled.append(audio[:cut])
            edge = Edge(end, audio[cut:])
        tail = edge.provisional if edge.codes == count else self._window(edge, count)
        return Sound(join(settled), tail, edge)

    def _window(self, edge: Edge, end: int) -> Samples:
        """From the last settled sample up to code `end`."""
        reach, hop = reach_of(self.codec), self.codec.hop
        start = max(0, edge.codes - reach.ahead)
        first = max(0, start - reach.behind)
        audio = to_numpy(self.codec.decode(self.codes[first:end]))[(start - first) * hop :]
        if not (reach.window and len(edge.provisional)):
            return audio
        # Two such windows never agree exactly, and a bare cut between them would click.
        old, rise = edge.provisional[:hop], np.linspace(0, 1, hop, dtype=np.float32)
        return join([old + rise * (audio[:hop] - old), audio[hop:]])

    @cached_property
    def outline(self) -> Samples | None:
        if not isinstance(self.codec, OutliningCodec):
            return None
        reach, earlier = reach_of(self.codec), self.parent.outline if self.parent else None
        if earlier is None:
            earlier = np.empty((0, 3), np.float32)
        if len(earlier) == len(self.codes):
            return earlier
        start = max(0, len(earlier) - reach.ahead)
        first = max(0, start - reach.behind)
        later = self.codec.outline(self.codes[first:])[start - first :]
        return np.concatenate([earlier[:start], later])

    @property
    def phones(self) -> float | None:
        return None if self.outline is None else float(self.outline[:, 2].sum())

    def contour(self, start_s: float) -> Samples:
        """The outline's level and pitch from that time on, at the scorers' frame rate."""
        assert self.outline is not None
        per_second = self.codec.sample_rate / self.codec.hop
        codes = np.arange(start_s * per_second, len(self.codes), FRAME_S * per_second)
        return self.outline[codes.astype(int), :2].T
