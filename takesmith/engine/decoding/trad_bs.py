"""TRAD-BS, the baseline: greedy beams that are pushed away from repeats and from each other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from torch import Tensor

from takesmith.engine.decoding.masks import Mask
from takesmith.engine.decoding.options import TokenOptions
from takesmith.engine.decoding.rounds import Round
from takesmith.engine.decoding.teacher import Teacher


@dataclass
class Beam:
    said: list[int] = field(default_factory=list)
    log_prob: float = 0.0  # without penalties


def trad_bs(
    teacher: Teacher, prompt: Sequence[int], options: TokenOptions, limit: int
) -> Iterator[Round]:
    """Yield the most probable beam, once all have ended. One that ended beats one cut off."""
    beams = going = [Beam() for _ in range(options.beams)]
    context, reading = teacher.start([prompt])
    context.fork([0] * len(beams))
    logits = reading.logits.expand(len(beams), -1)
    while True:
        _extend(going, logits.log_softmax(-1), teacher.ends, options)
        rows = [row for row, beam in enumerate(going) if beam.said[-1] not in teacher.ends]
        if not rows or len(going[0].said) == limit:
            break
        if len(rows) < len(going):
            context.fork(rows)
        going = [going[row] for row in rows]
        logits = teacher.step(context, [beam.said[-1] for beam in going]).logits
    ended = [beam for beam in beams if beam.said[-1] in teacher.ends]
    best, *others = sorted(ended or beams, key=lambda beam: -beam.log_prob)
    measures = {
        "beams": len(beams),
        "tree_size": sum(len(beam.said) for beam in beams),
        "ended": len(ended),
        "log_prob": best.log_prob,
    }
    yield Round(best.said, measures | ({"next_log_prob": others[0].log_prob} if others else {}))


def _extend(
    beams: list[Beam], log_probs: Tensor, ends: frozenset[int], options: TokenOptions
) -> None:
    """A penalty multiplies a log-probability, so it hardly touches a near-certain token."""
    recent = Mask(ends, options.repeat_window)
    mask = Mask(ends, options.repeat_window if options.hard_mask else 0, options.min_tokens)
    penalised = mask.apply(log_probs, [beam.said for beam in beams])
    taken: set[int] = set()
    for beam, plain, scores in zip(beams, log_probs, penalised, strict=True):
        scores[list(recent.barred(beam.said))] *= options.repeat_penalty
        scores[list(taken)] *= options.beam_penalty
        token = int(scores.argmax())
        taken.add(token)
        beam.said.append(token)
        beam.log_prob += float(plain[token])
