"""Phonemes keep to their sounds through all that is done to a take."""

from dataclasses import replace

import numpy as np
import pytest

from takesmith.engine.audio import from_pcm
from takesmith.engine.audio.levels import levels
from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.renderer import Renderer
from takesmith.engine.settings import SentencePlan, Settings
from takesmith.engine.take import EarlierTake, Phoneme
from tests.doubles import RATE, fake_renderer
from tests.engine.search.scripted import RUNTIME
from tests.engine.search.test_whole_takes import TEXT, Reciter


class TimedReciter(Reciter):
    """Each stretch of its sound is one phoneme."""

    def say(self, order, draw):
        said = super().say(order, draw)
        return replace(said, phonemes=tuple(Phoneme("a", *span) for span in sounds(said.audio)))


def sounds(audio):
    is_loud = levels(audio, RATE, 0.01) > -35
    return np.flatnonzero(np.diff(is_loud, prepend=False, append=False)).reshape(-1, 2) / 100


def assert_in_step(take, within_s=0.011):
    spans = [(each.start_s, each.end_s) for each in take.scores.phonemes]
    assert np.array(spans) == pytest.approx(sounds(from_pcm(take.pcm)), abs=within_s)


def render(model, order):
    return fake_renderer(RUNTIME, model).render(order)


def make_order(text=TEXT, method="single", **cue):
    settings = Settings(model="server", method=method, profile="none")
    return resolve(Line(id="a", text=text, **cue), settings)


def test_a_sentence_that_was_said_again():
    model = TimedReciter(TEXT.replace("blue owls", "cats").replace(". ", ".    "))
    take = render(model, make_order(method="repair"))
    assert (len(model.asked), take.scores.wer) == (2, 0)
    assert_in_step(take)


def test_a_take_that_was_trimmed_and_stretched():
    natural = render(TimedReciter(), make_order())
    room_s = 0.8 * natural.audio_s
    order = make_order(cue_start_s=0, cue_end_s=room_s)
    order = replace(order, settings=order.settings.model_copy(update={"recogniser": "none"}))
    take = render(TimedReciter(), order)
    assert take.audio_s <= room_s
    assert len(take.scores.phonemes) == len(natural.scores.phonemes)
    last, heard = take.scores.phonemes[-1], sounds(from_pcm(take.pcm))
    assert (take.scores.phonemes[0].start_s, last.end_s) == pytest.approx(
        (heard[0, 0], heard[-1, 1]), abs=0.05
    )


@pytest.mark.parametrize("is_timed", [True, False])
def test_sentences_that_are_kept_from_an_earlier_take(is_timed):
    old = render(TimedReciter() if is_timed else Reciter(), make_order())
    order = make_order(TEXT.replace("One red", "One very big red"))
    plans = [SentencePlan(wording=s.wording, checksum=s.checksum, take=1) for s in old.sentences]
    plans[0] = SentencePlan(wording=order.wordings[0])
    order = replace(
        order,
        settings=order.settings.model_copy(update={"sentences": tuple(plans)}),
        earlier={1: EarlierTake(old.pcm, old.sample_rate, old.scores, old.sentences)},
    )
    take = render(model := TimedReciter(), order)
    assert len(model.asked) == 1
    if is_timed:
        assert_in_step(take)
    else:  # times for only some of its words would be given to all of them
        assert take.scores.phonemes == ()


@pytest.mark.parametrize("method", ["single", "repair", "best-of-n", "winner"])
def test_piper_times_its_hiss_under_every_method(prepared_runtime, method):
    recogniser = {} if method == "repair" else {"recogniser": "none"}
    line = Line(id="a", text="Go. [pause 0.5s] I miss you.", direction="lively")
    take = Renderer(prepared_runtime).render(
        resolve(line, Settings(method=method, n=2, **recogniser))
    )
    (hiss,) = (each for each in take.scores.phonemes if each.ipa == "s")
    sharpest_s = 0.02 * levels(np.diff(from_pcm(take.pcm), 6), take.sample_rate).argmax() + 0.01
    assert hiss.start_s - 0.02 < sharpest_s < hiss.end_s + 0.02
