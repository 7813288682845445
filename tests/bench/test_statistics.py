import numpy as np
import pytest
from scipy import stats

from takesmith.bench.statistics import bootstrap, noise_over_cases, noise_over_seeds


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
