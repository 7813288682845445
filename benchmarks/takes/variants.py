"""How far apart the takes of `--takes K` are, beside K takes that differ only in their seed.

python benchmarks/takes/variants.py TEXT_FILE [LINES] [K]

Two takes count as different if Praat puts their median pitches a semitone apart, or one is 10%
longer than the other.
"""

import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import parselmouth

import takesmith
from takesmith.bench.statistics import bootstrap


def pitch_and_length(take: takesmith.Result) -> np.ndarray:
    """In units of the least difference that counts."""
    pitch = parselmouth.Sound(take.pcm() / 32768, take.sample_rate).to_pitch()
    hertz = pitch.selected_array["frequency"]
    return np.array([12 * np.log2(np.median(hertz[hertz > 0])), np.log(take.audio_s) / np.log(1.1)])


def shares(takes: list[takesmith.Result]) -> list[float]:
    pairs = combinations(map(pitch_and_length, takes), 2)
    different = np.mean([np.abs(first - second).max() >= 1 for first, second in pairs])
    return [different, np.mean([not take.flags for take in takes])]


def main(path: str, lines: str = "50", k: str = "4") -> None:
    texts = Path(path).read_text("utf-8").splitlines()[: int(lines)]
    varied = takesmith.render(texts, takes=int(k), seed=1, threads=1)
    reseeded = [takesmith.render(texts, seed=seed + 1, threads=1) for seed in range(int(k))]
    sides = {
        "--takes": [[take, *take.alternates] for take in varied],
        "seeds alone": zip(*reseeded, strict=True),
    }
    for name, by_line in sides.items():
        found = np.array([shares(takes) for takes in by_line])
        for column, what in enumerate(("of pairs differ", "of takes are unflagged")):
            share = bootstrap(found[:, [column]], lambda sums: 100 * sums[0] / len(texts))
            print("{}: {:.1f}% [{:.1f}, {:.1f}] {}".format(name, *share, what))


if __name__ == "__main__":
    main(*sys.argv[1:])
