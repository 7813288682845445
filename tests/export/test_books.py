import re
import subprocess
from itertools import pairwise

import numpy as np
import pysubs2
import pytest
import soundfile
from fastapi.testclient import TestClient

import takesmith
from takesmith.api.app import create_app
from takesmith.engine.line import Line
from takesmith.engine.text.punctuation import PAUSE_SECONDS
from takesmith.errors import InputError, TakesmithError
from takesmith.ffmpeg import find_ffmpeg
from takesmith.testing.tones import BYTE_S
from tests.books import PNG, epub
from tests.exporting import export, manifest, run, stored_job, toned, visible

CONTENTS = '<li><a href="a.html">Dusk / Été</a></li><li><a href="b.html">Dawn.</a></li>'
PAGES = {
    "a.html": "<h1>Dusk</h1><p>Dr. Vo came. He sat down!</p><p>Rain fell.</p><hr/><p>Night.</p>",
    "b.html": "<h1>Dawn</h1><p>The sun rose.</p>",
}
QUICK = ("--method", "single", "--profile", "none")


@pytest.fixture
def render(env, tmp_path, out):
    (tmp_path / "ferry.epub").write_bytes(epub(PAGES, contents=CONTENTS))

    def render_book(*options, status=0):
        result = run(env, "render", tmp_path / "ferry.epub", "--out", out, *QUICK, *options)
        assert result.exit_code == status, result.output
        return result.output

    return render_book


def ffmpeg(path, *options):
    command = [find_ffmpeg(), "-v", "error", "-i", path, *options, "-"]
    return subprocess.run(command, capture_output=True, check=True).stdout


def gaps(rows):
    times = [(float(row["start_s"]), float(row["duration_s"])) for row in rows]
    return [round(after - start - length, 3) for (start, length), (after, _) in pairwise(times)]


def test_a_book_is_a_file_for_each_chapter(render, out):
    render("--pause", "scene=3s")
    names = [f"{name}.{kind}" for name in ("001 Dusk _ Été", "002 Dawn") for kind in ("mp3", "srt")]
    assert visible(out) == [*names, "manifest.csv"]
    assert gaps(manifest(out)[:4]) == [1.1, 0.7, 3]


def test_an_m4b_has_chapters_tags_and_a_cover(render, out):
    render("--audio", "m4b")
    rows, book = manifest(out, "ferry.manifest.csv"), out / "ferry.m4b"
    assert gaps(rows) == [1.1, 0.7, 1.8, 2.5, 1.1]
    listed = ffmpeg(book, "-f", "ffmetadata").decode()
    assert "title=The Ferry" in listed and "artist=A. Writer" in listed
    chapters = re.findall(r"TIMEBASE=1/(\d+)\nSTART=(\d+)\nEND=\d+\ntitle=(.*)", listed)
    assert [(int(start) / int(base), title) for base, start, title in chapters] == [
        (0, "Dusk / Été"),
        (pytest.approx(float(rows[4]["start_s"]), abs=0.001), "Dawn."),
    ]
    assert ffmpeg(book, "-map", "0:v", "-c", "copy", "-f", "image2pipe") == PNG
    audio = np.frombuffer(ffmpeg(book, "-map", "0:a", "-f", "f32le"), np.float32)
    second = float(rows[4]["start_s"])
    silence = round((second - 1) * 16_000)
    onset = silence + np.flatnonzero(np.abs(audio[silence:]) > 0.03)[0]
    assert onset / 16_000 == pytest.approx(second, abs=0.005)


def test_more_chapters_than_neros_list_can_hold(db, out):
    lines = [Line(id=str(n), text="Go.", chapter=f"C{n}") for n in range(260)]
    job = stored_job(db, lines, [toned(0.05)] * 260)
    export(db, job, out, audio="m4b", pauses={"chapter": 0.1})
    assert ffmpeg(out / "scene.m4b", "-f", "ffmetadata").count(b"[CHAPTER]") == 260


def test_an_m4b_can_be_streamed_and_has_what_apple_asks_for(render, out):
    render("--audio", "m4b")
    data = (out / "ferry.m4b").read_bytes()
    assert data[4:12] == b"ftypM4B "
    assert data.index(b"roll") < data.index(b"mdat") > data.index(b"moov")


def test_a_long_chapter_keeps_its_length(db, out):
    lines = [Line(id=str(n), text="Go.", chapter=f"C{n}") for n in range(2)]
    export(db, stored_job(db, lines, [toned(200), toned(1)]), out, audio="m4b")
    listed = ffmpeg(out / "scene.m4b", "-f", "ffmetadata").decode()
    assert "TIMEBASE=1/1000\nSTART=202500\nEND=203500\ntitle=C1" in listed


def test_titles_stay_text(db, out):
    titles = ["a=b; #1", "ends in \\", "[CHAPTER]", "C:\\new 日本"]
    lines = [Line(id=str(n), text="Go.", chapter=title) for n, title in enumerate(titles)]
    export(db, stored_job(db, lines), out, audio="m4b", title="One\ngenre=Two\\", author="Ann")
    listed = ffmpeg(out / "scene.m4b", "-f", "ffmetadata").decode()
    read_back = re.findall(r"END=\d+\ntitle=(.*)", listed)
    assert [re.sub(r"\\(.)", r"\1", title).strip() for title in read_back] == titles
    assert "\ngenre=Audiobook\n" in listed and "\nartist=Ann\n" in listed


@pytest.mark.parametrize("stage", ["adts", "ipod"])
@pytest.mark.parametrize(
    ("fault", "reason"),
    [("kill -9 $$", "was stopped: Killed"), ('exec $REAL "${@:1:$#-1}" -y /dev/full', "No space")],
)
def test_ffmpeg_that_fails_gives_its_reason(db, out, tmp_path, monkeypatch, stage, fault, reason):
    faulty = tmp_path / "ffmpeg"
    faulty.write_text(f'#!/bin/bash\n[[ "$*" == *"-f {stage}"* ]] && {fault}\nexec $REAL "$@"')
    faulty.chmod(0o755)
    monkeypatch.setenv("REAL", find_ffmpeg())
    monkeypatch.setattr("takesmith.ffmpeg.find_ffmpeg", lambda: str(faulty))
    with pytest.raises(TakesmithError, match=reason):
        export(db, stored_job(db, ["Long."], [toned(60)]), out, audio="m4b")
    assert visible(out) == []


def test_a_damaged_cover_is_refused_before_rendering(render, tmp_path):
    (tmp_path / "cover.png").write_bytes(PNG[:12])
    assert "not a JPEG" in render("--audio", "m4b", "--cover", tmp_path / "cover.png", status=2)


def test_a_missing_encoder_or_a_bad_cover_is_refused_before_rendering(render, monkeypatch):
    assert "not a JPEG" in render("--audio", "m4b", "--cover", __file__, status=2)
    monkeypatch.setattr("shutil.which", lambda name: None)
    monkeypatch.setattr("takesmith.extras.find_spec", lambda name: None)
    output = render("--audio", "m4b", status=2)
    assert "takesmith[m4b]" in output and "Job" not in output


def test_acx_files_meet_the_numbers(render, out):
    assert render("--preset", "acx").count(".mp3 passes: RMS") == 2
    assert visible(out) == ["001 Dusk _ Été.mp3", "002 Dawn.mp3", "manifest.csv"]
    path = out / "002 Dawn.mp3"
    audio = np.frombuffer(ffmpeg(path, "-f", "f32le"), np.float32)
    decibels = lambda part: 10 * np.log10(np.mean(part**2))  # noqa: E731
    assert -23 < decibels(audio) < -18 and np.abs(audio).max() < 10 ** (-3 / 20)
    assert -90 < decibels(audio[:44_100]) < -60 and decibels(audio[-44_100:]) < -60
    assert decibels(audio[44_100:48_510]) > -40
    assert path.stat().st_size * 8 / (len(audio) / 44_100) == pytest.approx(192_000, rel=0.02)
    assert render("--preset", "acx").count("passes") == 2  # up to date, and still reported


def test_a_file_that_misses_acx_fails_the_command(env, db, out):
    take = toned(6)
    take.pcm[:-8000] = 0
    job = stored_job(db, ["[pause 5s] Late."], [take])
    result = run(env, "export", job, "--out", out, "--preset", "acx")
    assert result.exit_code == 1 and "FAILS on head" in result.output
    client = TestClient(
        create_app(env, db, own_secret="own"), headers={"Authorization": "Bearer own"}
    )
    refusal = client.post(f"/jobs/{job}/delivery", json={"preset": "acx"})
    assert refusal.status_code == 422 and "ACX" in refusal.json()["detail"]


def test_a_file_that_misses_acx_is_an_error_in_python(env, out, monkeypatch):
    monkeypatch.setenv("TAKESMITH_DB", env.db)
    monkeypatch.setattr("takesmith.export.acx.HEAD_S", 0.1)
    with pytest.raises(takesmith.TakesmithError, match="do not meet ACX"):
        takesmith.render(["Good evening."], out, export=takesmith.ExportOptions(preset="acx"))


def test_a_chapter_too_long_for_acx_is_split(render, out, monkeypatch):
    monkeypatch.setattr("takesmith.export.chapters.MAX_PART_S", 5.5)
    render("--preset", "acx", "--chapter", "1", "--name", "ch{number}")
    assert visible(out) == ["ch001 part 2.mp3", "ch001.mp3", "manifest.csv"]
    first, second = (soundfile.read(out / name)[0] for name in ("ch001.mp3", "ch001 part 2.mp3"))
    heading = slice(44_100, 60_000)
    assert np.corrcoef(first[heading], second[heading])[0, 1] > 0.99


def test_a_selection_leaves_the_whole_book_alone(env, render, out):
    render("--audio", "m4b")
    whole = (out / "ferry.m4b").read_bytes()
    assert run(env, "retake", 1, "001-0002").exit_code == 0
    output = render("--audio", "m4b", "--chapter", "dawn")
    assert "no longer applies" not in output and "out of date" not in output
    assert (out / "ferry.m4b").read_bytes() == whole and (out / "ferry.selection.m4b").exists()
    assert run(env, "export", 2, "--out", out / "one").exit_code == 0
    assert visible(out / "one") == ["002 Dawn.mp3", "002 Dawn.srt", "manifest.csv"]


def test_subtitles_come_a_sentence_at_a_time(render, out):
    render("--join", "--audio", "wav")
    cues = pysubs2.load(out / "ferry.srt")[1:3]
    assert [cue.text for cue in cues] == ["Dr. Vo came.", "He sat down!"]
    audio, rate = soundfile.read(out / "ferry.wav")
    assert cues[1].start - cues[0].start == pytest.approx(
        1000 * (BYTE_S * len("Doctor Vo came.") + PAUSE_SECONDS["sentence"]), abs=2
    )
    assert np.abs(audio[cues[1].start * rate // 1000 :][:100]).max() > 0.01


def test_word_times(render, out):
    render("--chapter", "2", "--word-times")
    assert "\nThe <00:00:01.420>sun <00:00:01.580>rose.\n" in (out / "002 Dawn.vtt").read_text()
    render("--chapter", "2", "--word-times", "--subtitles", "srt")
    words = [(cue.start, cue.text) for cue in pysubs2.load(out / "002 Dawn.srt")]
    assert words == [(0, "Dawn"), (1260, "The"), (1420, "sun"), (1580, "rose.")]


def test_a_chapter_with_missing_takes_does_not_replace_a_whole_one(db, out):
    lines = [Line(id=name, text=f"{name}.", chapter="One") for name in "ab"]
    export(db, stored_job(db, lines), out, per="chapter")
    summary = export(db, stored_job(db, lines, [toned(3)]), out, per="chapter")
    assert summary.kept == ["001 One.mp3"]
    with pytest.raises(InputError, match="numbered 1 to 1"):
        export(db, 1, out, chapters=["2"])
