import errno
import io
import os
import tracemalloc

import numpy as np
import pytest
import soundfile

from takesmith.actions import choices
from takesmith.actions.clips import add_clip
from takesmith.actions.submit import Submission, submit
from takesmith.db import leases
from takesmith.db.cleanup import drop_audio
from takesmith.db.orders import Request
from takesmith.db.takes import read_audio
from takesmith.engine.line import Line
from takesmith.engine.settings import Settings
from takesmith.errors import InputError, TakesmithError
from tests.exporting import export, manifest, named, run, stored_job, tone, toned, visible
from tests.queueing import QUICK, enqueue, finish_all, finish_next


def inodes(out):
    return {name: (out / name).stat().st_ino for name in visible(out)}


@pytest.mark.parametrize("audio", ["mp3", "wav", "flac", "ogg"])
def test_each_line_gets_a_file_and_a_row(db, out, audio):
    job = stored_job(db, named("intro", "../line:2"), [toned(0.5), toned(1, 24_000, errors=1)])
    export(db, job, out, audio=audio)
    rows = manifest(out)
    assert [(r["line"], r["file"], r["duration_s"], r["flags"]) for r in rows] == [
        ("intro", f"intro.{audio}", "0.5", ""),
        ("../line:2", f"_._line_2.{audio}", "1.0", "words"),
    ]
    assert [len(soundfile.read(out / row["file"])[0]) for row in rows] == [11_025, 24_000]


def test_exporting_again_restores_a_deleted_file_and_touches_no_other(db, out):
    job = stored_job(db, named("a", "b"))
    export(db, job, out)
    content = (out / "b.mp3").read_bytes()
    (out / "b.mp3").unlink()
    before = inodes(out)
    export(db, job, out)
    assert (out / "b.mp3").read_bytes() == content
    assert before.items() < inodes(out).items()


def test_a_new_take_or_a_new_sound_replaces_the_file(db, out):
    job = stored_job(db, named("a"))
    export(db, job, out, audio="wav")
    choices.retake(db, job, ["a"])
    finish_next(db, toned(1))
    export(db, job, out, audio="wav", lufs=-30)
    assert soundfile.read(out / "a.wav")[0].max() < 0.1
    assert np.array_equal(read_audio(db, 2)[0], tone(1))  # the stored take stays raw
    export(db, job, out, audio="wav")
    assert np.array_equal(soundfile.read(out / "a.wav", dtype="int16")[0], tone(1))
    choices.choose(db, job, 1)
    export(db, job, out, audio="wav")
    assert soundfile.info(out / "a.wav").duration == 0.5


@pytest.mark.parametrize("name", ["b.mp3", "manifest.csv"])
def test_someone_elses_file_stops_the_export_before_it_starts(db, out, name):
    out.mkdir()
    (out / name).write_text("mine")
    with pytest.raises(InputError, match=name):
        export(db, stored_job(db, named("a", "b")), out)
    assert (visible(out), (out / name).read_text()) == ([name], "mine")


def test_a_link_is_never_written_through(db, out, tmp_path):
    job = stored_job(db, named("a"))
    export(db, job, out)
    (out / "a.mp3").unlink()
    (out / "a.mp3").symlink_to(tmp_path / "elsewhere")
    assert export(db, job, out).blocked == ["a.mp3"]
    assert not (tmp_path / "elsewhere").exists()


def test_a_file_edited_since_is_kept(env, db, out):
    job = stored_job(db, named("a", "b"))
    export(db, job, out)
    (out / "a.mp3").write_text("mastered")
    other = (out / "b.mp3").read_bytes()
    unchanged = run(env, "export", job, "--out", out)
    assert unchanged.exit_code == 0 and "a.mp3 was changed" in unchanged.stderr
    louder = run(env, "export", job, "--out", out, "--lufs", -12)
    assert louder.exit_code == 1 and "a.mp3 is out of date" in louder.stderr
    assert (out / "a.mp3").read_text() == "mastered"
    assert (out / "b.mp3").read_bytes() != other


def test_audio_that_no_longer_belongs_to_the_script_is_named_and_kept(env, db, out):
    export(db, stored_job(db, named("a", "cut", "gone", "b")), out)
    (out / "gone.mp3").unlink()
    job = stored_job(db, named("a", "b"), [toned(), toned(errors=1)])
    assert export(db, job, out, skip_flagged=True).stale == ["b.mp3", "cut.mp3"]
    assert f"out of date, in {out}: cut.mp3\n" in run(env, "export", job, "--out", out).stderr
    assert (out / "cut.mp3").exists()


def test_a_full_disk_is_explained_and_leaves_no_half_file(db, out, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    job = stored_job(db, named("a"))
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail)
        with pytest.raises(TakesmithError, match="the disk is full"):
            export(db, job, out)
    assert [path.name for path in out.iterdir()] == [".takesmith-export.lock"]
    export(db, job, out)
    assert visible(out) == ["a.mp3", "manifest.csv"]


def test_lines_with_no_audio_are_listed_and_fail_the_command(env, db, out):
    job = stored_job(db, named("a", "b"), [toned()])
    result = run(env, "export", job, "--out", out)
    assert result.exit_code == 1 and "1 waiting" in result.stderr
    assert [(r["file"], r["state"]) for r in manifest(out)] == [("a.mp3", "done"), ("", "waiting")]
    drop_audio(db, job)
    assert export(db, job, out).states == {"done": 1, "waiting": 1}  # its file is still there
    (out / "a.mp3").unlink()
    assert export(db, job, out).states == {"dropped": 1, "waiting": 1}


@pytest.mark.parametrize(
    "options",
    ["--lufs 3", "--lufs nan", "--gap-ms 5", "--layout ljspeech --join", "--fade-ms -1"],
)
def test_bad_options_write_nothing(env, db, out, options):
    result = run(env, "export", stored_job(db, named("a")), "--out", out, *options.split())
    assert result.exit_code == 2 and not out.exists()


def test_render_refuses_a_taken_name_before_it_renders(env, db, tmp_path):
    script = tmp_path / "ep1.srt"
    script.write_text("1\n00:00:01,000 --> 00:00:03,000\nHello there.\n")
    result = run(env, "render", script, "--out", tmp_path, "--join")
    assert result.exit_code == 2 and "ep1.srt" in result.stderr
    assert "no job" in run(env, "status", 1).stderr


def test_a_line_under_several_settings_gets_a_file_for_each(db, out):
    (line,) = named("a")
    requests = [Request(line, QUICK.model_copy(update={"seed": seed})) for seed in (3, 4)]
    job = submit(db, Submission(requests)).job_id
    finish_all(db)
    export(db, job, out)
    assert [(r["file"], r["seed"]) for r in manifest(out)] == [("a-1.mp3", "3"), ("a-2.mp3", "4")]


def test_the_ljspeech_layout(db, out):
    texts = ['Bring 40 "arrows" [pause 1s] | on the 3rd, for $5.', "Misheard."]
    job = stored_job(db, texts, [toned(1, 24_000), toned(errors=1)])
    export(db, job, out, layout="ljspeech", skip_flagged=True)
    assert (out / "metadata.csv").read_text() == (
        '1|Bring 40 "arrows"   on the 3rd, for $5.'
        '|Bring forty "arrows" on the third, for five dollars.\n'
    )
    assert visible(out / "wavs") == ["1.wav"]
    info = soundfile.info(out / "wavs/1.wav")
    assert (info.samplerate, info.frames, info.subtype) == (22_050, 22_050, "PCM_16")


def test_the_seed_tts_eval_layout(db, out):
    clip = io.BytesIO()
    soundfile.write(clip, tone(2), 22_050, format="FLAC")
    lines = [
        Line(id="a", text="Cloned.", voice=add_clip(db, clip.getvalue()), voice_text="Hm."),
        *named("b"),
    ]
    job = submit(
        db, Submission([Request(line, Settings(model="humaneness")) for line in lines])
    ).job_id
    for _ in lines:
        claim = leases.claim_next(db, leases.Claimant("worker", ["humaneness"], 60))
        leases.finish(db, claim, toned(), claim.take_key)
    export(db, job, out, layout="seed-tts-eval")
    cloned, plain = (row.split("|") for row in (out / "meta.lst").read_text().splitlines())
    assert (cloned[:2], cloned[3:]) == (["a", "Hm."], ["Cloned."])
    assert plain == ["b", "", "", "Line number 0."]
    assert soundfile.info(out / cloned[2]).duration == pytest.approx(2)
    assert {"a.wav", "b.wav"} < set(visible(out))


@pytest.mark.parametrize("join", [False, True])
def test_memory_does_not_grow_with_the_audio(db, out, join):
    stored_job(db, ["Again."], [toned(5)])
    job = enqueue(db, ["Again."] * 30)
    tracemalloc.start()
    export(db, job, out, audio="wav", join=join)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10 * tone(5).nbytes


def test_loudness_counts_a_directed_level_from_the_target(db, out):
    directions = {"plain": None, "whisper": "-9dB", "shout": "+4dB"}
    lines = [Line(id=name, text="Now.", direction=each) for name, each in directions.items()]
    export(db, stored_job(db, lines, [toned()] * 3), out, audio="wav", lufs=-23)
    levels = [20 * np.log10(soundfile.read(out / f"{name}.wav")[0].std()) for name in directions]
    assert np.subtract(levels, levels[0]) == pytest.approx([0, -9, 4], abs=0.1)
    assert not any(row["flags"] for row in manifest(out))


def test_a_new_level_writes_the_file_again_though_its_take_is_the_same(db, out):
    levels = []
    for direction in (None, "-10dB"):
        job = stored_job(db, [Line(id="a", text="Now.", direction=direction)], [toned()])
        export(db, job, out, audio="wav", lufs=-19)
        export(db, job, out, audio="wav", lufs=-19, join=True)
        levels.append([soundfile.read(out / name)[0].std() for name in ("a.wav", "scene.wav")])
    assert 20 * np.log10(np.divide(*levels)) == pytest.approx([10, 10], abs=0.1)


def test_an_alternate_never_takes_the_name_of_a_line(db, out):
    job = enqueue(db, named("hey", "hey.alt2"), takes=2)
    for seconds in (1, 2, 3, 4):
        finish_next(db, toned(seconds))
    export(db, job, out, audio="wav", takes=2)
    assert [soundfile.info(out / row["file"]).duration for row in manifest(out)] == [1, 3, 2, 4]
    assert soundfile.info(out / "hey.alt2.wav").duration == 2


def test_a_folder_never_takes_the_name_of_the_manifest(db, out):
    job = stored_job(db, [Line(id="a", text="Now.", speaker="manifest.csv")])
    export(db, job, out, name="{speaker}/{id}")
    assert [row["file"] for row in manifest(out)] == ["manifest.csv_/a.mp3"]


def test_the_manifest_gives_the_direction_of_the_take(db, out):
    job = stored_job(db, [Line(id="a", text="Now.", direction="fast")])
    choices.retake(db, job, ["a"], how=choices.Retake(direction="slow"))
    finish_next(db, toned(1))
    export(db, job, out)
    assert manifest(out)[0]["direction"] == "slow"


def test_even_in_git_a_manifest_with_a_column_of_the_users_own_is_kept(db, out):
    (out / ".git").mkdir(parents=True)
    job = stored_job(db, named("a"))
    export(db, job, out)
    noted = (out / "manifest.csv").read_text().replace("chapter", "chapter,notes")
    (out / "manifest.csv").write_text(noted)
    assert export(db, job, out).edited == export(db, job, out, lufs=-20).blocked == ["manifest.csv"]
    assert (out / "manifest.csv").read_text() == noted
