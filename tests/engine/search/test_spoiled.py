"""Each method that can try again does so for spoiled sound. Here, a loud stretch is spoiled."""

from dataclasses import dataclass

import numpy as np
import pytest

from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.models.protocol import RedrawingModel
from takesmith.engine.scoring.advice import reasons
from takesmith.engine.settings import Settings
from takesmith.engine.take import Flaw
from tests.doubles import BYTE_S, FakeModel, fake_renderer, speak
from tests.engine.search.scripted import RUNTIME

TEXT = "One red fox ran."


def loud_stretches(audio, rate, order, words):
    loud = np.flatnonzero(np.abs(audio) > 0.5)
    return (Flaw("clipping", loud[0] / rate, loud[-1] / rate),) if len(loud) else ()


@dataclass(eq=False)
class Blaring(FakeModel):
    """Its first few draws are too loud in their last word."""

    spoiled: int = 1
    asked: int = 0

    def version(self, order, row):
        self.asked += 1
        text = order.speech.spoken
        return speak(text, [0.1] * (len(text) - 4) + [0.9 if row < self.spoiled else 0.1] * 4)


@dataclass
class Redrawn:
    audio: np.ndarray
    phones = 1.0

    def redraw(self, start_s, end_s, draw):
        audio, stretch = self.audio.copy(), slice(int(start_s * 16_000), int(end_s * 16_000))
        audio[stretch] = speak(TEXT)[stretch]
        return Redrawn(audio)


class BlaringRedrawer(Blaring, RedrawingModel):
    def perform(self, order):
        return Redrawn(self.version(order, 0))


def render(speaker, text=TEXT, **settings):
    renderer = fake_renderer(RUNTIME, speaker)
    renderer.models.flaw_finder = lambda: loud_stretches
    return renderer.render(resolve(Line(id="a", text=text), Settings(profile="none", **settings)))


@pytest.mark.parametrize(
    "settings",
    [
        *({"method": method} for method in ("retry", "repair", "best-of-n", "winner", "top2")),
        {"method": "best-of-n", "recogniser": "none"},
        {"method": "repair", "model": "server", "text": f"Go. {TEXT}"},
    ],
)
def test_a_spoiled_take_gives_way_to_a_sound_one(settings):
    take = render(Blaring(spoiled=2), **settings)
    assert (take.flags, np.abs(take.pcm).max() < 2**14) == ((), True)


def test_repair_draws_only_the_spoiled_stretch_again():
    take = render(BlaringRedrawer(), method="repair")
    assert take.flags == () and [len(step.candidates) for step in take.steps] == [1, 2]


def test_a_voice_that_is_always_spoiled_is_given_up_and_flagged_at_the_place():
    take = render(speaker := Blaring(spoiled=8), "[pause 1s] " + TEXT, method="retry")
    (flaw,) = take.scores.flaws
    assert (take.flags, take.scores.wer, speaker.asked) == (("sound",), 0, 3)
    assert flaw.start_s == pytest.approx(1 + 12 * BYTE_S, abs=0.002)
    (reason,) = reasons(Line(id="a", text=TEXT).speech(), take.flags, [], [flaw], True)
    assert reason.message == "the sound is clipped, at 1.48 s"


def test_the_right_words_come_before_clean_sound():
    class Torn(Blaring):
        def version(self, order, row):
            return speak("One red box ran.") if row else super().version(order, row)

    assert render(Torn(), method="retry").flags == ("sound",)
