"""A search over rows whose every chunk the test writes itself."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.models.protocol import Chunk, ForkingModel
from takesmith.engine.reasons import explain
from takesmith.engine.runtime import Runtime
from takesmith.engine.scoring.protocol import Style
from takesmith.engine.settings import Settings
from tests.doubles import RATE, FakeRecogniser, fake_renderer, speak
from tests.engine.search import referee

CHUNK = 20  # bytes of text in 800 ms
RUNTIME = Runtime(Path("unused"))


def says(text, gain=0.1, *, end=False, **extra):
    return Chunk(speak(text if end else text.ljust(CHUNK), gain), finished=end, **extra)


class Scripted(ForkingModel):
    """`steps[k][row]` is that row's k-th chunk."""

    sample_rate = RATE

    def __init__(self, steps):
        self.steps = steps

    def start(self, order, count):
        self.left, self.finished = iter(self.steps), [False] * count
        return self

    def advance(self, batch):
        done = Chunk(np.zeros(0, np.float32), finished=True)
        chunks = [
            done if over else c for c, over in zip(next(self.left), self.finished, strict=True)
        ]
        self.finished = [chunk.finished for chunk in chunks]
        return [chunks]

    def fork(self, parents):
        self.finished = [self.finished[parent] for parent in parents]

    def close(self):
        pass


class Peak:
    """Quality is the loudest sample of the last chunk that has any, so a test sets it by gain."""

    context_s = 0

    def applies(self, order):
        return True

    def score(self, batch):
        peaks = [float(np.abs(e.audio[-RATE * 4 // 5 :]).max(initial=0)) or 0.9 for e in batch]
        return [Style({"energy": round(peak, 2)}) for peak in peaks]


def search(text, steps, watch=None, recogniser=None, **settings):
    renderer = fake_renderer(RUNTIME, Scripted(steps), recogniser or FakeRecogniser(), Peak())
    settings = Settings(**{"method": "winner", "n": len(steps[0])} | settings)
    return renderer.render(resolve(Line(id="line", text=text), settings), watch)


def refereed(renderer, order):
    """Render it and check its reasons. Gives the count of each."""
    steps, settings = map(asdict, explain(renderer.render(order).steps)), order.settings
    return referee.check(list(steps), settings.method, settings.n, settings.survivors)


def kept(take):
    return [list(step.kept) for step in take.steps]
