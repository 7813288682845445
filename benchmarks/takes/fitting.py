"""Lines that are up to 25% too long for their cues: how many fit, and what it costs in words.

python benchmarks/takes/fitting.py OUT TEXT_FILE... [--seeds 1 2] [--model NAME] [--voice NAME]

Each line is first rendered unfitted. Its cue is then made shorter than that take, less its silence,
and the cues follow one another with no gap. Both jobs are scored by the consensus judge.
"""

import argparse
import csv
from contextlib import closing
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np

import takesmith
from takesmith.actions.studies import StudyRunner
from takesmith.bench.statistics import bootstrap
from takesmith.db.database import Database
from takesmith.engine.runtime import Runtime
from takesmith.environment import Environment

MOST_TOO_LONG = 1.25


def dub(lines: list[takesmith.Line], out: Path, **settings: object) -> tuple[int, list[dict]]:
    """The job, and the manifest of its joined file."""
    export = takesmith.ExportOptions(join=True, audio="wav", trim=True)
    takes = takesmith.render(lines, out, export=export, **settings)
    with next(out.glob("*manifest.csv")).open(encoding="utf-8", newline="") as file:
        return takes[0].job, list(csv.DictReader(file))


def measure(texts: list[str], out: Path, seed: int, judge: bool, **settings: object) -> np.ndarray:
    """For each line: fits, overlaps, is late, and each side's word errors, words and seconds."""
    lines = [takesmith.Line(id=str(number), text=text) for number, text in enumerate(texts)]
    natural_job, natural = dub(lines, out / f"natural-{seed}", seed=seed, **settings)
    too_long = np.random.default_rng(seed).uniform(1, MOST_TOO_LONG, len(lines))
    rooms = [float(row["duration_s"]) for row in natural] / too_long
    cues = list(pairwise(round(edge, 3) for edge in accumulate(rooms, initial=0)))
    cued = [
        line.model_copy(update={"cue_start_s": start, "cue_end_s": end, "spare_s": 0})
        for line, (start, end) in zip(lines, cues, strict=True)
    ]
    fitted_job, fitted = dub(cued, out / f"fitted-{seed}", seed=seed, **settings)
    starts, lengths = np.array([[row["start_s"], row["duration_s"]] for row in fitted], float).T
    cue_starts, cue_ends = np.array(cues).T
    overlaps = np.append(starts[:-1] + lengths[:-1] > starts[1:] + 1e-4, False)
    timing = [lengths <= cue_ends - cue_starts + 1e-3, overlaps, starts > cue_starts + 1e-3]
    return np.column_stack([*timing, scores(natural_job, judge), scores(fitted_job, judge)])


def scores(job: int, judge: bool) -> list[list[float]]:
    env, prefix = Environment.read(), "consensus_" * judge
    with closing(Database.open(env)) as db:
        runner = StudyRunner(env, db, Runtime(env.home / "cache", threads=1))
        if problems := runner.judge(job, ["consensus"] * judge):
            raise SystemExit(problems[0])
    columns = [f"{prefix}word_errors", f"{prefix}words", "search_s"]
    return [list(row.values()) for row in takesmith.results(job=job, columns=columns)]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("out", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--model", default="piper")
    parser.add_argument("--voice")
    parser.add_argument("--method")
    parser.add_argument("--own-check", action="store_true", help="count the search's own errors")
    given = parser.parse_args()
    texts = [text for path in given.files for text in path.read_text("utf-8").splitlines()]
    settings = {"model": given.model, "voice": given.voice, "method": given.method, "threads": 1}
    by_line = sum(
        measure(texts, given.out, seed, not given.own_check, **settings) for seed in given.seeds
    )
    takes = len(texts) * len(given.seeds)
    print(f"{takes} takes: {by_line[:, 1].sum():.0f} overlap, {by_line[:, 2].sum():.0f} start late")
    figures = {
        "fit, %": lambda sums: 100 * sums[0] / takes,
        "WER unfitted, %": lambda sums: 100 * sums[3] / sums[4],
        "WER fitted, %": lambda sums: 100 * sums[6] / sums[7],
        "change, points": lambda sums: 100 * (sums[6] / sums[7] - sums[3] / sums[4]),
        "search time, fitted over unfitted": lambda sums: sums[8] / sums[5],
    }
    for name, figure in figures.items():
        print("{}: {:.2f} [{:.2f}, {:.2f}]".format(name, *bootstrap(by_line, figure)))


if __name__ == "__main__":
    main()
