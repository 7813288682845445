import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from takesmith.engine.catalog import resolve
from takesmith.engine.directions import LIMITS, PLAIN, Delivery, added, interpret
from takesmith.engine.line import Line
from takesmith.engine.settings import Settings


@pytest.mark.parametrize(
    ("direction", "signs"),
    [
        ("Slowly.", {"pace": -1}),
        ("a bit fast, loud", {"pace": 1, "energy": 1}),
        ("not too fast, but quiet", {"energy": -1}),
        ("low energy", {"energy": -1}),
        ("gently", {"pace": -1, "energy": -1}),
        ("under her breath", {"range": -1, "energy": -1}),
        ("in a low voice", {"energy": -1}),
        ("yelled, to Mara", {"pitch": 1, "energy": 1}),
        ("off his hurt look", {}),
        ('as if he had said "be quiet"', {}),
        ("slow and fast", {}),
        ("in her 30s", {}),
        ("sings the 1st verse", {}),
        ("after 2 seconds", {}),
        (None, {}),
    ],
)
def test_words(direction, signs):
    found = interpret(direction)
    assert (found.delivery.signs, found.leanings, found.delivery.seconds) == (signs, signs, None)


@pytest.mark.parametrize(
    ("direction", "delivery"),
    [
        ("1.2x +2st -6dB", Delivery(1.2, 2, 1, -6)),
        ("2.5s.", Delivery(seconds=2.5)),
        ("range 0.5×, −1.5 semitones", Delivery(pitch_st=-1.5, range=0.5)),
        ("+1st, 3 dB quieter, 2x slower", Delivery(0.5, 1, 1, -3)),
    ],
)
def test_figures_are_exact_and_read_back(direction, delivery):
    found = interpret(direction)
    assert (found.delivery, found.leanings, found.unknown) == (delivery, {}, ())
    assert interpret(str(delivery)).delivery == delivery


def test_very_and_slightly_scale_the_next_word_alone():
    slightly, plain, very = (interpret(f"{how} high").delivery for how in ("slightly", "", "very"))
    assert 0 < slightly.pitch_st < plain.pitch_st < very.pitch_st
    assert interpret("very high and loud").delivery == very + interpret("loud").delivery


def test_synonyms_do_not_pile_up_but_a_line_adds_to_its_cast():
    low = interpret("low").delivery
    assert interpret("low, deep").delivery == low
    assert interpret(added("deep", "low")).delivery == low + low
    assert interpret(added("low", "high")).delivery == PLAIN


def test_only_what_is_neither_followed_nor_staging_is_unknown():
    found = interpret("to Mara, V.O., shrugs, not angry, like a pirate; slow, 0x")
    assert found.unknown == ("like a pirate", "0x")


@settings(max_examples=200, derandomize=True)
@given(st.lists(st.sampled_from(["very", "fast", "low", "9999x", "0s", "-99dB", ";", "not", "."])))
def test_any_direction_stays_within_the_limits(words):
    delivery = interpret(" ".join(words * 20)).delivery
    assert all(least <= getattr(delivery, name) <= most for name, (least, most) in LIMITS.items())


def test_a_slow_line_has_room_before_its_cap():
    plain, slow = (
        resolve(Line(id="a", text="Words. " * 30, direction=direction), Settings())
        for direction in (None, "0.5x")
    )
    assert slow.cap_s > 1.8 * plain.cap_s


@pytest.mark.parametrize("direction", ["robotic, over the radio", "robotic over the radio"])
def test_an_effect_is_reported_as_it_does_nothing(direction):
    assert interpret(direction).unknown == ("over the radio",)
