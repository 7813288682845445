"""Dubbed videos. The takes are tones at 440 Hz and the film's sound is one at 3 kHz."""

import re
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from takesmith.engine.line import Line
from takesmith.errors import InputError, TakesmithError
from takesmith.ffmpeg import find_ffmpeg
from takesmith.script import read_script
from tests.exporting import export, run, stored_job, tone, toned, visible
from tests.queueing import make_take

RATE = 48_000
PICTURE = "-f lavfi -i testsrc=size=32x32:rate=10:duration=6"
SUBTITLES = "1\n00:00:01,000 --> 00:00:02,000\n{}\n\n"


def ffmpeg(options, *more):
    command = [find_ffmpeg(), "-nostdin", "-y", *options.split(), *more]
    return subprocess.run(command, capture_output=True, check=True)


def film(path, layout="stereo", inputs=PICTURE, delay=0, seconds=6, more=""):
    wave = f"aevalsrc=0.5*sin(2*PI*3000*t):c={layout}:d={seconds},afade=d=0.02"
    sound = f"-itsoffset {delay} -f lavfi -i {wave}"
    codecs = (
        "-deadline realtime" if path.suffix == ".webm" else "-c:v mpeg4 -c:a aac -aac_coder fast"
    )
    ffmpeg(f"{inputs} {sound if layout else ''} {codecs} {more}", path)
    return path


def tracks(path):
    """Each one's checksums and times, packet by packet."""
    rows = ffmpeg("-i", path, *"-map 0 -c copy -f framecrc -".split()).stdout.decode()
    bases = [int(a) / int(b) for a, b in re.findall(r"#tb \d+: (\d+)/(\d+)", rows)]
    found = [[] for _ in bases]
    for row in (row.split(",") for row in rows.splitlines() if row[0] != "#"):
        base = bases[int(row[0])]
        found[int(row[0])].append((row[5], int(row[2]) * base, (int(row[2]) + int(row[3])) * base))
    return [tuple(zip(*packets, strict=True)) for packets in found]


def powers(path, channels):
    """Of the speech and of the film, in each channel and each 5 ms of the first sound track."""
    options = f"-map 0:a:0 -af aresample={RATE}:first_pts=0 -f f32le -"
    audio = np.frombuffer(ffmpeg("-i", path, *options.split()).stdout, "<f4").reshape(-1, channels)
    spectrum, is_low = np.fft.rfft(audio, axis=0), np.fft.rfftfreq(len(audio), 1 / RATE) < 1500
    bands = (np.fft.irfft(spectrum * keep[:, None], axis=0) for keep in (is_low, ~is_low))
    return [(x[: len(x) // 240 * 240] ** 2).reshape(-1, 240, channels).mean(axis=1) for x in bands]


def level(power, start_s, end_s):
    return 10 * np.log10(
        power[round(start_s * 200) : round(end_s * 200)].sum(axis=1).mean() + 1e-12
    )


@pytest.fixture
def job(db):
    lines = [
        Line(id="a", text="One.", cue_start_s=1, cue_end_s=2),
        Line(id="b", text="Two.", cue_start_s=4, cue_end_s=5, direction="whisper"),
    ]
    late = np.concatenate([np.zeros(4000, np.int16), tone(0.8, 16_000, level=0.02)])
    return stored_job(db, lines, [make_take(pcm=late, sample_rate=16_000), toned(0.8)])


@pytest.mark.parametrize(
    ("suffix", "layout", "channels", "how"),
    [
        (".mp4", "stereo", 2, {}),
        (".mkv", "5.1", 6, {}),
        (".mp4", "5.1", 6, {"delay": 0.5, "seconds": 3}),
        (".mkv", "stereo", 2, {"inputs": f"-itsoffset 0.5 {PICTURE}"}),
        (".mkv", "mono", 1, {"more": "-output_ts_offset 10"}),
        (".webm", "stereo", 2, {}),
        (".mov", None, 2, {}),
    ],
)
def test_speech_is_on_its_cue_and_above_the_film(db, job, out, suffix, layout, channels, how):
    source = film(out.with_suffix(suffix), layout, **how)
    export(db, job, out, video=source)
    before, (picture, dub, *kept) = tracks(source), tracks(out / f"scene{suffix}")
    assert [track[0] for track in (picture, *kept)] == [track[0] for track in before]
    shift_s = picture[1][0] - before[0][1][0]
    assert dub[2][-1] - shift_s == pytest.approx(max(t[2][-1] for t in before), abs=0.03)
    speech, under = powers(out / f"scene{suffix}", channels)
    for cue_s in (1, 4):
        around = speech[cue_s * 200 - 60 : (cue_s + 1) * 200].sum(axis=1)
        assert np.argmax(around > around.max() / 100) / 200 == pytest.approx(0.3, abs=0.04)
        assert level(speech, cue_s, cue_s + 0.8) > level(under, cue_s, cue_s + 0.8) + 15
    assert level(speech, 0, 0.95) < level(speech, 1, 1.8) - 20
    assert level(speech, 4, 4.8) < level(speech, 1, 1.8) - 3
    if layout:
        assert level(under, 2.8, 3) == pytest.approx(
            level(powers(source, channels)[1], 1, 2), abs=1
        )
    if channels == 6:
        assert speech[:, 2].sum() > 0.99 * speech.sum()
    if "delay" in how:
        assert np.argmax(under.sum(axis=1) > 0.1) / 200 == pytest.approx(0.5, abs=0.03)


def test_a_dub_is_a_file_of_the_export_like_any_other(db, job, out):
    source, dubbed = film(out.with_suffix(".mkv")), out / "scene.mkv"
    export(db, job, out, video=source)
    assert visible(out) == ["scene.manifest.csv", "scene.mkv", "scene.mp3", "scene.srt"]
    first, inode = dubbed.read_bytes(), dubbed.stat().st_ino
    export(db, job, out, video=source)
    assert dubbed.stat().st_ino == inode
    dubbed.unlink()
    export(db, job, out, video=source)
    assert dubbed.read_bytes() == first
    with pytest.raises(InputError, match="itself"):
        export(db, job, out, video=dubbed)
    short = film(source, inputs=f"-t 4.5 {PICTURE}", seconds=4.5)
    assert export(db, job, out, video=short).cut == ["b"]
    assert tracks(dubbed)[1][2][-1] == pytest.approx(4.5, abs=0.08)
    dubbed.write_bytes(b"edited")
    assert export(db, job, out, video=source, lufs=-25).blocked == ["scene.mkv"]
    (out / "scene.mp4").write_bytes(b"mine")
    with pytest.raises(InputError, match="did not write"):
        export(db, job, out, video=film(out.with_suffix(".mp4")))


def test_ffmpeg_reads_the_named_file_and_no_other(db, job, out, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = film(tmp_path / "film.mp4")
    for suffix in (".mp4", ".mkv", ".ffconcat"):
        (playlist := tmp_path / f"list{suffix}").write_text("ffconcat version 1.0\nfile film.mp4\n")
        with pytest.raises(InputError, match=r"is damaged|must be one of"):
            export(db, job, out, video=playlist)
    with pytest.raises(InputError, match="not a file"):
        export(db, job, out, video="concat:film.mp4")
    assert visible(out) == []
    source.rename("-concat:%d 'a'.mp4")
    assert export(db, job, out, video="-concat:%d 'a'.mp4").video == "scene.mp4"


def test_packets_with_faulty_timestamps_are_still_copied(db, job, out):
    source = film(out.with_suffix(".mkv"), more="-bsf:a setts=ts=floor(TS/100)*100")
    source = source.rename(out.with_suffix(".MKV"))
    export(db, job, out, video=source)
    assert tracks(out / "scene.mkv")[2][0] == tracks(source)[1][0]


def test_a_full_disk_leaves_no_video(db, job, out, tmp_path, monkeypatch):
    source, faulty = film(out.with_suffix(".mp4")), tmp_path / "ffmpeg"
    fault = 'exec $REAL "${@:1:$#-1}" /dev/full'
    faulty.write_text(f'#!/bin/bash\n[[ "$*" == *title=Dub* ]] && {fault}\nexec $REAL "$@"')
    faulty.chmod(0o755)
    monkeypatch.setenv("REAL", find_ffmpeg())
    monkeypatch.setattr("takesmith.ffmpeg.find_ffmpeg", lambda: str(faulty))
    with pytest.raises(TakesmithError, match="No space"):
        export(db, job, out, video=source)
    assert "scene.mp4" not in visible(out)


def with_subtitles(path, codec, **texts):
    inputs, options = PICTURE, f"-map 0 -c:s {codec}"
    for number, (tag, text) in enumerate(texts.items()):
        (file := path.with_suffix(f".{tag}.srt")).write_text(SUBTITLES.format(text), "utf-8")
        inputs += f" -i {file}"
        options += f" -map {number + 1} -metadata:s:s:{number} language={tag}"
    return film(path, None, inputs, more=options)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp4", "mov_text"), ("a.mkv", "srt"), ("a.mkv", "ass")]
)
def test_subtitles_in_a_video_are_a_script(tmp_path, name, codec):
    video = with_subtitles(tmp_path / name, codec, eng="MARA: Go home.", ger="Geh schön heim.")
    [line] = read_script(video, language="en").lines
    assert (line.speaker, line.text, line.cue_start_s, line.cue_end_s) == ("MARA", "Go home.", 1, 2)
    assert read_script(video, language="de-AT").lines[0].text == "Geh schön heim."
    with pytest.raises(InputError, match="in en, de; choose with --language"):
        read_script(video)
    with pytest.raises(InputError, match="no subtitles in fr"):
        read_script(video, language="fr")


def test_a_video_is_dubbed_from_its_own_subtitles(env, out, tmp_path):
    video = with_subtitles(tmp_path / "film.mkv", "srt", eng="Go home.")
    command = "render", video, "--video", video, "--out", out, "--profile", "none"
    assert run(env, *command).exit_code == 0
    inode = (out / "film.mkv").stat().st_ino
    elsewhere = replace(env, db=f"sqlite:///{tmp_path / 'other.db'}")
    assert "0 to render" in run(elsewhere, *command).output
    assert (out / "film.mkv").stat().st_ino == inode
    assert read_script(out / "film.mkv").lines[0].text == "Go home."
    assert b"Stream #0:1(eng): Audio" in ffmpeg("-i", out / "film.mkv", "-f", "null", "-").stderr
    result = run(env, "render", film(tmp_path / "bare.mp4"), "--out", out)
    assert result.exit_code == 2 and "has no subtitles" in result.output
