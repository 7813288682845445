import numpy as np
import pytest

from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.scoring.delivery.pitch import semitones
from takesmith.engine.scoring.delivery.scorer import DeliveryScorer
from takesmith.engine.scoring.protocol import Excerpt
from takesmith.engine.settings import Settings

RATE = 16_000


def hum(hertz=150.0, to=None, gain=0.05):
    phase = 2 * np.pi * np.cumsum(np.geomspace(hertz, to or hertz, RATE)) / RATE
    return (gain * sum(np.sin(k * phase) / k for k in (1, 2, 3))).astype(np.float32)


def style(direction, audio, **extra):
    order = resolve(Line(id="a", text="Hm.", direction=direction), Settings())
    return DeliveryScorer().score([Excerpt(order, audio, **extra)])[0]


@pytest.mark.parametrize("hertz", [75, 110, 220, 410])
def test_pitch_is_found_within_a_tenth_of_a_semitone(hertz):
    assert semitones(hum(hertz))[:-2] == pytest.approx(12 * np.log2(hertz / 100), abs=0.1)


def test_noise_and_silence_have_no_pitch():
    noise = np.random.default_rng(0).normal(0, 0.1, RATE).astype(np.float32)
    assert np.isnan(semitones(np.concatenate([noise, 0 * noise]))).all()


@pytest.mark.parametrize(
    ("more", "less", "axis", "changed"),
    [
        ("high", "low", "pitch", {"audio": hum(200)}),
        ("loud", "quiet", "energy", {"audio": hum(gain=0.1)}),
        ("lively", "monotone", "range", {"audio": hum(120, 190)}),
        ("fast", "slow", "pace", {"phones": 16}),
    ],
)
def test_each_term_rewards_what_was_asked_and_only_that(more, less, axis, changed):
    plain = {"audio": hum(), "phones": 12}
    assert list(style(more, **plain).terms) == [axis]
    assert style(more, **plain | changed).terms[axis] > style(more, **plain).terms[axis] + 0.1
    assert style(less, **plain | changed).terms[axis] < style(less, **plain).terms[axis] - 0.1


def test_silence_does_not_pass_for_quiet():
    assert style("quiet", 0 * hum()).terms == {"energy": 0}


def test_a_rolling_excerpt_scores_as_the_whole_prefix_does():
    audio, asked = np.concatenate([hum(120), hum(130, 200, 0.1)]), "high, lively, loud"
    carried = style(asked, audio[:RATE]).carry
    rolled = style(asked, audio[round(0.96 * RATE) :], start_s=0.96, carried=carried)
    assert rolled.terms == pytest.approx(style(asked, audio).terms, abs=1e-4)
