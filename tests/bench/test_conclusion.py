from collections import defaultdict
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from takesmith.bench.compare import compare
from takesmith.bench.conclusion import conclusion
from takesmith.bench.metrics import METRICS
from takesmith.bench.study import Study
from takesmith.bench.tables import for_people
from takesmith.db.tables import State
from tests.bench.benching import cases

WER = "wav2vec2_wer"
numbers = count(1)


def takes(setting, wers, first=0, **scores):
    """A take for each WER, on the lines that begin with `first`."""
    done = {"state": State.DONE, "own": True, "ships": True, "timed": True, "search_s": 1.0}
    return [
        defaultdict(
            lambda: None,
            done
            | {"take": next(numbers), "setting": setting, "case": f"c{first + n}", WER: wer}
            | {name: values[n] for name, values in scores.items()},
        )
        for n, wer in enumerate(wers)
    ]


def around(mean, lines=20, seed=0):
    return (mean + np.random.default_rng(seed).uniform(-0.05, 0.05, lines)).tolist()


def concluded(*settings, metrics=(WER,), reference=None):
    rows = [row for setting in settings for row in setting]
    (comparison,) = compare(Study(rows, [METRICS[name] for name in metrics], []), reference)
    return comparison, " ".join(paragraph.text for paragraph in conclusion(comparison))


def test_one_setting_has_its_score_and_no_rank():
    _, text = concluded(takes("single", [0, 0.5] * 6))
    assert "A judge heard wrong words in 6 takes. On 12 cases, wav2vec2 WER is 25.0% [" in text
    assert "nothing is compared" in text and "ranks" not in text


def test_the_table_says_when_a_score_covers_fewer_cases():
    rows = takes("single", [0] * 10, style=[0.5] * 9 + [None], reward=[0.5] * 10)
    study = Study(rows, [METRICS["style"], METRICS["reward"]], [])
    _, (row,) = next(for_people(SimpleNamespace(study=study, comparisons=compare(study, None))))
    assert row["style"].endswith(" (9 cases)") and "case" not in row["reward"]


def test_two_settings():
    _, text = concluded(takes("single", around(0.3)), takes("winner", around(0.1, seed=1)))
    assert text.startswith("By wav2vec2 WER on 20 cases, “winner” ranks first of 2, with ")
    assert "It is better than “single”. “winner” differs from “single” by -" in text
    _, text = concluded(takes("single", around(0.3)), takes("winner", around(0.3, seed=1)))
    assert "may be luck." in text and "is better" not in text
    _, text = concluded(takes("single", [0] * 10), takes("winner", [0] * 10))
    assert "both settings score 0.0%." in text


@pytest.mark.parametrize("number", [7, 20])
def test_many_settings_are_ranked_in_a_few_sentences(number):
    good = [takes(name, around(0.1, seed=ord(name))) for name in "ab"]
    rest = [takes(f"s{n}", around(0.3, seed=n)) for n in range(1, number - 3)]
    comparison, text = concluded(
        takes("single", around(0.3)), *rest, *good, takes("bad", around(0.6))
    )
    first, second, *_, last = comparison.deciding[0].standings
    assert {first, second} == {"a", "b"} and last == "bad"
    assert f"{number - 4} more, but its lead over “{second}” may be luck." in text
    assert f"Better than “single”: “{first}” and “{second}”. Worse than “single”: “bad”." in text
    assert f"all {number * (number - 1) // 2} comparisons" in text and len(text) < 650


def test_a_score_that_few_cases_have_says_so_however_large_its_change():
    single, winner = (
        takes(name, around(0.1), delivery=[*around(mean, 4, mean), *[None] * 16])
        for name, mean in (("single", 1), ("winner", 0))
    )
    comparison, text = concluded(single, winner, metrics=(WER, "delivery"))
    _, delivery = text.split("By Judged delivery on 4 cases, “single” ranks first")
    assert "too few cases to call any setting better or worse" in delivery
    assert not comparison.rankings["delivery"].standings["winner"].finding


def test_settings_are_scored_only_on_the_lines_that_they_share():
    """`winner` had only the easy lines, and `top2` too few to be worth what it would cost."""
    single = takes("single", [0.1] * 10 + [0.9] * 10)
    comparison, text = concluded(takes("top2", [0]), single, takes("winner", [0.2] * 10))
    assert [s.values[WER] for s in comparison.summaries] == pytest.approx([0, 0.1, 0.2])
    assert list(comparison.rankings[WER].standings) == ["single", "winner"]
    assert "leaves out 10 takes" in text and "the same lines and seeds: “top2”" in text

    comparison, text = concluded(single, takes("winner", [0] * 20, first=20))
    assert not comparison.rankings and "have no line and seed in common" in text


def test_what_the_cases_show_does_not_depend_on_the_reference():
    settings = [takes(f"s{n}", around(0.1 + 0.012 * n, seed=n)) for n in range(5)]
    found = (concluded(*settings, reference=name)[0].rankings[WER] for name in ("s0", "s3"))
    first, second = ({name: s.beats for name, s in each.standings.items()} for each in found)
    assert first == second and any(first.values())


def test_jobs_are_compared_by_their_own_takes_and_not_by_their_retakes(cli, planted, tmp_path):
    (script := tmp_path / "scene.txt").write_text("\n".join(case["text"] for case in cases(3)))
    planted.slip = 1
    cli("render", script, "--out", tmp_path / "1", "--method", "single")
    planted.slip = 0
    cli("render", script, "--out", tmp_path / "2", "--method", "retry")
    cli("retake", 1, "0001", "--method", "winner", "--direction", "slow")
    single, retry = cli("compare", "--metric", "wer", rows=True)
    assert [(row["setting"], row["rank"], row["pairs"]) for row in (single, retry)] == [
        ("single", 2, 3),
        ("retry n=8", 1, 3),
    ]
    assert (retry["finding"], retry["verdict"]) == ("", "too few cases")
    printed = cli("compare", "--metric", "wer")
    assert all(sentence in printed for sentence in retry["conclusion"].split(". "))
    assert "flatters search" in printed


def test_no_two_scores_have_one_title():
    assert len({metric.title.casefold() for metric in METRICS.values()}) == len(METRICS)
