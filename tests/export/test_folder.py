"""Export never makes a folder worse."""

import hashlib
import json
import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import soundfile

from takesmith.db.cleanup import drop_audio
from takesmith.db.jobs import cancel
from takesmith.engine.line import Line
from takesmith.errors import InputError
from takesmith.export.folder import locked
from takesmith.export.job import export_job
from takesmith.export.options import ExportOptions
from takesmith.export.record import RECORD, read_record
from tests.exporting import export, manifest, named, run, stored_job, toned, visible
from tests.queueing import finish_all

LAYOUTS = [{}, {"join": True}, {"layout": "ljspeech"}, {"layout": "seed-tts-eval"}]


def contents(out):
    files = (path for path in out.rglob("[!.]*") if path.is_file())
    return {str(path.relative_to(out)): path.read_bytes() for path in files}


def forget_owners(out):
    """Turn the record into a ledger as release 0.1.0 wrote it."""
    entries = list(read_record(out / RECORD))
    (out / RECORD).unlink()
    with closing(sqlite3.connect(out / RECORD)) as ledger, ledger:
        ledger.execute("CREATE TABLE files (name, sha256, recipe, facts)")
        for entry in entries:
            sha256 = hashlib.sha256((out / entry.file).read_bytes()).hexdigest()
            facts = entry.placement and {"duration_s": entry.placement.duration_s, "flags": []}
            row = entry.file, sha256, entry.recipe, json.dumps(facts or {})
            ledger.execute("INSERT INTO files VALUES (?, ?, ?, ?)", row)


@pytest.mark.parametrize("earlier_version", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_file_belongs_to_the_script_that_exported_it(db, out, layout, earlier_version):
    export(db, stored_job(db, named("1", "2"), name="/book1/ch1.txt"), out, **layout)
    if earlier_version:
        forget_owners(out)
    before = contents(out)
    other = stored_job(db, named("1"), [toned(1)], name="/book2/ch1.txt")
    with pytest.raises(InputError, match=r"another script, /book1/ch1\.txt"):
        export(db, other, out, **layout)
    assert contents(out) == before
    edited = stored_job(db, named("1", "2"), [toned(2), toned(2)], name="/book1/ch1.txt")
    summary = export(db, edited, out, **layout)
    assert contents(out).keys() == before.keys() and contents(out) != before
    assert not (summary.stale or summary.blocked)


def test_files_of_an_earlier_version_are_reused_even_if_their_job_is_unknown(db, out):
    job = stored_job(db, named("a"))
    export(db, job, out)
    forget_owners(out)
    (out / "manifest.csv").unlink()
    inode = (out / "a.mp3").stat().st_ino
    export(db, job, out)
    assert (out / "a.mp3").stat().st_ino == inode


def test_render_refuses_another_scripts_folder_until_told_to_replace(env, db, out, tmp_path):
    (old := tmp_path / "draft.txt").write_text("One line here.\nAnd another.\n")
    (new := tmp_path / "final.txt").write_text("Only this line.\n")
    options = "--out", out, "--method", "single", "--profile", "none"
    assert run(env, "render", old, *options).exit_code == 0
    refused = run(env, "render", new, *options)
    assert refused.exit_code == 2 and "draft.txt" in refused.stderr
    assert "no job" in run(env, "status", 2).stderr
    replaced = run(env, "render", new, *options, "--replace")
    assert replaced.exit_code == 0 and "0002.mp3" in replaced.stderr
    assert [row["text"] for row in manifest(out)] == ["Only this line."]


def test_scripts_with_different_ids_share_a_folder(db, out):
    first = stored_job(db, named("a"), name="/game/inn.csv")
    second = stored_job(db, named("b"), name="/game/gate.csv")
    for job in (first, second, first, second):
        assert not export(db, job, out).stale
    assert visible(out) == ["a.mp3", "b.mp3", "manifest.csv", "manifest.gate.csv"]
    assert [row["line"] for row in manifest(out)] == ["a"]


def test_a_project_keeps_its_files_when_it_is_moved(db, tmp_path):
    export(db, stored_job(db, named("a"), name=str(tmp_path / "old/s.csv")), tmp_path / "old/out")
    shutil.move(tmp_path / "old", tmp_path / "new")
    job = stored_job(db, named("a"), [toned(1)], name=str(tmp_path / "new/s.csv"))
    export(db, job, tmp_path / "new/out")
    assert soundfile.info(tmp_path / "new/out/a.mp3").duration == 1


@pytest.mark.parametrize("layout", LAYOUTS[1:])
def test_a_complete_export_is_not_replaced_by_a_partial_one(db, out, layout):
    export(db, stored_job(db, named("a", "b")), out, **layout)
    before = contents(out)
    summary = export(db, stored_job(db, named("a", "b"), [toned(2)]), out, **layout)
    assert summary.more_complete and contents(out) == before


def test_a_partial_file_can_only_grow(db, out):
    def export_with(takes):
        job = stored_job(db, named("a", "b", "c"), [toned(1)] * takes)
        export(db, job, out, join=True)
        cancel(db, job)
        return soundfile.info(out / "scene.mp3").duration

    assert [export_with(takes) for takes in (1, 2, 1, 3, 2)] == [1, 2, 2, 3, 3]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_freeing_the_stored_audio_costs_the_folder_nothing(db, out, layout):
    job = stored_job(db, named("a", "b"))
    export(db, job, out, **layout)
    before = contents(out)
    drop_audio(db, job)
    assert not export(db, job, out, **layout).stale
    assert contents(out) == before


def test_a_joined_file_is_stale_when_every_line_is_skipped(db, out):
    job = stored_job(db, named("a"), [toned(errors=1)])
    export(db, job, out, join=True)
    assert export(db, job, out, join=True, skip_flagged=True).stale == ["scene.mp3", "scene.srt"]


def test_an_id_that_changes_only_in_case_leaves_a_stale_file(db, out):
    export(db, stored_job(db, named("Intro")), out)
    job = stored_job(db, named("intro"))
    assert [export(db, job, out).stale for _ in range(2)] == [["Intro.mp3"]] * 2


def test_other_formats_are_stale_only_once_their_takes_are(db, out):
    job = stored_job(db, named("a", "b"), [toned(1), toned(2)])
    for options in ({"audio": "wav"}, {"join": True}, {}):
        assert not export(db, job, out, **options).stale
    job = stored_job(db, named("a", "b"), [toned(1), toned(3)])
    assert export(db, job, out).stale == ["b.wav", "scene.manifest.csv", "scene.mp3", "scene.srt"]


def test_an_edited_file_does_not_pass_for_an_earlier_take(db, out):
    first, second = (stored_job(db, named("a"), [toned(seconds)]) for seconds in (1, 2))
    export(db, first, out)
    export(db, second, out)
    (out / "a.mp3").write_text("the second take, mastered")
    assert export(db, first, out, replace=True).blocked == ["a.mp3"]


def test_an_export_is_of_one_moment(db, out):
    job = stored_job(db, named("a", "b"), [toned()])
    options = ExportOptions(layout="ljspeech")
    export_job(db, job, out, options, on_line=lambda: finish_all(db))
    assert len((out / "metadata.csv").read_text().splitlines()) == len(visible(out / "wavs")) == 1


def test_exports_into_one_folder_take_turns(db, out, caplog):
    job = stored_job(db, named("a"))
    with ThreadPoolExecutor() as pool:
        with locked(out):
            waiting = [pool.submit(export, db, job, out) for _ in range(3)]
            time.sleep(1)
            assert not any(future.done() for future in waiting)
        assert all(future.result(20).states == {"done": 1} for future in waiting)
    assert "Waiting for another export" in caplog.text


def test_a_refused_render_hands_over_no_files(env, db, out, tmp_path):
    export(db, stored_job(db, named("0001"), name=str(tmp_path / "old.txt")), out)
    before = (out / RECORD).read_bytes()
    (new := tmp_path / "new.txt").write_text("One line.\n")
    for bad in (("--voice", "nobody"), ("--priority", 101)):
        assert run(env, "render", new, "--out", out, "--replace", *bad).exit_code == 2
    assert (out / RECORD).read_bytes() == before


def test_joined_chapters_share_a_folder(db, out):
    lines = [Line(id=str(n), text="Now.", chapter=f"Part {n}") for n in (1, 2, 3)]
    job = stored_job(db, lines, [toned(seconds) for seconds in (1, 2, 3)])
    for chapter in "123321":
        export(db, job, out, join=True, chapters=[chapter])
    lengths = {path.stem: soundfile.info(path).duration for path in out.glob("*.mp3")}
    assert lengths == {"scene": 1, "scene.selection-2": 2, "scene.selection-3": 3}
