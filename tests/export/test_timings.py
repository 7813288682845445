"""The timings beside each line's file."""

import json
from itertools import pairwise

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from takesmith.actions import choices
from takesmith.db.cleanup import drop_audio
from takesmith.db.phonemes import pack, unpack
from takesmith.db.tables import takes
from takesmith.engine.line import Line
from takesmith.engine.models.phoneme_times import timed_phonemes
from takesmith.engine.take import Phoneme, Scores
from takesmith.engine.text import read
from takesmith.errors import InputError
from takesmith.export.timings.mouth import mouth_cues
from takesmith.export.timings.words import by_model
from tests.exporting import export, stored_job, tone, visible
from tests.queueing import finish_next, make_take

RATE = 22_050
LINES = [Line(id="a", text="Move, Bob.")]


def spoken(start_s=0.5, **scores):
    """Two words of 0.3 s, with 0.4 s between them."""
    before, gap = (np.zeros(round(seconds * RATE), np.int16) for seconds in (start_s, 0.4))
    pcm = np.concatenate([before, tone(0.3), gap, tone(0.3), gap])
    return make_take(pcm=pcm, sample_rate=RATE, scores=Scores(**scores))


def timed(start_s=0.5):
    edges_s = start_s + np.array([0, 0.1, 0.2, 0.3, 0.4, 0.7, 0.8, 0.9, 1])
    return spoken(start_s, phonemes=timed_phonemes("muv, bɑb", edges_s))


def timings(out, name="a"):
    return json.loads((out / f"{name}.json").read_bytes())


def spans(cues):
    return np.array([(cue["start"], cue["end"]) for cue in cues])


@pytest.mark.parametrize("options", [{}, {"trim": True, "rate": 48_000}])
@pytest.mark.parametrize(
    ("source", "take"),
    [
        ("model", timed()),
        ("recogniser", spoken(hypothesis="move bob", word_times=((0.4, 1.0), (1.2, 1.8)))),
        ("text", spoken()),
    ],
)
def test_the_times_are_true_to_the_file(db, out, source, take, options):
    export(db, stored_job(db, LINES, [take]), out, audio="wav", timings=True, **options)
    found, (audio, rate) = timings(out), soundfile.read(out / "a.wav")
    cut_s = 0.5 - np.flatnonzero(abs(audio) > 0.1)[0] / rate
    duration = len(audio) * 100 // rate / 100
    assert found["metadata"] == {"soundFile": "a.wav", "duration": duration, "timedBy": source}
    assert [word["value"] for word in found["words"]] == ["Move", "Bob"]
    assert spans(found["words"])[:, 0] + cut_s == pytest.approx([0.5, 1.2], abs=0.015)
    assert spans(found["words"])[1, 1] + cut_s == pytest.approx(1.5, abs=0.015)
    assert spans(found["words"])[0, 1] + cut_s == pytest.approx(0.8, abs=0.015)
    assert "".join(cue["value"] for cue in found["mouthCues"]).replace("C", "") == "XAFGXADAX"


def test_an_alternate_has_its_own_timings(db, out):
    job = stored_job(db, LINES, [timed(0.5)])
    choices.retake(db, job, ["a"])
    finish_next(db, timed(0.2))
    export(db, job, out, timings=True, takes=2)
    starts = [timings(out, name)["words"][0]["start"] for name in ("a", "a.alt2")]
    assert sorted(starts) == [0.2, 0.5]


def test_the_file_is_treated_as_any_other(db, out):
    job = stored_job(db, LINES, [timed()])
    export(db, job, out)
    (out / "a.json").write_text("mine")
    with pytest.raises(InputError, match=r"did not write.*a\.json"):
        export(db, job, out, timings=True)
    (out / "a.json").unlink()
    export(db, job, out, timings=True)
    assert export(db, job, out, lufs=-20).stale == []
    assert export(db, job, out, trim=True).stale == ["a.json"]
    assert export(db, job, out, trim=True, timings=True).stale == []
    (out / "a.json").write_text("edited")
    assert export(db, job, out, timings=True).blocked == ["a.json"]


def test_timings_are_not_replaced_by_worse_ones(db, out):
    job = stored_job(db, LINES, [timed()])
    export(db, job, out, timings=True)
    with db.write() as connection:  # as in a database that has read the take back
        connection.execute(takes.update().values(phonemes=None))
    export(db, job, out, timings=True)
    assert timings(out)["metadata"]["timedBy"] == "model"


@pytest.mark.parametrize(("trim", "start_s"), [(False, 0.5), (True, 0.03)])
def test_a_take_whose_audio_was_freed_is_timed_from_its_file(db, out, trim, start_s):
    job = stored_job(db, LINES, [timed()])
    export(db, job, out, audio="wav", trim=trim)
    drop_audio(db, job)
    export(db, job, out, audio="wav", trim=trim, timings=True)
    assert timings(out)["words"][0]["start"] == pytest.approx(start_s, abs=0.015)


def test_a_silent_take_rests(db, out):
    take = make_take(pcm=np.zeros(1600, np.int16), scores=Scores())
    export(db, stored_job(db, LINES, [take]), out, timings=True)
    assert timings(out)["mouthCues"] == [{"start": 0, "end": 0.1, "value": "X"}]


@pytest.mark.parametrize("options", [{"join": True}, {"per": "chapter"}])
def test_a_joined_file_is_refused(db, out, options):
    with pytest.raises(InputError, match="--timings needs a file for each line"):
        export(db, stored_job(db, LINES), out, timings=True, **options)
    assert not out.exists() or not visible(out)


def test_words_that_espeak_runs_together_are_told_apart():
    said = "twˈɛlv dˈɑːlɚz fɚɹə mˈæp ʌvðə bˈeɪ."
    phonemes = timed_phonemes(said, np.arange(len(said) + 1.0))
    words = by_model(read("$12 for a map of the bay."), phonemes, is_cut_off=False)
    found = " ".join(f"{w.written}={''.join(p.ipa for p in w.phonemes)}" for w in words)
    assert found == "$12=twɛlvdɑːlɚz for=fɚɹ a=ə map=mæp of=ʌv the=ðə bay=beɪ"


def test_a_word_whose_phonemes_were_trimmed_away_is_still_listed():
    first, second = by_model(read("I go."), timed_phonemes("ɡˈoʊ", np.arange(1.0, 6)), False)
    assert first == ("I", [Phoneme("aɪ", 1, 1, True)])
    assert (second.written, second.phonemes[-1].end_s) == ("go", 5)


def test_the_mouth_of_hi_is_ready_for_its_vowel_and_closes_by_an_in_between():
    cues = mouth_cues([Phoneme("h", 0.05, 0.15), Phoneme("aɪ", 0.15, 0.45)], np.ones(47, bool))
    assert [shape for *_, shape in cues] == list("XDCBX")


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from("pfwlhsaɛɔˈː ,"), st.integers(5, 300)), min_size=1))
def test_cues_cover_the_file_and_phonemes_are_stored_exactly(symbols):
    edges_ms = np.cumsum([0, *(ms for _, ms in symbols)])
    phonemes = timed_phonemes([symbol for symbol, _ in symbols], edges_ms / 1000)
    assert unpack(pack(phonemes)) == phonemes
    hundredths = int(edges_ms[-1]) // 10 + 1
    cues = list(mouth_cues(phonemes, np.ones(hundredths, bool)))
    assert (cues[0][0], cues[-1][1]) == (0, hundredths / 100)
    assert all(a[1] == b[0] and a[2] != b[2] for a, b in pairwise(cues))
    assert {shape for *_, shape in cues} <= set("ABCDEFGHX")
    assert len(cues) == 1 or all(end - start > 0.039 for start, end, s in cues if s != "X")


@pytest.mark.parametrize("vowel_s", np.arange(1, 16) / 100)
@pytest.mark.parametrize("first", ["b", "s"])
@pytest.mark.parametrize("first_s", [0.01, 0.1])
def test_no_mouth_shape_is_shorter_than_a_frame_of_film(first, first_s, vowel_s):
    edges_s = np.cumsum([0, first_s, vowel_s, 0.1])
    cues = mouth_cues(timed_phonemes(f"{first}ɑb", edges_s), np.ones(40, bool))
    assert min(round(end - start, 2) for start, end, _ in cues) >= 0.04
