from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from takesmith.bench import statistics
from takesmith.bench.metrics import METRICS
from takesmith.bench.ranking import rank
from takesmith.bench.statistics import bootstrap, noise_over_cases, noise_over_seeds
from tests.bench.benching import settings_with, simulated


def ratio(above, below, axis=-1):
    return above.sum(axis) / below.sum(axis)


@pytest.mark.parametrize("count", [3, 12, 112, 300])
@pytest.mark.parametrize("weighted", [False, True], ids=["mean", "ratio of sums"])
def test_the_bootstrap_agrees_with_scipy(count, weighted):
    rng = np.random.default_rng(count)
    errors = rng.exponential(1, count)
    words = rng.integers(3, 20, count) if weighted else np.ones(count)
    ours = bootstrap(np.stack([errors, words], axis=1), lambda sums: sums[0] / sums[1])

    def scipys(seed):
        options = {"paired": True, "method": "percentile", "n_resamples": 10_000, "rng": seed}
        return stats.bootstrap((errors, words), ratio, **options).confidence_interval

    assert ours.value == pytest.approx(ratio(errors, words))
    assert ours[1:] == pytest.approx(scipys(1), abs=0.03 * (ours.high - ours.low))


def test_one_case_has_no_interval():
    assert bootstrap(np.array([[3.0, 2.0]]), lambda sums: sums[0] / sums[1]) == (1.5, None, None)


@pytest.mark.parametrize("metric", ["wer", "corpus_wer"])
def test_a_ranking_agrees_with_scipy(metric):
    errors = simulated(np.random.default_rng(0), 30, [0.3, 0.25, 0.1, 0.02])
    standings = rank(METRICS[metric], settings_with(errors), "s0", shares=2).standings
    raw = {pair: stats.ttest_rel(*errors.T[[*pair]]).pvalue for pair in combinations(range(4), 2)}
    holm, highest = {}, 0
    for done, pair in enumerate(sorted(raw, key=raw.get)):
        holm[pair] = highest = max(highest, min(1, 2 * (6 - done) * raw[pair]))
    assert list(standings) == [f"s{n}" for n in np.argsort(errors.sum(axis=0))]
    for n in (1, 2, 3):
        ours, changes = standings[f"s{n}"], (errors[:, n] - errors[:, 0]) / 8
        interval = stats.bootstrap([changes], np.mean, method="percentile", rng=1)
        assert ours.change == pytest.approx(
            [changes.mean(), *interval.confidence_interval], abs=0.01
        )
        assert ours.p_value == pytest.approx(holm[0, n])
        assert ours.beats == [f"s{other}" for other in range(n) if holm[other, n] < 0.05]


@pytest.mark.parametrize(("lines", "settings"), [(3, 7), (5, 2), (10, 2), (10, 7), (50, 7)])
def test_equal_settings_are_seldom_told_apart(lines, settings, monkeypatch):
    monkeypatch.setattr(statistics, "RESAMPLES", 2)  # no claim rests on the intervals
    rng, claims = np.random.default_rng(lines), 0
    for _ in range(100):
        takes = settings_with(simulated(rng, lines, [0.1] * settings))
        claims += any(each.beats for each in rank(METRICS["wer"], takes, "s0").standings.values())
    assert claims <= (9 if lines >= 10 else 0)  # of 100 at 5%, more come up one time in 35


def test_noise_over_cases_is_the_edge_of_scipys_t_test():
    changes = np.random.default_rng(0).normal(0, 1, 9)
    at_the_edge = changes - changes.mean() + noise_over_cases(changes, 0.01)
    assert stats.ttest_1samp(at_the_edge, 0, alternative="greater").pvalue == pytest.approx(0.01)


@pytest.mark.parametrize(("broken", "caught"), [(1, False), (2, False), (4, True)])
def test_noise_over_seeds_counts_the_ways_to_deal(broken, caught):
    """Both takes of a line turn bad by luck one time in six."""
    weights = np.array([1, 1, -1, -1]) / 2
    lines = [(np.array([0.7, 0.7, 0, 0]), weights)] * broken + [(np.zeros(4), weights)] * 50
    assert (0.7 * broken > noise_over_seeds(lines, 0.005)) == caught
