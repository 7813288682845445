"""The chunk loop: advance N rows, keep the best, commit what they share, fork, and go on."""

import math
from contextlib import closing
from dataclasses import dataclass

from takesmith.engine.models.protocol import Advance, ForkingModel
from takesmith.engine.search.batching import Call
from takesmith.engine.search.listener import Listener
from takesmith.engine.search.prefix import Prefix
from takesmith.engine.search.recording import Recording
from takesmith.engine.search.schedules import choose
from takesmith.engine.search.selection import allocate, shared_ancestor
from takesmith.engine.take import Scores

FRAME_MS = 80


@dataclass(frozen=True)
class Outcome:
    scores: Scores
    capped: bool


def cap_ms(seconds: float) -> int:
    """The cap, rounded up to whole frames."""
    return math.ceil(round(seconds * 1000) / FRAME_MS) * FRAME_MS


async def search(model: ForkingModel, listener: Listener, recording: Recording) -> Outcome:
    order, clock, origin = listener.order, recording.clock, recording.samples
    settings, left_ms = order.settings, cap_ms(order.cap_s)
    chunk_ms = settings.chunk_ms if settings.search.chunked else left_ms
    parents = [Prefix(clock)] * settings.n
    with closing(clock.generating(model.start, order, settings.n)) as rows:
        while True:
            recording.checkpoint()
            advance = Advance(rows, min(chunk_ms, left_ms))
            left_ms -= advance.ms
            (chunks,) = await Call(model.advance, [advance], generates=True)
            prefixes = [
                parents[row].child(row, chunk, not left_ms) for row, chunk in enumerate(chunks)
            ]
            kept = await choose(prefixes, listener)
            best, done = kept[0], all(prefix.final for prefix in kept)
            sent = recording.samples - origin
            fresh = best.audio(sent) if done else shared_ancestor(kept).settled(sent)
            traced, rows_kept = [prefix.traced() for prefix in prefixes], [p.row for p in kept]
            recording.step(origin + best.length, traced, rows_kept, fresh, best.chunk.rounds)
            if done:
                break
            parents = allocate(kept, settings.n)
            if settings.n > 1:
                clock.generating(rows.fork, [parent.row for parent in parents])
    recording.tokens += sum(prefix.chunk.tokens for prefix in best.lineage())
    scores = await listener.assess(best.audio(), best.heard, best.chunk.phones)
    return Outcome(scores, capped=not best.chunk.finished)
