"""The chunk loop: advance N rows, keep the best, commit what they share, fork, and go on."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import count

from takesmith.engine.models.protocol import Advance, ForkingModel
from takesmith.engine.order import in_frames
from takesmith.engine.scoring.reward import combine, placed
from takesmith.engine.search.batching import Call
from takesmith.engine.search.listener import Listener
from takesmith.engine.search.prefix import Prefix
from takesmith.engine.search.recording import Recording
from takesmith.engine.search.schedules import choose
from takesmith.engine.search.selection import allocate, shared_ancestor
from takesmith.engine.take import Scores


@dataclass(frozen=True)
class Outcome:
    scores: Scores
    capped: bool


# The outcome of a part of a take, and the seconds at which that part starts and ends.
PlacedOutcome = tuple[Outcome, float, float]


def joined(parts: Sequence[PlacedOutcome], weights: Mapping[str, float]) -> Outcome:
    scores = [placed(outcome.scores, start_s, end_s) for outcome, start_s, end_s in parts]
    seconds = [end_s - start_s for _, start_s, end_s in parts]
    return Outcome(combine(scores, seconds, weights), any(part[0].capped for part in parts))


async def search(model: ForkingModel, listener: Listener, recording: Recording) -> Outcome:
    order, clock, origin = listener.order, recording.clock, recording.samples
    settings, cap_ms, edge_ms = order.settings, order.cap_ms, 0
    chunk_ms = settings.chunk_ms if settings.search.chunked else cap_ms
    parents = [Prefix(clock)] * settings.n
    with closing(clock.generating(model.start, order, settings.n)) as rows:
        for step in count(1):
            recording.checkpoint()
            start_ms, edge_ms = edge_ms, min(in_frames(step * chunk_ms), cap_ms)
            advance = Advance(rows, edge_ms - start_ms)
            (chunks,) = await Call(model.advance, [advance], generates=True)
            at_cap = edge_ms == cap_ms
            prefixes = [parents[row].child(row, chunk, at_cap) for row, chunk in enumerate(chunks)]
            choice = await choose(prefixes, listener)
            kept = [prefixes[row] for row in choice.kept]
            best, done = kept[0], all(prefix.final for prefix in kept)
            sent = recording.samples - origin
            fresh = best.audio(sent) if done else shared_ancestor(kept).settled(sent)
            recording.step(origin + best.length, choice, fresh, best.chunk.rounds)
            if done:
                break
            parents = allocate(kept, settings.n)
            if settings.n > 1:
                clock.generating(rows.fork, [parent.row for parent in parents])
    recording.tokens += sum(prefix.chunk.tokens for prefix in best.lineage())
    scores = await listener.assess(best.audio(), best.heard, best.chunk.phones, best.flaws)
    scores = replace(scores, phonemes=best.chunk.phonemes)
    return Outcome(scores, capped=not best.chunk.finished)
