"""Doubt, with hearings whose margins the test sets."""

from dataclasses import dataclass, field, replace

import pytest

from takesmith.engine.scoring.doubt import THRESHOLD, weigh
from takesmith.engine.scoring.protocol import Word
from takesmith.engine.scoring.words import Target
from takesmith.engine.text import read


@dataclass(eq=False)
class SetHearing:
    nats: float
    others: dict = field(default_factory=dict)
    asked: list = field(default_factory=list)

    def margin(self, words, text):
        self.asked.append((words, text))
        return self.nats

    def rivals(self, index):
        return self.others.get(index, [])


def words_of(text, hearing=None, confidence=1.0):
    """A word starts each second, and lasts half of it."""
    return [
        Word(word, at, at + 0.5, confidence, hearing and (hearing, at))
        for at, word in enumerate(text.split())
    ]


def listed(text, words):
    target = Target(read(text))
    found = (s.mismatch(target, words, 10) for s in weigh(target, words) if s.doubt >= THRESHOLD)
    return [(m.word, m.heard, m.start_s, m.end_s) for m in found]


@pytest.mark.parametrize(
    ("heard", "place"),
    [
        ("The grey hat, sat.", ("cat", "hat", 2, 2.5)),
        ("The grey sat.", ("cat", "", 1.5, 2)),
        ("The grey cat", ("sat", "", 2.5, 10)),
        ("The grey old cat sat.", ("", "old", 2, 2.5)),
        ("", ("The grey cat sat", "", 0, 10)),
    ],
)
def test_with_no_hearing_a_wrong_word_is_listed_at_its_place(heard, place):
    assert listed("The grey cat sat.", words_of(heard)) == [place]


def test_an_unsure_recogniser_is_forgiven_a_near_word_but_not_another():
    assert not listed("The cat sat.", words_of("The cut sat.", confidence=0.2))
    assert listed("The cat sat.", words_of("The window sat.", confidence=0.01))


@pytest.mark.parametrize("hearing", [None, SetHearing(30)])
@pytest.mark.parametrize(
    ("heard", "wrong"),
    [
        ("Then Quee Quag came in.", []),
        ("Then Starbuck came in.", ["Queequeg"]),
        ("Then came in.", ["Queequeg"]),
        ("Then Kweekwag went in.", ["came"]),
    ],
)
def test_a_rare_word_is_compared_by_sound(hearing, heard, wrong):
    assert [
        word for word, *_ in listed("Then Queequeg came in.", words_of(heard, hearing))
    ] == wrong


def test_a_spelling_by_ear_is_cleared_unless_the_word_is_too_short_to_spare_a_sound():
    assert not listed("On the verandah.", words_of("On the verandar.", SetHearing(30)))
    assert listed("On the cat.", words_of("On the zat.", SetHearing(30)))


def test_doubt_grows_with_the_margin():
    target = Target(read("The cat sat."))
    doubts = [weigh(target, words_of("The cut sat.", SetHearing(n)))[0].doubt for n in (-9, 5, 900)]
    assert 0 <= doubts[0] < THRESHOLD < doubts[1] < doubts[2] <= 1


def test_a_spliced_word_is_weighed_in_the_hearing_that_it_came_from():
    first, second = SetHearing(9), SetHearing(-9)
    words = [*words_of("The grey", first), *words_of("grey cut sat.", second)[1:]]
    assert not listed("The grey cat sat.", words)
    assert (first.asked, second.asked) == ([], [(range(1, 2), "cat")])


def test_a_gap_at_the_seam_of_two_hearings_stays_listed():
    first, second = SetHearing(-9), SetHearing(-9)
    words = [*words_of("The grey", first), replace(words_of("sat.", second)[0], start_s=2)]
    assert listed("The grey cat sat.", words) == [("cat", "", 1.5, 2)]


@pytest.mark.parametrize(
    ("rival", "nats", "places"),
    [
        ("to to", -6, [("", "to", 1, 1.5)]),
        ("to to", 6, []),
        ("do", -6, [("to", "do", 1, 1.5)]),
        ("", -6, [("to", "", 1, 1.5)]),
        ("two", -6, []),
        ("do", 0, []),
        ("tuv", -6, []),
    ],
)
def test_a_rival_that_fits_better_is_listed_though_the_words_match(rival, nats, places):
    words = words_of("Go to bed.", SetHearing(nats, {1: [rival]}))
    assert listed("Go to bed.", words) == places
