"""Databases and export folders that release 0.1.0 made, with the tone-speaking model.

Each archive holds the database, the scripts, their folders and the results that 0.1.0 listed.

- scene.txt (jobs 1 and 2, default settings) has "Yes." twice. The second was retaken twice and
  its middle take chosen. Line 1 was retaken and its first take chosen. A retake of line 5 waits.
- menu.csv (job 3) had the line `quit` retaken, and then its audio deleted.
- cues.srt (job 4) has a line that overruns its cue.
- Run 5 of suite.toml is a baseline, and the suite is scheduled.
- Token 1 owns job 6, and token 2 is revoked.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from takesmith.choices.lines import wording
from takesmith.db.database import Database
from takesmith.db.takes import read_audio, read_trace
from takesmith.db.tokens import find_token, list_tokens
from takesmith.engine.directions import added
from takesmith.engine.line import Line
from takesmith.migrations.first_reading import old_wording
from tests.exporting import run as invoke
from tests.upgrade.archives import listed_as_before, run, table, unpack

SCENE = ("render", "scene.txt", "--out", "scene", "--audio", "flac")
MENU = ("render", "menu.csv", "--out", "menu", "--audio", "flac", "-n", 2)


@pytest.fixture(params=["sqlite", "postgresql"])
def env(request, tmp_path, monkeypatch):
    return unpack("0003", request, tmp_path, monkeypatch)


def test_everything_opens_whole(env):
    # Job 1 shipped take 6 for a line for which take 5 was later chosen, in job 2.
    expected, listed = listed_as_before(
        env, lambda row: {5: True, 6: False}.get(row["take"], row["ships"])
    )
    assert [(row["job"], row["line"]) for row in table(env, "results", "--flagged")] == [
        (4, "0001")
    ]
    assert [job["total"] for job in table(env, "status")] == [1, 2, 2, 2, 6, 5]
    with closing(Database.open(env)) as db:
        for row in filter(lambda row: row["has_audio"], listed):
            assert len(read_audio(db, row["take"])[0]) == row["samples"]
            assert read_trace(db, row["take"])
        assert find_token(db, expected["secret"]).id == 1
        assert [bool(token.revoked_at) for token in list_tokens(db)] == [False, True]
    assert [row["cron"] for row in table(env, "bench", "schedule")] == ["0 3 * * *"]
    assert "baseline" in invoke(env, "delete", 5, "--yes").stderr
    assert table(env, "bench", "check", 5)


@pytest.mark.parametrize("env", ["sqlite"], indirect=True)
def test_an_older_job_ships_a_take_that_was_chosen_after_it(env):
    with closing(sqlite3.connect("takesmith.db")) as connection, connection:
        connection.execute("DELETE FROM orders WHERE job_id = 1 AND take_id = 5")
    takes = table(env, "results", "--job", 1, "--line", "0004")
    assert [(row["take"], row["seed"]) for row in takes if row["ships"]] == [(5, 1)]


def test_the_chosen_takes_still_ship(env):
    chosen = [Path(f"scene/{name}.flac").read_bytes() for name in ("0001", "0004")]
    script = Path("scene.txt")
    script.write_text(f"A new first line.\n{script.read_text()}")
    result = run(env, *SCENE, "--format", "json")
    assert "no longer" not in result.stderr
    assert [row["seed"] for row in json.loads(result.stdout)] == [0, 0, 0, 0, 1, 1, 0]
    assert [Path(f"scene/{name}.flac").read_bytes() for name in ("0002", "0005")] == chosen


def test_a_retake_whose_audio_was_deleted_is_made_again_under_its_own_settings(env):
    chosen = Path("menu/quit.flac").read_bytes()
    result = run(env, *MENU, "--option", "noise=0.5", "--format", "json")
    assert [row["seed"] for row in json.loads(result.stdout)] == [0, 1]
    is_exact = Path("menu/quit.flac").read_bytes() == chosen
    assert ("Line quit: the audio" in result.stderr) != is_exact
    assert "no longer applies to line quit" in run(env, *MENU).stderr


def test_a_choice_stays_with_a_line_whose_emphasis_was_dropped_when_it_was_read(env):
    """0.1.0 would have stored exactly the same for this script as for the archive's."""
    chosen = [Path(f"scene/{name}.flac").read_bytes() for name in ("0001", "0004")]
    script = Path("scene.txt")
    script.write_text("Halt *there*.\nYes.\nWho goes?\n_Yes_.\nPass on.\nGood night.\n")
    for _ in range(2):
        assert "no longer" not in run(env, *SCENE).stderr
        assert [Path(f"scene/{name}.flac").read_bytes() for name in ("0001", "0004")] == chosen
    script.write_text(script.read_text().replace("Halt *there*", "*Halt* there"))
    assert "no longer applies to line 0001" in run(env, *SCENE).stderr


def test_a_choice_stays_when_a_casts_direction_is_added_to_the_lines_own():
    """0.1.0 stored only the line's own direction."""
    stored = wording("Halt.", "slow; firm", {})
    line = Line(id="a", text="Halt.", direction=added("low; tired", "slow; firm"))
    assert old_wording(line, {stored}) == stored
    assert old_wording(line, set()) != stored
