from xml.etree import ElementTree

import numpy as np
import pytest

from takesmith.bench.judges import words
from takesmith.bench.regression import check_run
from takesmith.bench.study import make_study
from takesmith.worker.calibration import CALIBRATION, calibrate
from tests.bench.benching import cases

SHORT = [{"id": word, "text": f"A {word}."} for word in ("cat", "dog")]


def outcomes(checks):
    return {check["metric"]: check["outcome"] for check in checks}


def test_planted_faults_are_caught_and_ten_unchanged_runs_are_not(cli, suite, planted, tmp_path):
    run = ("bench", "run", suite(cases=cases(30, words=50)), "--defaults", "recogniser=none")
    planted.slip = 0.02
    cli(*run, "--pin")
    for seed in range(2, 12):
        planted.machine = 0.5 + seed / 6
        assert "against run 1: passed" in cli(*run, "--seed", seed)

    planted.slip = 0.05
    shown = cli(*run, "--seed", 12, "--junit", tmp_path / "junit.xml", status=1)
    _, wer, speed = cli("bench", "check", rows=True, status=1)
    assert (wer["outcome"], speed["outcome"]) == ("regressed", "passed")
    assert wer["change"] == pytest.approx(0.03, abs=0.015)  # 1,500 words are a small sample
    assert "Regressed: whisper_small_wer of single" in shown
    assert f"worst in {wer['cases'][0]}" in shown
    junit = ElementTree.parse(tmp_path / "junit.xml").find("testsuite")
    assert (junit.get("tests"), junit.get("failures")) == ("4", "1")
    assert junit.find("testcase[failure]").get("name") == "whisper_small_wer of single"

    planted.slip, planted.slowdown = 0.02, 1.3
    assert "Regressed: speed of single" in cli(*run, "--seed", 13, status=1)
    history = cli("bench", "history", "nightly", rows=True)
    verdicts = ["no baseline", *["passed"] * 10, "regressed", "regressed"]
    assert [row["verdict"] for row in history] == verdicts
    assert history[-1]["calibrated_time"] / history[0]["calibrated_time"] > 1.2


def study(wers):
    """`wers` has a row for each case and a column for each seed."""
    same = {"job": 1, "take": 1, "phase": "quality", "setting": "single", "state": "done"}
    same |= {"direction": None, "cold": False, "timed": True, "versions": {}}
    return make_study(
        [
            same
            | {"case": f"c{case}", "text": str(case), "seed": seed, "wer": wer}
            | {"pcm_sha256": f"audio with {wer}"}
            for (case, seed), wer in np.ndenumerate(wers)
        ]
    )


def alarm(now, before):
    return next(
        (c for c in check_run(study(now), study(before), {}) if c.outcome == "regressed"), None
    )


def test_luck_alone_seldom_raises_an_alarm():
    """Ten short lines, two of which are sometimes heard as something else altogether."""
    rng = np.random.default_rng(0)

    def draw():
        wers = rng.binomial(6, 0.04, (10, 2)) / 6
        wers[:2] += rng.random((2, 2)) < 0.3
        return wers

    assert sum(bool(alarm(draw(), draw())) for _ in range(300)) <= 3


def test_a_loss_that_is_confined_to_a_few_lines_is_caught():
    before, now = np.zeros((112, 2)), np.zeros((112, 4))
    now[5:9] = 0.84
    assert wer_outcome(now[:, :2], before) != "passed"
    assert alarm(now, before).cases == ["c5", "c6", "c7", "c8"]
    assert not alarm(before, now)


def test_three_points_are_nearly_always_caught_on_a_suite_like_varied():
    rng = np.random.default_rng(0)
    found = []
    for _ in range(40):
        now, before = rng.binomial(7, 0.06, (112, 16)) / 7, rng.binomial(7, 0.03, (112, 2)) / 7
        rounds = (wer_outcome(now[:, :seeds], before) for seeds in (2, 4, 8, 16))
        found.append(next((outcome for outcome in rounds if outcome != "inconclusive"), None))
    assert found.count("regressed") >= 38


def test_a_certain_loss_within_the_threshold_passes():
    assert not alarm(np.full((20, 2), 0.009), np.zeros((20, 2)))
    assert alarm(np.full((20, 2), 0.011), np.zeros((20, 2)))


def wer_outcome(now, before):
    return outcomes(map(dict, check_run(study(now), study(before), {})))["wer"]


@pytest.mark.parametrize("count", [1, 6])
def test_a_loss_within_the_noise_is_inconclusive(count):
    before, now = np.zeros((2, count, 1))
    now[:4] = 0.67
    assert wer_outcome(now, before) == "inconclusive"


def test_more_seeds_show_a_regression_that_a_small_suite_cannot(cli, suite):
    run = "bench", "run", suite(cases=[*cases(4, words=8), *SHORT])
    cli(*run, "--pin")
    shown = cli(*run, "--defaults", "max_seconds=0.8", status=1)
    assert "against run 1: regressed" in shown
    assert 6 < len(cli("results", "--job", 2, rows=True)) <= 6 * 8


def test_what_more_seeds_cannot_settle_is_inconclusive(cli, suite, tmp_path):
    run = "bench", "run", suite(cases=[*cases(1, words=8), *SHORT])
    cli(*run, "--pin")
    shown = cli(*run, "--defaults", "max_seconds=0.8", "--junit", tmp_path / "j.xml", status=1)
    assert "against run 1: inconclusive" in shown and "worst in c0" in shown
    assert len({take["seed"] for take in cli("results", "--job", 2, rows=True)}) == 8
    assert ElementTree.parse(tmp_path / "j.xml").find("testsuite").get("errors") == "1"


def test_bad_luck_with_other_seeds_passes_once_the_baselines_seeds_repeat(cli, suite, planted):
    run = "bench", "run", suite(cases=cases(6), thresholds={"speed": 1})
    planted.slip = 0.1
    cli(*run, "--pin")
    for seed in range(2, 12):
        assert "against run 1: passed" in cli(*run, "--seed", seed)
    assert {row["takes"] for row in cli("bench", "history", rows=True)} == {6, 12}


def test_a_suite_sets_its_own_thresholds(cli, suite, planted):
    path = suite(cases=cases(12), thresholds={"speed": 1.5})
    cli("bench", "run", path, "--pin")
    planted.slowdown = 2
    cli("bench", "run", path)
    planted.slowdown = 3
    cli("bench", "run", path, status=1)


def test_a_lost_line_is_never_noise(cli, suite, planted, webhook):
    named = [*cases(3), {"id": "<!channel>", "text": "The cat sat."}]
    cli("bench", "run", suite(cases=named), "--pin")
    planted.broken = ("<!channel>",)
    shown = cli("bench", "run", suite(cases=named), "--webhook", webhook.url, status=1)
    assert "no take for <!channel>" in shown
    (post,) = webhook.posts
    assert (post["outcome"], post["run"], post["baseline"]) == ("regressed", 2, 1)
    assert "&lt;!channel&gt;" in post["text"]


def test_a_webhook_that_fails_loses_no_verdict_and_is_not_named(cli, suite, webhook):
    webhook.status = 500
    shown = cli("bench", "run", suite(), "--webhook", webhook.url, status=1)
    assert "status 500" in shown
    assert "secret" not in shown
    assert cli("bench", "history", rows=True)[0]["verdict"] == "no baseline"
    assert "http or https" in cli("bench", "run", suite(), "--webhook", "hooks", status=2)


def test_a_webhook_that_trickles_its_reply_is_given_up(cli, suite, webhook, monkeypatch):
    monkeypatch.setattr("takesmith.bench.webhook.TIMEOUT_S", 0.5)
    webhook.trickling.set()
    assert "did not answer" in cli("bench", "run", suite(), "--webhook", webhook.url, status=1)


def test_scores_of_another_normaliser_are_not_compared(cli, suite, monkeypatch):
    cli("bench", "run", suite(), "--pin")
    monkeypatch.setattr(words, "NORMALISER_VERSION", "next")
    shown = cli("bench", "run", suite(), status=1)
    assert "Incomparable: whisper_small_wer" in shown
    assert "its scores are not alike" in cli(
        "compare", "--job", 1, "--job", 2, "--reference", "job=1"
    )
    assert "takesmith bench judge 1" in shown
    cli("bench", "judge", 1)
    assert outcomes(cli("bench", "check", rows=True))["whisper_small_wer"] == "passed"


def test_a_run_that_shares_nothing_with_its_baseline_does_not_pass(cli, suite):
    cli("bench", "run", suite(), "--pin")
    assert "does not share" in cli("bench", "run", suite(), "--setting", "top2 n=2", status=1)


@pytest.mark.parametrize("db_url", ["sqlite", "postgresql"], indirect=True)
def test_words_that_nobody_checked_do_not_pass(cli, suite):
    run = "bench", "run", suite(judges=[]), "--defaults"
    cli(*run, "recogniser=none", "--pin")
    shown = cli(*run, "recogniser=none", status=1)
    assert "incomplete\nChecked: lines, speed\nUnchecked: words of single" in shown
    cli(*run, "recogniser=parakeet", "--pin")
    assert "passed\nChecked: lines, wer, speed" in cli(*run, "recogniser=parakeet")


def test_a_baseline_cannot_be_deleted(cli, suite):
    cli("bench", "run", suite(), "--pin")
    assert "unpin it first" in cli("delete", 1, "--yes", status=2)
    cli("bench", "unpin", "nightly")
    cli("delete", 1, "--yes")
    assert cli("bench", "history", rows=True) == []


def test_every_take_of_a_run_has_a_calibration(cli, suite, monkeypatch):
    monkeypatch.setattr("takesmith.worker.worker.calibrate", calibrate)
    cli("bench", "run", suite())
    assert len({take[CALIBRATION] for take in cli("results", rows=True)}) == 3
