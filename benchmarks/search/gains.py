"""Two ratios that `takesmith compare` does not print: python benchmarks/search/gains.py RUN"""

import sys
from collections import defaultdict

from takesmith.db.database import Database
from takesmith.db.results import Query, rows
from takesmith.engine.scoring.reward import reward
from takesmith.environment import Environment


def judged_reward(take):
    """The two schedules listen with different builds of Parakeet, so the judge gates both."""
    return reward(take["style"], take["whisper_small_wer"])


def reward_kept(groups):
    scores = {"judged reward": judged_reward, "own reward": lambda take: take["reward"]}
    for name, score in (scores | {"style": lambda take: take["style"]}).items():
        ours, theirs = (
            sum(score(group[setting]) - score(group["single"]) for group in groups) / len(groups)
            for setting in ("winner n=8", "winner n=8 exhaustive")
        )
        print(f"Gain in {name}: {ours:.4f} against {theirs:.4f}, {ours / theirs:.0%} kept")


def time_fixing(groups):
    """All three start from the same row, so `single` says which lines need fixing."""
    warm = [group for group in groups if not any(take["cold"] for take in group.values())]
    faulty = [group for group in warm if group["single"]["word_errors"]]
    first, repair, retry = (
        sum(group[setting]["search_s"] for group in faulty)
        for setting in ("single", "repair n=8", "retry n=8")
    )
    print(f"{len(faulty)} of {len(warm)} need fixing: retry {retry:.1f} s, repair {repair:.1f} s")
    print(f"{retry / repair:.2f}x; after the first try, {(retry - first) / (repair - first):.2f}x")


def main(run):
    by_order = defaultdict(dict)
    for take in rows(Database.open(Environment.read()), Query({"job": [run]})):
        by_order[take["line"], take["seed"]][take["setting"]] = take
    groups = list(by_order.values())
    if "winner n=8 exhaustive" in groups[0]:
        reward_kept([group for group in groups if group["single"]["style"] is not None])
    if "retry n=8" in groups[0]:
        time_fixing(groups)


if __name__ == "__main__":
    main(int(sys.argv[1]))
