"""A renderer that takes no time, so that what remains is the queue's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from takesmith.engine.order import Order
from takesmith.engine.runtime import Runtime
from takesmith.engine.settings import Settings
from takesmith.engine.take import Candidate, Step, Take
from tests.queueing import make_take

RATE, SECONDS, STEPS, N = 22_050, 4, 5, 8
TERMS = {"pace": 0.61, "pitch": 0.48, "range": 0.55, "energy": 0.72}
HEARD = "Close enough to hear us, so put out that lamp and keep still."

CANDIDATES = tuple(Candidate(row, 0, False, 0.6, TERMS, HEARD, 0.0, 0.6) for row in range(N))
# The size of a default take: winner-of-8 with a full trace. Noise is the slowest audio to store.
TAKE = make_take(
    samples=RATE * SECONDS,
    sample_rate=RATE,
    steps=tuple(Step(0, 0.8 * step, CANDIDATES, (0,), 17_640) for step in range(1, STEPS + 1)),
)
TAKE = replace(TAKE, scores=replace(TAKE.scores, hypothesis=HEARD, terms=TERMS))


class CannedRenderer:
    def __init__(self, runtime: Runtime) -> None:
        pass

    def load(self, settings: Settings, spread: bool) -> None:
        pass

    def spreads(self, orders: Sequence[Order], is_live: bool) -> bool:
        return False

    def batch_lines(self, settings: Settings) -> int:
        return 1

    def render_many(self, orders: Sequence[Order], watches: object) -> Iterator[tuple[int, Take]]:
        return enumerate([TAKE] * len(orders))
