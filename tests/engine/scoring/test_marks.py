import pytest
from hypothesis import given
from hypothesis import strategies as st

from takesmith.engine.scoring.marks import timed_words, wrong_words
from takesmith.engine.text import read


def one_a_second(heard):
    return [(second, second + 0.5) for second in range(len(heard.split()))]


def test_a_word_is_timed_by_all_that_was_heard_of_it():
    text, heard = (
        "Pay *me* $12, [pause 1s] well-known Ann.",
        "Pay me twelve dollars well-known Anne",
    )
    words = timed_words(read(text), heard, one_a_second(heard))
    assert [(text[w.start : w.end], w.start_s, w.end_s) for w in words] == [
        ("Pay", 0, 0.5),
        ("me", 1, 1.5),
        ("$12", 2, 3.5),
        ("well-known", 4, 4.5),
        ("Ann", 5, 5.5),
    ]


@pytest.mark.parametrize(
    ("heard", "marked"),
    [
        ("Close the goat at dusk.", ("gate", "goat", 2, 2.5)),
        ("Close the at dusk.", ("gate", "", 1.5, 2)),
        ("Close the big gate at dusk.", ("", "big", 2, 2.5)),
    ],
)
def test_wrong_missing_and_extra_words_have_a_place_and_a_time(heard, marked):
    text = "Close the gate at dusk."
    (wrong,) = wrong_words(read(text), heard, one_a_second(heard))
    assert (text[wrong.start : wrong.end], wrong.heard, wrong.start_s, wrong.end_s) == marked


def test_a_take_without_times_still_has_its_wrong_words():
    speech = read("Close the gate.")
    assert timed_words(speech, "Close the goat.", None) == []
    assert [(w.heard, w.start_s) for w in wrong_words(speech, "Close the goat.", None)] == [
        ("goat", None)
    ]


WORDS = st.lists(st.sampled_from(["the", "gate", "40", "R2", "x-ray", "&", "Dr."]), min_size=1)


@given(WORDS, WORDS)
def test_words_follow_each_other_in_the_text_and_in_time(written, heard):
    heard = " ".join(heard)
    words = timed_words(read(" ".join(["Go", *written])), heard, one_a_second(heard))
    places = [at for word in words for at in (word.start, word.end)]
    times = [at for word in words for at in (word.start_s, word.end_s)]
    assert words and places == sorted(places) and times == sorted(times)
