from itertools import pairwise

import numpy as np
import pysubs2
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

import takesmith
from takesmith.db.database import Database
from takesmith.engine.line import Line
from takesmith.errors import InputError
from takesmith.export.options import ExportOptions
from takesmith.export.timeline import Turns
from tests.exporting import export, manifest, named, stored_job, tone, toned, visible
from tests.queueing import enqueue, numbered
from tests.stand_ins import FAKE_RENDERER, render_with

RATE = 22_050


def cued(*times):
    return [
        Line(id=str(number), text=f"Cue {number}.", cue_start_s=start, cue_end_s=end)
        for number, (start, end) in enumerate(times, 1)
    ]


def cues(path):
    return [(cue.start, cue.end) for cue in pysubs2.load(path)]


def test_500_takes_have_exactly_the_summed_length_and_their_subtitles_do_not_drift(db, out):
    lengths = [1001, 2313, 1777, 1234, 2999]
    stored_job(db, numbered(5), [toned(length / RATE) for length in lengths])
    job, lengths = enqueue(db, numbered(5) * 100, name="scene"), np.array(lengths * 100)
    export(db, job, out, join=True)
    assert visible(out) == ["scene.manifest.csv", "scene.mp3", "scene.srt"]
    assert soundfile.info(out / "scene.mp3").frames == lengths.sum()
    assert len(soundfile.read(out / "scene.mp3")[0]) == lengths.sum()
    edges = [round(edge / RATE * 1000) for edge in np.cumsum([0, *lengths])]
    assert cues(out / "scene.srt") == list(pairwise(edges))


def test_gaps_lie_only_between_takes(db, out):
    job = stored_job(db, named("a", "b"), [toned(1), toned(0.5)])
    export(db, job, out, join=True, audio="flac", gap_ms=200, subtitles="vtt")
    expected = np.concatenate([tone(1), np.zeros(4410), tone(0.5)])
    assert np.array_equal(soundfile.read(out / "scene.flac", dtype="int16")[0], expected)
    assert cues(out / "scene.vtt") == [(0, 1000), (1200, 1700)]


def test_takes_of_different_rates_meet_at_the_highest(postgres_url, out):
    db = Database(postgres_url)
    takes = [toned(2, rate, hertz=500) for rate in (16_000, 24_000, 22_050)]
    export(db, stored_job(db, named("a", "b", "c"), takes), out, join=True)
    db.close()
    audio, rate = soundfile.read(out / "scene.mp3")
    assert (rate, len(audio)) == (24_000, 6 * 24_000)
    assert [np.abs(np.fft.rfft(part)).argmax() / 2 for part in np.split(audio, 3)] == [500] * 3


def test_an_overrun_is_flagged_and_delays_only_the_lines_before_the_next_gap(db, out):
    job = stored_job(db, cued((5, 7), (1, 2), (2, 3)), [toned(1), toned(1.5), toned(0.2)])
    summary = export(db, job, out, join=True, audio="wav")
    expected = np.zeros(7 * RATE, np.int16)
    for start, seconds in [(5, 1), (1, 1.5), (2.5, 0.2)]:
        expected[round(start * RATE) :][: len(tone(seconds))] += tone(seconds)
    assert np.array_equal(soundfile.read(out / "scene.wav", dtype="int16")[0], expected)
    assert cues(out / "scene.srt") == [(1000, 2000), (2500, 3000), (5000, 7000)]
    assert [row["flags"] for row in manifest(out, "scene.manifest.csv")] == ["overrun", "", ""]
    assert summary.flags == {"overrun": 1}


def test_a_sentence_keeps_a_subtitle_for_each_of_its_cues(db, out):
    parts = [(1, 2, "If you *go*,"), (2.2, 3, "take me.")]
    line = Line(id="a", text="If you *go*, take me.", cue_start_s=1, cue_end_s=3, cues=parts)
    export(db, stored_job(db, [line], [toned(1.5)]), out, join=True)
    assert cues(out / "scene.srt") == [(1000, 2000), (2200, 3000)]
    assert [cue.text for cue in pysubs2.load(out / "scene.srt")] == ["If you go,", "take me."]


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 5), st.integers(1, 9)), max_size=8))
def test_voices_overlap_only_where_their_cues_do_and_no_line_waits_needlessly(lines):
    turns, played = Turns(), []
    for due, length, samples in sorted(lines):
        start = turns.start(due, due + length, samples)
        assert start == max([due, *(end for until, _, end in played if until <= due)])
        assert all(start >= earlier for _, earlier, _ in played)
        played.append((due + length, start, start + samples))


def test_lines_with_no_cue_follow_those_with_one(db, out):
    export(db, stored_job(db, [*named("free"), *cued((1, 1.5))]), out, join=True)
    assert cues(out / "scene.srt") == [(1000, 1500), (1500, 2000)]


def test_loud_takes_that_overlap_do_not_clip(db, out):
    job = stored_job(db, cued((0, 2), (1, 2)), [toned(2, level=0.9), toned(1, level=0.9)])
    export(db, job, out, join=True, audio="wav")
    assert 0.8 < np.abs(soundfile.read(out / "scene.wav")[0]).max() < 0.95


def test_a_cue_absurdly_late_is_refused(db, out):
    with pytest.raises(InputError, match="beyond 100 hours"):
        export(db, stored_job(db, cued((1e12, 1e12 + 1))), out, join=True)


@pytest.mark.parametrize(
    ("kind", "shown"),
    [
        ("vtt", "A &lt;b&gt; &amp; c --&gt; d"),
        ("srt", "A <\u2060b> & c --\u2060> d"),
    ],
)
def test_subtitle_text_stays_text(db, out, kind, shown):
    export(db, stored_job(db, ["A <b> &\n\nc [pause 1s] --> d"]), out, join=True, subtitles=kind)
    assert (out / f"scene.{kind}").read_text(encoding="utf-8").endswith(f"\n{shown}\n\n")


def test_lost_subtitles_are_restored_without_encoding_again(db, out):
    job = stored_job(db, named("a", "b"))
    export(db, job, out, join=True)
    inode = (out / "scene.mp3").stat().st_ino
    (out / "scene.srt").unlink()
    export(db, job, out, join=True)
    assert (out / "scene.mp3").stat().st_ino == inode
    assert cues(out / "scene.srt") == [(0, 500), (500, 1000)]
    export(db, job, out, join=True, gap_ms=1000)
    assert soundfile.info(out / "scene.mp3").duration == 2


def test_with_no_takes_there_is_only_a_manifest(db, out):
    assert export(db, enqueue(db, ["Not yet."]), out, join=True).states == {"waiting": 1}
    assert visible(out) == ["joined.manifest.csv"]


def test_the_voices_of_a_job_are_equally_loud_and_a_whisper_stays_below_a_shout(db, out):
    parts = [("john", None), ("amy", None), ("john", "whisper"), ("amy", "shout")]
    lines = [
        Line(id=str(n), text="Go.", voice=f"en_US-{name}-medium", direction=how, chapter=f"C{n}")
        for n, (name, how) in enumerate(parts)
    ]
    job = stored_job(db, lines, [toned(1, level=0.5), toned(1, 24_000, level=0.05)] * 2)

    def levels(**how):
        export(db, job, out, per="chapter", audio="wav", pauses={"chapter": 0}, **how)
        return [20 * np.log10(soundfile.read(f)[0].std()) for f in sorted(out.glob("*.wav"))]

    john, amy, whisper, shout = levels()
    assert john == pytest.approx(amy, abs=0.2) and whisper + 3 < john < shout - 3
    john, amy, *_ = levels(level=False)
    assert john - amy == pytest.approx(20, abs=0.2)


@pytest.mark.parametrize("trim", [False, True])
def test_a_copy_that_edits_one_line_keeps_the_others_subtitles(tmp_path, monkeypatch, trim):
    render_with(FAKE_RENDERER)
    book, out, found = tmp_path / "book.md", tmp_path / "out", []
    options = ExportOptions(audio="wav", word_times=True, trim=trim)
    for home, last in (("first", "Stop."), ("copy", "Halt.")):
        monkeypatch.setenv("TAKESMITH_HOME", str(tmp_path / home))
        book.write_text(f"# One\n\nGo. [pause 2s] Extraordinarily late, I ran.\n\n{last}\n")
        takesmith.render(book, out, export=options, method="single")
        found.append(next(out.glob("*.vtt")).read_text())
    assert found[0].replace("Stop", "Halt") == found[1]
