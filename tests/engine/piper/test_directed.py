"""Directions on the real default voice, measured by Praat, which the product does not use."""

import numpy as np
import parselmouth
import pytest

from takesmith.engine.audio import from_pcm
from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.renderer import Renderer
from takesmith.engine.settings import Settings

TEXT = "The little owl flew over the barn at dawn."


@pytest.fixture(scope="module")
def render(prepared_runtime):
    renderer = Renderer(prepared_runtime)

    def take(direction, text=TEXT, **settings):
        settings = Settings(**{"method": "single", "recogniser": "none", "n": 3} | settings)
        return renderer.render(resolve(Line(id="a", text=text, direction=direction), settings))

    return take


def pitch(take):
    sound = parselmouth.Sound(from_pcm(take.pcm), take.sample_rate)
    hertz = sound.to_pitch(0.01, 120, 500).selected_array["frequency"]
    return 12 * np.log2(hertz[hertz > 0])


def level_db(take):
    return 20 * np.log10(from_pcm(take.pcm).std())


@pytest.mark.parametrize("method", ["single", "winner", "best-of-n"])
def test_opposites_differ_under_every_method(render, method):
    low, high = (render(d, method=method) for d in ("low, slow, quiet", "high, fast, loud"))
    assert np.median(pitch(high)) - np.median(pitch(low)) > 4
    assert low.audio_s / high.audio_s > 1.5
    assert level_db(high) - level_db(low) > 10


def test_lively_has_a_wider_melody_than_monotone(render):
    narrow, wide = (np.std(pitch(render(direction))) for direction in ("monotone", "lively"))
    assert wide > 1.5 * narrow


def test_figures_are_met(render):
    plain = render(None)
    assert plain.audio_s / render("1.2x").audio_s == pytest.approx(1.2, abs=0.01)
    assert level_db(render("-6dB")) - level_db(plain) == pytest.approx(-6, abs=0.05)
    assert np.median(pitch(render("+2st"))) - np.median(pitch(plain)) == pytest.approx(2, abs=0.8)


def test_a_length_is_shared_among_passages_or_else_flagged(render):
    take = render("4s", "The little owl flew. [pause 0.5s] It was gone by dawn.", method="winner")
    assert (take.audio_s, take.flags) == (pytest.approx(4, abs=0.03), ())
    assert render("0.3s").flags == ("length",)


def test_a_shout_does_not_clip(render):
    shout = render("+10dB")
    assert np.abs(from_pcm(shout.pcm)).max() < 0.8 and level_db(shout) > level_db(render(None)) + 7


def test_a_stressed_word_is_higher_and_longer(render):
    texts = "Far away from here, then.", "*Far away from here*, then."
    plain, stressed = ([render(None, text, seed=seed) for seed in range(3)] for text in texts)
    assert all(ours.audio_s > 1.05 * own.audio_s for own, ours in zip(plain, stressed, strict=True))
    usual, raised = (np.median(np.concatenate([*map(pitch, takes)])) for takes in (plain, stressed))
    assert raised > usual + 1


def test_fast_speech_that_never_dips_is_not_taken_for_a_background(render):
    assert [render(pace, seed=1).flags for pace in ("1.5x", "2x")] == [(), ()]


def test_a_voices_own_delivery_scores_about_a_half(render):
    """A direction that asks for next to nothing leaves the take as the voice would say it."""
    barely = "slightly " * 8
    take = render(", ".join(barely + word for word in ("high", "loud", "fast", "lively")))
    assert list(take.scores.terms.values()) == pytest.approx([0.5] * 4, abs=0.15)
