"""Suites for the tone-speaking model, and a renderer whose faults and clock the tests set."""

import json
import random
from dataclasses import dataclass, replace

import numpy as np

from takesmith.engine.renderer import Renderer
from takesmith.errors import TakesmithError
from tests.doubles import FakeModel, ReadyModels

PLANTED_RENDERER = "tests.bench.benching:PlantedRenderer"
WORDS = ["cat", "dog", "hill", "lamp", "road", "bird", "milk", "ship", "king", "farm", "wolf"]


@dataclass
class Planted:
    slip: float = 0.0  # the chance that a word is garbled
    slowdown: float = 1.0  # of the code
    machine: float = 1.0  # slows the calibration as well
    broken: tuple[str, ...] = ()  # the ids of lines that fail


planted = Planted()


class PlantedRenderer(Renderer):
    """A take costs its audio's length for each candidate, give or take 10%, and no real time."""

    def __init__(self, runtime):
        super().__init__(runtime, ReadyModels(runtime, FakeModel(planted.slip)))

    def render_many(self, orders, watches=None):
        for index, take in super().render_many(orders, watches):
            order = orders[index]
            jitter = np.random.default_rng(order.seed_for(99)).lognormal(0, 0.1)
            seconds = take.audio_s * order.settings.n * planted.slowdown * planted.machine * jitter
            timed = replace(take, timings=replace(take.timings, search_s=seconds))
            yield index, TakesmithError("it broke") if order.line.id in planted.broken else timed


def cases(count, words=4):
    rng = random.Random(0)
    return [
        {"id": f"c{number}", "text": " ".join(rng.choices(WORDS, k=words))}
        for number in range(count)
    ]


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(toml, value))}]"
    return json.dumps(value, ensure_ascii=False)


def write_suite(folder, **keys):
    usual = {"cases": cases(3), "defaults": {"profile": "none"}, "settings": [{"method": "single"}]}
    given = {key: value for key, value in (usual | keys).items() if value is not None}
    path = folder / "nightly.toml"
    path.write_text("".join(f"{key} = {toml(value)}\n" for key, value in given.items()), "utf-8")
    return path


def settings_with(errors, words=8):
    """`errors` has a row for each line, and a column for each setting."""

    def take(line, wrong):
        about = {"case": f"c{line}", "text": "", "direction": None, "seed": 1}
        return about | {"wer": wrong / words, "word_errors": wrong, "words": words}

    return {f"s{n}": [take(*each) for each in enumerate(own)] for n, own in enumerate(errors.T)}


def simulated(rng, lines, slips):
    """Some lines are harder than others, and most takes have no error."""
    hardness = rng.gamma(2, 0.5, (lines, 1))
    return rng.binomial(8, np.minimum(hardness * slips, 1))
