"""What the search relies on a speech model for, checked on the model itself."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace

import numpy as np

from takesmith.engine.audio import Audio, join, to_pcm
from takesmith.engine.models.protocol import Advance, Draft, SpeechModel
from takesmith.engine.order import Order
from takesmith.engine.renderer import Renderer, Watch

ROWS = 3
CHUNK_MS = 800
CHUNKS = 3
ROUNDING = 1  # in steps of 16-bit audio


def speak(
    model: SpeechModel, order: Order, steps: Sequence[int], forks: Sequence[Sequence[int]] = ()
) -> list[Audio]:
    """Each row's settled audio after advancing by `steps`, with a fork after each of the first."""
    spoken: list[list[Audio]] = [[] for _ in range(ROWS)]
    with closing(model.start(order, ROWS)) as rows:
        for index, ms in enumerate(steps):
            (chunks,) = model.advance([Advance(rows, ms)])
            for pieces, chunk in zip(spoken, chunks, strict=True):
                pieces.append((chunk.settle() if isinstance(chunk, Draft) else chunk).settled)
            if index < len(forks):
                rows.fork(forks[index])
                spoken = [list(spoken[parent]) for parent in forks[index]]
    return [join(pieces) for pieces in spoken]


def alike(first: Audio, second: Audio) -> bool:
    if len(first) != len(second):
        return False
    return np.abs(to_pcm(first).astype(int) - to_pcm(second)).max(initial=0) <= ROUNDING


def chunked_equals_unchunked(renderer: Renderer, order: Order) -> bool:
    model = renderer.models.speech(order.settings)
    chunked = speak(model, order, [CHUNK_MS] * CHUNKS, [[0] * ROWS] * CHUNKS)[0]
    return len(chunked) > 0 and alike(chunked, speak(model, order, [CHUNK_MS * CHUNKS])[0])


def clones_share_nothing(renderer: Renderer, order: Order) -> bool:
    """A clone goes its own way, and goes the same way whoever its neighbours are."""
    model, steps = renderer.models.speech(order.settings), [CHUNK_MS] * CHUNKS
    among_clones = speak(model, order, steps, [[0, 0, 0]])
    among_strangers = speak(model, order, steps, [[2, 0, 1]])
    return alike(among_clones[1], among_strangers[1]) and not alike(*among_clones[:2])


def commits_equal_the_take(renderer: Renderer, order: Order) -> bool:
    settings = order.settings.model_copy(update={"method": "top2", "n": ROWS, "max_seconds": 3.2})
    commits = []
    take = renderer.render(
        replace(order, settings=settings), Watch(lambda pcm, _: commits.append(pcm))
    )
    return np.array_equal(np.concatenate(commits), take.pcm)


INVARIANTS: dict[str, Callable[[Renderer, Order], bool]] = {
    "chunked equals unchunked": chunked_equals_unchunked,
    "clones share nothing": clones_share_nothing,
    "commits equal the final take": commits_equal_the_take,
}
