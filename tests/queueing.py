"""Helpers for tests of the queue, and a model that misbehaves when its line says so."""

import ctypes
import os
import signal
import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from takesmith.actions.submit import Submission, submit
from takesmith.db import leases
from takesmith.db.orders import Request
from takesmith.db.results import Query, rows
from takesmith.engine import catalog
from takesmith.engine.line import Line
from takesmith.engine.settings import Settings
from takesmith.engine.take import Candidate, Mismatch, Scores, Step, Take, Timings
from takesmith.errors import ModelUnavailableError
from tests.doubles import FakeModel, fake_renderer

QUICK = Settings(method="winner", n=2, profile="none")
WORKER = leases.Claimant("worker", ["piper"], lease_s=60)


def numbered(count, word="Line"):
    return [f"{word} number {number} is here." for number in range(count)]


def enqueue(db, texts, settings=QUICK, **how):
    """Lines get the ids 1, 2, 3..."""
    lines = [t if isinstance(t, Line) else Line(id=str(i), text=t) for i, t in enumerate(texts, 1)]
    return submit(db, Submission([Request(line, settings) for line in lines], **how)).job_id


def column(db, name, **filters):
    """One column of the results, for every order."""
    query = Query({key: [value] for key, value in filters.items()}, [name], every_order=True)
    return [row[name] for row in rows(db, query)]


def count_rows(db, table):
    with db.read() as connection:
        return connection.scalar(sa.select(sa.func.count()).select_from(table))


def make_take(errors=0, samples=1600, **fields):
    tried = (Candidate(0, None, True, 0.5, {"pace": 0.5}, "hi", 0.0, 0.5), Candidate(1, None, True))
    wrong = (Mismatch("ho", "hi", 0, 0.1, 1),) * errors
    take = Take(
        pcm=np.random.default_rng(0).integers(-32768, 32768, samples).astype(np.int16),
        sample_rate=16_000,
        scores=Scores("hi", errors / 4, 0.0, errors, 4, terms={"pace": 0.5}, mismatches=wrong),
        timings=Timings(0.2, 0.1, 0.1, 0.05, 0.0),
        steps=(Step(0, 0.8, tried, (0,), samples, ({"accepted": 2.0},)),),
        flags=("words",) if errors else (),
        voiced_s=0.1,
        cold=False,
        device="cpu",
        hardware="test",
        peak_memory_mb=1.0,
        versions={"engine": "1"},
    )
    return replace(take, **fields)


def finish_next(db, take=None):
    claim = leases.claim_next(db, WORKER)
    assert leases.finish(db, claim, take or make_take(), claim.take_key)
    return claim


def finish_all(db):
    while leases.waiting_models(db, catalog.MODELS):
        finish_next(db)


@dataclass(eq=False)
class UnrulyModel(FakeModel):
    """Obeys the first word of a line, and notes every line that it starts in `home/started`."""

    home: Path = Path()
    delay_s: float = 0.0
    worn: bool = False
    broken: bool = False

    def begin(self, order):
        note_start(self.home, order.line.text)
        self.broken |= self.worn

    def say(self, order, draw):
        if not draw:
            self.begin(order)
        time.sleep(self.delay_s)
        self.obey(order.line.text.split()[0])
        return super().say(order, draw)

    def start(self, order, count):
        self.begin(order)
        rows = super().start(order, count)
        rows.command = order.line.text.split()[0]
        return rows

    def advance(self, batch):
        time.sleep(self.delay_s)
        for item in batch:
            self.obey(item.rows.command)
        return super().advance(batch)

    def obey(self, command):
        if (self.home / "behave").exists():
            return
        if self.broken:
            raise OSError("the device is lost")
        match command:
            case "Break":
                self.broken = True
                raise RuntimeError("CUDA error: an illegal memory access")
            case "Wear":  # this line is rendered, and no later one in the process
                self.worn = True
            case "Crash":
                os.kill(os.getpid(), signal.SIGKILL)
            case "Hang":
                ctypes.PyDLL(None).sleep(3600)  # holds the GIL, so no Python thread can help
            case "Gorge":
                bytearray(2**60)
            case "Raise":
                raise ValueError("a bad line")
            case "Dawdle":
                time.sleep(0.2)
            case "Wait":
                while not (self.home / "behave").exists():
                    time.sleep(0.05)


def unruly_renderer(runtime, **traits):
    home = runtime.cache.parent
    home.mkdir(parents=True, exist_ok=True)
    return fake_renderer(runtime, UnrulyModel(home=home, **traits))


def batching_renderer(runtime):
    return unruly_renderer(runtime, batch_lines=4)


def steady_renderer(runtime):
    return unruly_renderer(runtime, batch_lines=2, delay_s=0.03)


def slipping_renderer(runtime):
    return unruly_renderer(runtime, slip=0.3)


def missing_renderer(runtime):
    """It has every voice but John's."""
    renderer = unruly_renderer(runtime)
    load = renderer.load

    def load_or_refuse(settings, spread=False):
        if "john" in settings.voice:
            note_start(runtime.cache.parent, "download")
            raise ModelUnavailableError("Cannot download John")
        load(settings)

    renderer.load = load_or_refuse
    return renderer


def loading_renderer(runtime):
    """It notes each model that it loads."""
    renderer = unruly_renderer(runtime)
    renderer.load = lambda settings, spread=False: note_start(runtime.cache.parent, settings.model)
    return renderer


def note_start(home, text):
    with (home / "started").open("a") as file:
        print(text, file=file)


def started(env):
    path = env.home / "started"
    return path.read_text().splitlines() if path.exists() else []


# Long enough to dawdle for minutes, a chunk at a time. Every passage begins with the word.
ENDLESS = " ".join(["Dawdle"] * 2800)
