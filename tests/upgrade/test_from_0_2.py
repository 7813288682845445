"""Databases and export folders that release 0.2.0 made, with the tone-speaking model.

- scene.csv has two takes of each line. In job 1, `yes2` was retaken twice and its middle take
  chosen, `slow` was retaken with a direction, and `late` was retaken. `late` was then edited.
  In job 2, a variant of `fine` is approved, Ysolde was pronounced, and a retake of `wait` waits.
- book.md (job 3) has a retake in its first chapter, and job 4 is its second chapter.
- Run 5 of suite.toml is a baseline in which a take was chosen, and the suite is scheduled.
- Token 1 owns job 6, and token 2 is revoked.
"""

import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
import soundfile

from takesmith.actions.pronouncing import pronounce
from takesmith.db.database import Database
from takesmith.db.takes import Score, add_scores, read_audio
from takesmith.db.tokens import find_token, list_tokens
from tests.exporting import manifest
from tests.exporting import run as invoke
from tests.upgrade.archives import listed_as_before, run, table, unpack

QUICK = ("--method", "single", "--profile", "none")
SCENE = ("render", "scene.csv", "--out", "scene", "--audio", "flac", "--takes", 2, *QUICK)
CHOSEN = ("yes2", "slow", "fine")


@pytest.fixture(params=["sqlite", "postgresql"])
def env(request, tmp_path, monkeypatch):
    return unpack("0004", request, tmp_path, monkeypatch)


def chosen_files():
    return [Path(f"scene/{name}.flac").read_bytes() for name in CHOSEN]


def test_everything_opens_whole(env):
    expected, listed = listed_as_before(env)
    jobs = table(env, "status")
    assert [job["newer"] for job in jobs] == [None, None, None, None, None, 2]
    assert [job["total"] for job in jobs] == [1, 4, 2, 4, 7, 7]
    with closing(Database.open(env)) as db:
        assert all(len(read_audio(db, row["take"])[0]) == row["samples"] for row in listed)
        assert find_token(db, expected["secret"]).id == 1
        assert [bool(token.revoked_at) for token in list_tokens(db)] == [False, True]
    assert [row["cron"] for row in table(env, "bench", "schedule")] == ["0 3 * * *"]
    assert "baseline" in invoke(env, "delete", 5, "--yes").stderr


@pytest.mark.parametrize("env", ["sqlite"], indirect=True)
def test_its_takes_can_be_compared_and_reported(env):
    take = table(env, "results", "--job", 5)[0]
    with closing(Database.open(env)) as db:  # as that release's judge stored it
        score = Score(0.5, "wav2vec2, normaliser 2", f"{take['hypothesis']} indeed")
        add_scores(db, take["take"], {"wav2vec2_wer": score})
    assert all(row["conclusion"] for row in table(env, "compare", "--job", 5))
    assert "Wrote" in run(env, "report", *(f"--job={job}" for job in range(1, 7))).stderr
    assert '"heard": "indeed"' in Path("report.html").read_text("utf-8")


def test_choices_approvals_and_pronunciations_outlast_an_edit_and_then_a_move(env, tmp_path):
    before, script = chosen_files(), Path("scene.csv")
    script.write_text(script.read_text() + "new,One more.\n")
    assert "no longer" not in run(env, *SCENE).stderr
    for machine in (env, replace(env, db=f"sqlite:///{tmp_path / 'empty.db'}")):
        takes = table(machine, *SCENE)
        shipped = {row["line"]: row for row in takes if row["ships"]}
        assert [row["seed"] for row in shipped.values()] == [0, 0, 1, 1, 1000, 0, 1, 0]
        assert [name for name, row in shipped.items() if row["approved"]] == ["fine"]
        assert shipped["slow"]["take_direction"] == "slow" and chosen_files() == before
        heard = {row["hypothesis"] for row in takes if row["line"] == "hail"}
        assert heard == {"Hail Izolda." if machine is env else None}
        assert "0 to render" in run(machine, *SCENE).stderr
    assert {row["device"] for row in takes} == {"export"}  # not even an alternate was rendered


def test_takes_from_before_a_pronunciation_are_no_alternates_until_it_is_withdrawn(env):
    invoke(env, "export", 2, "--out", "again", "--takes", 3)
    assert [row["take"] for row in manifest(Path("again")) if "hail" in row["line"]] == ["19"]
    with closing(Database.open(env)) as db:
        job = pronounce(db, 2, "Ysolde", None).job
    run(env, "status", job, "--wait")
    assert {row["hypothesis"] for row in table(env, "results", "--job", job, "--line", "hail")} == {
        "Hail Ysolde."
    }


def test_an_older_job_does_not_overwrite_a_converted_folder(env):
    before = Path("scene/late.flac").read_bytes()
    result = invoke(env, "export", 1, "--out", "scene", "--audio", "flac")
    assert result.exit_code == 2 and Path("scene/late.flac").read_bytes() == before


def test_a_books_file_stays_as_it_is_if_it_was_mastered(env):
    first, second = sorted(Path("book").glob("*.mp3"))
    shutil.copy(first, second)
    before = soundfile.info(first).frames, second.read_bytes()
    assert (
        f"{second.name} was changed by someone else"
        in run(env, "export", 3, "--out", "book").stderr
    )
    assert (soundfile.info(first).frames, second.read_bytes()) == before
    assert Path("book/.takesmith-export").read_text().count('"choice"') == 1


@pytest.mark.parametrize("env", ["sqlite"], indirect=True)
def test_a_folder_is_not_converted_by_a_database_that_lacks_its_choices(env, tmp_path):
    before, empty = chosen_files(), replace(env, db=f"sqlite:///{tmp_path / 'empty.db'}")
    refused = invoke(empty, *SCENE)
    assert refused.exit_code == 2 and "earlier release" in refused.stderr
    assert chosen_files() == before
    run(empty, *SCENE, "--replace")
    run(empty, *SCENE)
