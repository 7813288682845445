"""What the search relies on a model for. `doctor` and the contract check it on the model itself."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from takesmith.engine.audio import Audio, join, to_numpy, to_pcm
from takesmith.engine.catalog import MODELS
from takesmith.engine.methods import SINGLE, TOP2, Ability
from takesmith.engine.models.protocol import (
    Advance,
    ForkingModel,
    RedrawingModel,
    WholeTakeModel,
    abilities_of,
    settle,
)
from takesmith.engine.models.spec import Variation
from takesmith.engine.order import Order
from takesmith.engine.renderer import Renderer, Watch
from takesmith.engine.settings import SEEDS

ROWS = 3
CHUNK_MS = 800
CHUNKS = 3
ROUNDING = 1  # in steps of 16-bit audio


def with_settings(order: Order, **changes: Any) -> Order:
    return replace(order, settings=order.settings.model_copy(update=changes))


def speak(
    model: ForkingModel, order: Order, steps: Sequence[int], forks: Sequence[Sequence[int]] = ()
) -> list[Audio]:
    """Each row's settled audio after advancing by `steps`, with a fork after each of the first."""
    spoken: list[list[Audio]] = [[] for _ in range(ROWS)]
    with closing(model.start(order, ROWS)) as rows:
        for index, ms in enumerate(steps):
            (chunks,) = model.advance([Advance(rows, ms)])
            for pieces, chunk in zip(spoken, chunks, strict=True):
                pieces.append(settle(chunk).settled)
            if index < len(forks):
                rows.fork(forks[index])
                spoken = [list(spoken[parent]) for parent in forks[index]]
    return [join(pieces) for pieces in spoken]


def alike(first: Audio, second: Audio) -> bool:
    if len(first) != len(second):
        return False
    return np.abs(to_pcm(first).astype(int) - to_pcm(second)).max(initial=0) <= ROUNDING


def _model(renderer: Renderer, order: Order) -> Any:
    return renderer.models.speech(order.settings)


def seed_decides_the_audio(renderer: Renderer, order: Order) -> bool:
    """A seed gives the same audio twice. Another gives other audio, unless nothing varies."""
    short = with_settings(order, method=SINGLE.name, n=1, max_seconds=1.6, recogniser="none")
    seed = order.settings.seed
    first, again, other = (
        renderer.render(with_settings(short, seed=each)).pcm_sha256
        for each in (seed, seed, (seed + 1) % SEEDS)
    )
    varies = MODELS[order.settings.model].variation is Variation.SEEDED
    return first == again and (first != other) == varies


def take_is_mono_audio(renderer: Renderer, order: Order) -> bool:
    audio = to_numpy(cast(WholeTakeModel, _model(renderer, order)).say(order, 0).audio)
    floats = audio.ndim == 1 and audio.dtype == np.float32
    return floats and bool(0 < np.abs(audio).max(initial=0) < 2)  # a decoder may overshoot a little


def draws_differ(renderer: Renderer, order: Order) -> bool:
    """Each draw is another take, and the same one whichever draws were asked for before it."""
    model = cast(WholeTakeModel, _model(renderer, order))
    second, first, again = (model.say(order, draw).audio for draw in (1, 0, 1))
    return alike(second, again) and not alike(first, second)


def redraw_keeps_the_rest(renderer: Renderer, order: Order) -> bool:
    model = cast(RedrawingModel, _model(renderer, order))
    before = model.perform(with_settings(order, n=ROWS))
    middle_s, edge = len(before.audio) / model.sample_rate / 2, len(before.audio) // 10
    old, new = before.audio, before.redraw(middle_s - 0.2, middle_s + 0.2, 1).audio
    return alike(old[:edge], new[:edge]) and alike(old[-edge:], new[-edge:]) and not alike(old, new)


def chunked_equals_unchunked(renderer: Renderer, order: Order) -> bool:
    model = _model(renderer, order)
    chunked = speak(model, order, [CHUNK_MS] * CHUNKS, [[0] * ROWS] * CHUNKS)[0]
    return len(chunked) > 0 and alike(chunked, speak(model, order, [CHUNK_MS * CHUNKS])[0])


def clones_share_nothing(renderer: Renderer, order: Order) -> bool:
    """A clone goes its own way, and goes the same way whoever its neighbours are."""
    model, steps = _model(renderer, order), [CHUNK_MS] * CHUNKS
    among_clones = speak(model, order, steps, [[0, 0, 0]])
    among_strangers = speak(model, order, steps, [[2, 0, 1]])
    return alike(among_clones[1], among_strangers[1]) and not alike(*among_clones[:2])


def commits_equal_the_take(renderer: Renderer, order: Order) -> bool:
    order, commits = with_settings(order, method=TOP2.name, n=ROWS, max_seconds=3.2), []
    take = renderer.render(order, Watch(lambda pcm, _: commits.append(pcm)))
    return np.array_equal(np.concatenate(commits), take.pcm)


@dataclass(frozen=True)
class Invariant:
    holds: Callable[[Renderer, Order], bool]
    needs: Ability
    variations: tuple[Variation, ...] = tuple(Variation)


INVARIANTS = {
    "the seed decides the audio": Invariant(
        seed_decides_the_audio, Ability.SAY | Ability.FORK, (Variation.SEEDED, Variation.NONE)
    ),
    "a take is mono audio": Invariant(take_is_mono_audio, Ability.SAY),
    "draws differ": Invariant(draws_differ, Ability.SAY, (Variation.SEEDED,)),
    "a redraw keeps the rest": Invariant(redraw_keeps_the_rest, Ability.REDRAW),
    "chunked equals unchunked": Invariant(chunked_equals_unchunked, Ability.FORK),
    "clones share nothing": Invariant(clones_share_nothing, Ability.FORK),
    "commits equal the final take": Invariant(commits_equal_the_take, Ability.FORK),
}


def invariants_for(renderer: Renderer, order: Order) -> list[str]:
    """The invariants that follow from what the order's model implements."""
    abilities = abilities_of(renderer.models.speech(order.settings))
    variation = MODELS[order.settings.model].variation
    return [
        name
        for name, invariant in INVARIANTS.items()
        if invariant.needs & abilities and variation in invariant.variations
    ]
