from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from takesmith.bench.naming import matching, parse_setting, setting_name
from takesmith.bench.suite_files import Changes, read_suite
from tests.bench.benching import cases


def shipped(db, name, **changes):
    return list(read_suite(db, name, Changes(**changes))[0].requests())


def test_the_published_design(cli):
    rows = cli("bench", "run", "published", "--dry-run", rows=True)
    assert Counter(row["phase"] for row in rows) == {"quality": 7, "timing": 17, "burst": 6}
    quality = [row for row in rows if row["phase"] == "quality"]
    assert {(row["model"], row["takes"], row["unservable"]) for row in quality} == {
        ("mini", 200, 2)
    }
    assert "speaks en" in quality[0]["reason"]
    assert cli("status", rows=True) == []


@pytest.mark.parametrize("name", ["published", "save-beam"])
def test_the_published_studies_take_another_model(cli, name):
    rows = cli("bench", "run", name, "--dry-run", "--defaults", "model=piper", rows=True)
    served = {row["setting"].split()[0] for row in rows if row["takes"]}
    assert "single" in served and "greedy" not in served
    assert {row["model"] for row in rows} == {"piper"}


def test_the_first_cases_keep_only_the_phases_that_have_any(db):
    requests = shipped(db, "published", first=1)
    assert {(r.phase, r.line.id) for r in requests} == {("quality", "anger"), ("timing", "anger")}


def test_options_add_to_the_defaults_unless_those_are_another_models(db, suite):
    settings = [{"options": {"noise": 0.5}}, {"model": "kokoro"}]
    path = suite(defaults={"model": "piper", "options": {"speaker": 1}}, settings=settings)
    piper, kokoro = (request.settings.options for request in shipped(db, str(path), first=1))
    assert (piper, kokoro) == ({"speaker": 1, "noise": 0.5}, {})
    changed = shipped(db, str(path), first=1, defaults="options.noise=2", settings=["single"])
    assert changed[0].settings.options == {"speaker": 1, "noise": 2}


def test_a_model_that_cannot_clone_says_a_seed_tts_list_in_its_own_voice(db, tmp_path):
    (tmp_path / "meta.lst").write_text("a-1|Hello there.|absent.wav|Good morning.\n")
    suite, warnings = read_suite(db, "save-beam", Changes(script=tmp_path / "meta.lst"))
    assert {(r.line.text, r.line.voice) for r in suite.requests()} == {("Good morning.", None)}
    assert "mini cannot clone" in warnings[-1]


def test_the_varied_lines(db):
    assert len({request.line.text for request in shipped(db, "varied")}) >= 100
    assert len({request.line.text for request in shipped(db, "smoke")}) == 10
    assert len({request.line.text for request in shipped(db, "hard")}) == 100


def test_settings_take_turns_on_every_line_and_seed(db):
    requests = shipped(db, "smoke", first=2, settings=["single", "top2 n=3 exhaustive"])
    assert [(r.line.id[0], r.settings.seed, r.settings.method) for r in requests] == [
        (line, *turn)
        for line in "gs"
        for turn in [(1, "single"), (1, "top2"), (2, "top2"), (2, "single")]
    ]
    assert (requests[1].settings.n, requests[1].settings.exhaustive) == (3, True)


def test_fresh_seeds_are_shared_within_a_run_and_not_between_runs(db):
    first, second = (
        {request.settings.seed for request in shipped(db, "smoke", fresh_seeds=True)} for _ in "12"
    )
    assert len(first) == len(second) == 2
    assert first != second


def test_a_grid_leaves_out_what_would_render_alike(db, suite):
    grid = {"method": ["single", "best-of-n", "winner"], "n": [2, 4], "chunk_ms": [800, 1600]}
    names = {request.setting for request in shipped(db, str(suite(settings=None, grid=grid)))}
    assert len(names) == 1 + 2 + 4


@given(voice=st.text("ab '\"=.é", min_size=1), n=st.integers(1, 16), weight=st.floats(0, 9))
def test_a_name_stands_for_its_fields(voice, n, weight):
    fields = {"method": "top2", "n": n, "voice": f"v{voice}", "weights": {"pace": weight}}
    assert parse_setting(setting_name(fields)) == fields


def test_a_whole_name_wins_over_a_part_of_one():
    names = ["winner n=8", "winner n=8 exhaustive"]
    assert matching("n=8 winner", names) == names[:1]
    assert matching("exhaustive", names) == names[1:]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"seed": 3}, "seed"),
        ({"settings": [{"metod": "single"}]}, "metod"),
        ({"settings": [{"seed": 1}]}, "list seeds under `seeds`"),
        ({"grid": {"n": [99]}}, "16"),
        ({"grid": {"split_chars": list(range(40, 2000))}}, "more than 1000 settings"),
        ({"seeds": list(range(70_000))}, "more than 200000 takes"),
        ({"judges": ["ear"]}, "there is no judge ear"),
        ({"thresholds": {"were": 1}}, "there is no threshold were"),
        ({"reference": "top2"}, "none of the settings"),
        ({"cases": None}, "a script or [[cases]]"),
        ({"cases": None, "script": "absent.txt"}, "absent.txt"),
        ({"cases": [*cases(1), {"id": "c0", "text": "Another."}]}, "c0"),
        ({"settings": None, "phases": [{"name": "a", "cases": ["x"]}]}, "there is no case x"),
        ({"defaults": {"model": "nothing"}}, "No case of nightly can be served"),
    ],
)
def test_a_bad_suite_enqueues_nothing(cli, suite, keys, message):
    assert message in cli("bench", "run", suite(**keys), status=2)
    assert cli("status", rows=True) == []


def test_a_suite_as_windows_saves_it(db, suite):
    path = suite()
    plain = shipped(db, str(path))
    path.write_text(path.read_text(), "utf-8-sig", newline="\r\n")
    assert shipped(db, str(path)) == plain
