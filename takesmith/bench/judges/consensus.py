"""Word errors that two unrelated recognisers agree on.

On clear speech most of a recogniser's errors are its own. Two rarely make the same one unless the
take is really at fault.
"""

from collections.abc import Iterable
from itertools import product

from takesmith.bench.judges import WAV2VEC2, WHISPER_SMALL, load_judge
from takesmith.bench.judges.base import Hear, Judge, Measured
from takesmith.engine.audio import Samples
from takesmith.engine.order import Order
from takesmith.engine.renderer import Renderer
from takesmith.engine.scoring.words import Alignment, Fault, Target


class Consensus(Judge):
    def __init__(self, name: str, renderer: Renderer) -> None:
        super().__init__(name, renderer)
        # The cheaper one comes first, since the second is often not needed.
        self._judges = [load_judge(spec.name, renderer) for spec in (WAV2VEC2, WHISPER_SMALL)]
        self.model = " and ".join(judge.version for judge in self._judges)

    def objection(self, order: Order) -> str | None:
        return next(filter(None, (judge.objection(order) for judge in self._judges)), None)

    def listen(self, order: Order, audio: Samples) -> Measured:
        return self.measure(order, lambda judge: judge.listen(order, audio))

    def measure(self, order: Order, hear: Hear) -> Measured:
        """Once one judge has heard every word, the other could not add an error."""
        target, transcripts = Target(order.speech), {}
        for judge in self._judges:
            transcripts[judge.name] = hear(judge)["heard"]
            if not target.check(transcripts[judge.name], final=True).errors:
                break
        return transcripts

    def score(self, order: Order, measured: Measured) -> dict[str, float | None]:
        target = Target(order.speech)
        checks = [target.check(heard, final=True) for heard in measured.values()]
        errors, words = shared_errors(checks[0], checks[-1]), checks[0].length
        return {
            "consensus_wer": errors / max(words, 1),
            "consensus_word_errors": errors,
            "consensus_words": words,
        }

    def note(self, order: Order, measured: Measured) -> str:
        return "; ".join(f"{name}: {' '.join(heard)}" for name, heard in measured.items())


def transcripts_in(note: str) -> dict[str, str]:
    """What each recogniser heard, from a stored note."""
    first, *second = note.removeprefix(f"{WAV2VEC2.name}: ").split(f"; {WHISPER_SMALL.name}: ", 1)
    return dict(zip((WAV2VEC2.name, WHISPER_SMALL.name), (first, *second), strict=False))


def is_shared(fault: Fault, others: Iterable[Fault]) -> bool:
    return any(_shared(fault, other) for other in others)


def shared_errors(first: Alignment, second: Alignment) -> int:
    """The line's words that both missed, and the extra words that both heard in one place."""
    shared = sum(_shared(*pair) for pair in product(first.faults, second.faults))
    return min(shared, first.errors, second.errors)


def _shared(*faults: Fault) -> int:
    overlap = min(f.target.stop for f in faults) - max(f.target.start for f in faults)
    extra = min(len(f.heard) - len(f.target) for f in faults)
    return overlap + max(extra, 0) if overlap >= 0 else 0
