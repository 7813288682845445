import math
from dataclasses import dataclass, replace

import numpy as np
import pytest

from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.models.protocol import RedrawingModel
from takesmith.engine.renderer import Watch
from takesmith.engine.search.repair import MOST_STRETCHES
from takesmith.engine.settings import Settings
from tests.doubles import BYTE_S, FakeModel, FakeRecogniser, HardOfHearing, fake_renderer, speak
from tests.engine.search.scripted import RUNTIME

TEXT = (
    "one red fox ran home and then two blue owls flew far away "
    "while a grey cat sat by the old mill and slept all day long in the warm sun"
)


@dataclass
class Spelled:
    text: str
    draws: list
    phones = 1.0

    @property
    def audio(self):
        return speak(self.text)

    def redraw(self, start_s, end_s, draw):
        start, end = math.ceil(start_s / BYTE_S), math.ceil(end_s / BYTE_S)
        return Spelled(
            self.text[:start] + self.draws[draw][start:end] + self.text[end:], self.draws
        )


class Redrawing(FakeModel, RedrawingModel):
    def __init__(self, draws):
        self.draws = draws

    def perform(self, order):
        return Spelled(self.draws[0], self.draws)


def repair(draws, watch=None, **settings):
    model, recogniser = Redrawing(draws), FakeRecogniser()
    order = resolve(Line(id="a", text=TEXT), Settings(method="repair", n=len(draws), **settings))
    return fake_renderer(RUNTIME, model, recogniser).render(order, watch), recogniser.calls


def test_a_clean_line_is_heard_once():
    take, calls = repair([TEXT] * 4)
    assert (take.scores.wer, len(calls), take.flags) == (0, 1, ())


def test_only_the_faulty_stretch_is_drawn_and_heard_again():
    bad, commits = TEXT.replace("cat", "hat"), []
    # The draw that mends the word is wrong elsewhere, so rolling the whole line would not do.
    draws = [bad, bad, TEXT.replace("fox", "box").replace("sun", "gun"), TEXT]
    take, calls = repair(draws, Watch(lambda pcm, _: commits.append(pcm)))
    assert take.scores.hypothesis == TEXT
    assert [len(step.candidates) for step in take.steps] == [1, 3]
    assert len(calls) == 3 and max(calls[1] + calls[2]) < 0.6 * calls[0][0]
    assert len(commits) == 1 and np.array_equal(commits[0], take.pcm)


def test_a_window_in_which_nothing_is_heard_is_widened():
    model = Redrawing([TEXT.replace("cat", "hat"), TEXT])
    order = resolve(Line(id="a", text=TEXT), Settings(method="repair", n=2))
    assert fake_renderer(RUNTIME, model, HardOfHearing("one", 4)).render(order).scores.wer == 0


def test_a_word_that_cannot_be_fixed_is_flagged_by_name_and_the_others_are_fixed():
    stuck = TEXT.replace("fox", "box")
    take, _ = repair([stuck.replace("mill", "hill"), stuck, stuck])
    assert (take.flags, take.scores.wrong_words) == (("words",), ("fox",))
    (place,) = take.scores.mismatches
    assert (place.word, place.heard) == ("fox", "box")
    assert (place.start_s, place.end_s) == pytest.approx((8 * BYTE_S, 11 * BYTE_S), abs=0.01)


def test_a_name_that_sounds_as_it_was_asked_is_not_redrawn_though_it_counts_as_an_error():
    order = resolve(Line(id="a", text="Then Queequeg came in"), Settings(method="repair"))
    model, recogniser = Redrawing(["Then Kweekwag came in"]), FakeRecogniser()
    scores = fake_renderer(RUNTIME, model, recogniser).render(order).scores
    assert (scores.word_errors, scores.mismatches, len(recogniser.calls)) == (1, (), 1)


def test_effort_is_bounded():
    garbled = " ".join("z" * len(word) if i % 2 else word for i, word in enumerate(TEXT.split()))
    _, calls = repair([garbled] * 3)
    assert len(calls) <= 2 + MOST_STRETCHES * 2


def test_the_cap_cuts_and_flags_it():
    take, _ = repair([TEXT] * 2, max_seconds=0.8)
    assert (take.audio_s, take.capped) == (0.8, True)


class Unsure(FakeRecogniser):
    """It guesses "cat" for "kat", with little confidence."""

    def words(self, audio):
        guess = {"text": "cat", "confidence": 0.5}
        return [replace(w, **guess) if w.text == "kat" else w for w in super().words(audio)]


def test_a_word_that_was_only_guessed_is_redrawn_in_fast_speech():
    def kept(direction):
        order = resolve(Line(id="a", text=TEXT, direction=direction), Settings(n=2))
        model = Redrawing([TEXT.replace("cat", "kat"), TEXT])
        return [step.kept for step in fake_renderer(RUNTIME, model, Unsure()).render(order).steps]

    assert (kept("1.5x"), kept(None)) == ([(0,), (1,)], [(0,)])
