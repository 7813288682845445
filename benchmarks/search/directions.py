"""How far opposite directions lie apart, and what they cost in naturalness and in words.

    python benchmarks/search/directions.py LINES SEED,SEED [SETTING=VALUE ...]

Each line is rendered with no direction and with one pair of opposites. The pairs take turns.
"""

import sys
from collections import defaultdict

import numpy as np
from material import LINES, OPPOSITES, interval

from takesmith.bench.judges import load_judge
from takesmith.engine.audio import from_pcm, resample
from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.renderer import Renderer
from takesmith.engine.runtime import Runtime
from takesmith.engine.settings import Settings
from takesmith.environment import Environment

# How the judge's values for the two opposites are compared.
APART = {
    "words_per_s": ("times the pace", lambda less, more: more / less),
    "pitch_hz": ("semitones", lambda less, more: 12 * np.log2(more / less)),
    "pitch_range_st": ("times the range", lambda less, more: more / less),
    "loudness_lufs": ("dB", lambda less, more: more - less),
}


def main(count: int, seeds: list[int], settings: dict[str, str]) -> None:
    renderer = Renderer(Runtime(Environment.read().home / "cache", threads=1))
    judges = [load_judge(name, renderer) for name in ("delivery", "naturalness", "consensus")]

    def judged(text: str, direction: str | None, seed: int) -> dict[str, float]:
        line = Line(id="a", text=text, direction=direction)
        order = resolve(line, Settings(seed=seed, **settings))
        take = renderer.render(order)
        audio = resample(from_pcm(take.pcm), take.sample_rate)
        scores = [judge.score(order, judge.listen(order, audio)) for judge in judges]
        return {name: value for each in scores for name, value in each.items()}

    found = defaultdict(list)  # a value for each line, averaged over seeds
    for index, text in enumerate(LINES[:count]):
        measure, pair = list(OPPOSITES.items())[(index + index // 4) % 4]
        takes = [[judged(text, each, seed) for seed in seeds] for each in (None, *pair)]
        means = {
            name: [np.mean([take[name] for take in own]) for own in takes]
            for name in (measure, "naturalness", "consensus_wer")
        }
        unit, apart = APART[measure]
        found[f"{pair[1]} against {pair[0]}, {unit}"].append(apart(*means[measure][1:]))
        for name, scale in (("naturalness", 1), ("consensus_wer", 100)):
            plain, *directed = scale * np.array(means[name])
            found[f"{name}, undirected"].append(plain)
            found[f"{name}, change"].append(np.mean(directed) - plain)
            for direction, value in zip(pair, directed, strict=True):
                found[f"{name}, change when {direction}"].append(value - plain)
        if (index + 1) % 20 == 0 or index + 1 == count:
            print(f"After {index + 1} lines:", flush=True)
            for name, values in sorted(found.items()):
                print(f"  {name}: {interval(values)}", flush=True)


if __name__ == "__main__":
    count, seeds, *settings = sys.argv[1:]
    main(int(count), [*map(int, seeds.split(","))], dict(each.split("=") for each in settings))
