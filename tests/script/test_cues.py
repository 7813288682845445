"""Sentences that run over several cues, and the time that each line has."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from takesmith.engine.line import Line
from takesmith.script import prepare, read_script
from takesmith.script.cues import MAX_BREATH_S


@pytest.fixture
def read_cues(tmp_path):
    """Reads texts as cues of two seconds each."""

    def read(*texts, gap_s=0, **how):
        def clock(seconds):
            return f"00:{seconds // 60:02}:{seconds % 60:02},000"

        starts = [number * (2 + gap_s) for number in range(len(texts))]
        cues = [f"{clock(s)} --> {clock(s + 2)}\n{t}\n" for s, t in zip(starts, texts, strict=True)]
        (tmp_path / "s.srt").write_text("\n".join(cues), "utf-8")
        return read_script(tmp_path / "s.srt", **how).lines

    return read


@pytest.mark.parametrize(
    ("texts", "sentence"),
    [
        (
            ["We sailed at dawn", "and never", "came back."],
            "We sailed at dawn and never came back.",
        ),
        (["We sailed to", "Lisbon in May."], "We sailed to Lisbon in May."),
        (["Ask Dr.", "Lane about it."], "Ask Dr. Lane about it."),
        (["If you go...", "...take me too."], "If you go take me too."),
        (["<v Mara>If you go,", "take me too."], "If you go, take me too."),
        (["我们明天", "去北京。"], "我们明天去北京。"),
    ],
)
def test_a_sentence_over_several_cues_is_one_line(read_cues, texts, sentence):
    (line,) = read_cues(*texts)
    assert (line.text, line.cue_start_s, line.cue_end_s) == (sentence, 0, 2 * len(texts))
    assert [cue.start_s for cue in line.cues] == [0, 2, 4][: len(texts)]
    assert len(read_cues(*texts, each_cue=True)) == len(read_cues(*texts, gap_s=1)) == len(texts)


@pytest.mark.parametrize(
    "texts",
    [
        ["He said “go.”", "so we went."],
        ["I wonder...", "Never mind."],
        ["But I--", "quiet, you."],
        ["Good morning", "Good night"],
        ["<v Mara>We could", "<v Tom>go home."],
        ["We could", "[shouting] go home."],
        ["- We could\n- go home."],
    ],
)
def test_other_cues_stay_apart(read_cues, texts):
    assert len(read_cues(*texts)) == 2


def test_lines_keep_their_cues_numbers_and_no_breath_is_endless(read_cues):
    lines = read_cues(*["and so on"] * 20)
    assert [line.id for line in lines] == ["0001", "0008", "0015"]
    assert all(line.cue_end_s - line.cue_start_s <= MAX_BREATH_S for line in lines)


def cued(times, **fields):
    return prepare(
        Line(id=str(number), text="and so on", cue_start_s=start, cue_end_s=end, **fields)
        for number, (start, end) in enumerate(times)
    ).lines


def test_a_line_has_its_cue_and_some_of_the_silence_after_it():
    times = [(0, 1), (1, 2), (2.4, 3), (10, 12), (11, 13)]
    assert [line.room_s for line in cued(times)] == [1, 1.4, 2.1, 2, 3.5]
    assert cued([(0, 1)], spare_s=0.2)[0].room_s == 1.2
    assert cued([(0, 1)], spare_s=0)[0].room_s == 1


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(1, 4)), min_size=2, max_size=6))
def test_spare_time_is_shared_with_no_other_line(spans):
    for pair in combinations(cued((start, start + length) for start, length in spans), 2):
        for one, other in (pair, pair[::-1]):
            shared_from = max(one.cue_end_s, other.cue_start_s)
            assert shared_from >= min(line.cue_start_s + line.room_s for line in pair)


@pytest.mark.parametrize(
    ("texts", "speakers"),
    [
        (["Hm.", "ANN: Go.", "Now.", "<v Bob>No.", "Never."], "- ANN ANN Bob Bob"),
        (["ANN: Go.", "BOB: No.", "- Why?\n- Rain.", "Lots.", "- Oh."], "ANN BOB ANN BOB BOB ANN"),
        (["ANN: Go.", "Now.\n- No.", "BOB: Never."], "ANN ANN BOB BOB"),
        (["ANN: Go.", "BOB: No.", "- Never.\n- ANN: Please."], "ANN BOB BOB ANN"),
        (["ANN: Go.", "BOB: If I", "- could.\n- Try."], "ANN BOB ANN"),
        (["ANN: Well,", "- No.", "- Yes.", "BOB: Hi.", "CY: Ho."], "ANN - ANN BOB CY"),
        (["ANN: Go.", "BOB: [sighs]", "Fine."], "ANN BOB"),
        (["- Go.\n- No."], "- -"),
    ],
)
def test_a_speaker_holds_and_dashes_take_turns(read_cues, texts, speakers):
    assert [line.speaker or "-" for line in read_cues(*texts)] == speakers.split()


def test_a_casts_direction_does_not_split_a_sentence(read_cues, tmp_path):
    (cast := tmp_path / "cast.csv").write_text("speaker,direction\nAnn,low\n")
    (line,) = read_cues("ANN: [softly] If you go,", "take me too.", cast=cast)
    assert line.direction == "low; softly"
