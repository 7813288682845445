import pytest

from takesmith.bench.judges import words
from takesmith.db import leases
from tests.bench.benching import cases
from tests.doubles import FakeRecogniser

TWO = [{"method": "single"}, {"method": "best-of-n", "n": 4}]


@pytest.fixture
def heard(monkeypatch):
    """Every clip that a judge listened to."""
    clips, listen = [], words.Words.listen
    monkeypatch.setattr(words.Words, "listen", lambda *a: clips.append(a[2]) or listen(*a))
    return clips


def by_metric(rows, setting):
    return {row["metric"]: row for row in rows if row["setting"] == setting}


def test_a_study_finds_the_better_method_and_its_cost(cli, suite, planted):
    planted.slip = 0.3
    shown = cli("bench", "run", suite(cases=cases(12), seeds=[1, 2], settings=TWO))
    assert "better" in shown
    found = by_metric(cli("compare", rows=True), "best-of-n n=4")
    wer = found["whisper_small_wer"]
    assert (wer["kind"], wer["finding"], wer["cases"], wer["pairs"]) == ("judge", "better", 12, 24)
    assert 3.6 < wer["time_low"] <= wer["time_ratio"] <= wer["time_high"] < 4.4
    assert found["wer"]["kind"] == "selection"
    means = cli("results", "--group-by", "method", "--sort", "method", rows=True)
    assert wer["change"] == pytest.approx(means[0]["wer"] - means[1]["wer"])
    turned = by_metric(cli("compare", "--reference", "best-of-n", rows=True), "single")
    assert turned["whisper_small_wer"]["low"] == pytest.approx(-wer["high"])


@pytest.mark.parametrize("db_url", ["sqlite", "postgresql"], indirect=True)
def test_a_run_has_one_speed_wherever_it_is_shown(cli, suite):
    lines = [{"id": "cold", "text": "cat " * 20 + "dog"}, *cases(2), *cases(3, words=9)[2:]]
    cli("bench", "run", suite(cases=lines, settings=TWO))
    compared = cli("compare", rows=True)
    for row in cli("results", "--group-by", "setting", rows=True):
        for name in ("search_s", "rtf", "first_commit_s"):
            assert row[name] == pytest.approx(by_metric(compared, row["setting"])[name]["value"])
    takes = cli("results", "--columns", "line,timed,chunk_ms", rows=True)
    assert {(t["line"] == "cold", t["timed"], t["chunk_ms"]) for t in takes} == {
        (True, False, None),
        (False, True, None),
    }


def test_a_study_does_not_offer_the_retakes_that_it_would_refuse(cli, suite, planted):
    planted.slip = 0.9
    shown = cli("bench", "run", suite(), "--render-only")
    assert "is flagged" in shown and "takesmith retake" not in shown


def test_the_traces_of_a_whole_run_are_one_table(cli, suite):
    cli("bench", "run", suite(settings=TWO), "--render-only")
    rows = cli("trace", "--job", 1, "--method", "best-of-n", rows=True)
    assert [(row["line"], row["row"]) for row in rows] == [
        (f"c{line}", row) for line in range(3) for row in range(4)
    ]
    alone = cli("trace", rows[0]["take"], rows=True)
    assert alone == [{name: row[name] for name in alone[0]} for row in rows[:4]]
    assert "TAKE or filters" in cli("trace", status=2)


def test_failed_lines_count_as_wrong_and_corpus_wer_weighs_words(cli, suite, planted):
    planted.broken = ("long",)
    path = suite(cases=[*cases(3, words=2), {"id": "long", "text": "cat " * 13 + "dog"}])
    assert "Failed, and counted as all wrong (1 of 4 orders): long" in cli(
        "bench", "run", path, status=1
    )
    found = by_metric(cli("compare", rows=True), "single")
    assert found["whisper_small_wer"]["value"] == pytest.approx(1 / 4)
    assert found["whisper_small_corpus_wer"]["value"] == pytest.approx(14 / 20)
    assert (found["rtf"]["failed"], found["rtf"]["cold"]) == (1, 1)


def test_a_case_that_cannot_be_served_is_named(cli, suite):
    german = {"id": "german", "text": "Du bist wieder da.", "language": "de"}
    shown = cli("bench", "run", suite(cases=[*cases(2), german], settings=TWO))
    assert "Cannot be served (2 of 6 orders): german" in shown
    assert "on 2 cases" in shown and "too few cases" in shown


def test_runs_share_no_takes_but_the_same_audio_is_judged_once(cli, suite, heard):
    for _ in range(2):
        cli("bench", "run", suite())
    takes = cli("results", rows=True)
    assert len({take["take"] for take in takes}) == 6
    assert [take["whisper_small_wer"] for take in takes] == [0] * 6
    assert len(heard) == 3
    rows = cli("compare", "--job", 1, "--job", 2, "--reference", "job=1", rows=True)
    assert by_metric(rows, "single job=2")["whisper_small_wer"]["pairs"] == 3


def test_an_interrupted_run_resumes(cli, suite, monkeypatch):
    finish, finished = leases.finish, []

    def interrupt_the_second(*args):
        finished.append(args)
        if len(finished) == 2:
            raise KeyboardInterrupt
        return finish(*args)

    monkeypatch.setattr(leases, "finish", interrupt_the_second)
    cli("bench", "run", suite(), status=130)
    assert "cannot be a baseline" in cli("bench", "pin", status=2)
    assert "Resuming run 1" in cli("bench", "run", suite())
    assert len(finished) == 4
    assert "Started run 2" in cli("bench", "run", suite())


def test_judging_apart_from_rendering(cli, suite, heard):
    cli("bench", "run", suite(), "--render-only")
    assert not heard
    assert "has not scored every take" in cli("bench", "check", status=1)
    cli("bench", "judge")
    cli("bench", "check")
    assert len(heard) == 3


def test_any_jobs_can_be_judged_and_compared(cli, tmp_path):
    (script := tmp_path / "scene.txt").write_text("The cat sat.\nA dog ran.")
    for job, n in enumerate((2, 3), 1):
        cli("render", script, "--out", tmp_path / str(n), "--method", "top2", "-n", n)
        cli("bench", "judge", job)
    assert by_metric(cli("compare", rows=True), "top2 n=3")["whisper_small_wer"]["pairs"] == 2
    assert "could be any of" in cli("compare", "--reference", "top2", status=2)
    assert "No setting is winner" in cli("compare", "--reference", "winner", status=2)


def test_a_recogniser_does_not_judge_what_it_chose(cli, suite):
    shown = cli("bench", "run", suite(settings=TWO), "--defaults", "recogniser=whisper-small")
    assert "missing for 3 of 6 takes: the same recogniser chose the take" in shown


def test_a_judge_that_fails_leaves_the_run_incomplete(cli, suite, monkeypatch):
    monkeypatch.setattr(FakeRecogniser, "transcribe", lambda *_: 1 / 0)
    shown = cli("bench", "run", suite(), "--defaults", "recogniser=none", "--pin", status=1)
    assert "The judge whisper-small missed 3 takes" in shown
    assert "now the baseline" not in shown


@pytest.mark.parametrize(
    "command", ["compare", "report", "bench check", "bench pin", "bench judge"]
)
def test_with_nothing_stored(cli, command):
    assert "There are no" in cli(*command.split(), status=2)


def test_consensus_asks_the_second_judge_only_about_takes_that_the_first_faults(
    cli, suite, planted, heard, monkeypatch
):
    monkeypatch.setattr("takesmith.bench.judges.wav2vec2.Wav2Vec2", lambda _: FakeRecogniser())
    planted.slip = 0.2
    cli("bench", "run", suite(cases=cases(12), judges=["consensus"]))
    takes = cli("results", rows=True)
    faulty = sum(take["wer"] > 0 for take in takes)
    assert 0 < faulty < 12 and len(heard) == 12 + faulty
    assert [take["consensus_wer"] for take in takes] == [take["wer"] for take in takes]
    assert "consensus_corpus_wer" in by_metric(cli("compare", rows=True), "single")
