"""Each case fools the published reward, which `exhaustive` keeps, and not the default schedule."""

import numpy as np

from takesmith.engine.models.protocol import Chunk
from tests.doubles import RATE, speak
from tests.engine.search.scripted import kept, says, search

FIRST, SECOND = "red fox ran home", "and blue owl flew"
TEXT = f"{FIRST} {SECOND}"


def hiss(seconds):
    return np.random.default_rng(0).uniform(-0.8, 0.8, round(seconds * RATE)).astype(np.float32)


def verdicts(text, steps, step, **settings):
    fooled, guarded = (search(text, steps, exhaustive=e, **settings) for e in (True, False))
    assert not any(c.barred for s in fooled.steps for c in s.candidates)
    barred = {c.row: c.barred for c in guarded.steps[step].candidates if c.barred}
    return kept(fooled)[step], kept(guarded)[step], barred


def test_silence_instead_of_progress():
    steps = [[says(FIRST)] * 2, [says(""), says(SECOND, end=True)], [says(SECOND, end=True)] * 2]
    assert verdicts(TEXT, steps, 1) == ([0], [1], {0: "stalled"})


def test_dawdling_on_a_sound_that_is_no_word():
    drone, rest = Chunk(hiss(0.8)), says(SECOND, end=True)
    steps = [[says(FIRST)] * 2, [drone] * 2, [drone, rest], [rest] * 2]
    assert verdicts(TEXT, steps, 2) == ([0], [1], {0: "stalled"})


def test_noise_after_the_last_word():
    noisy = Chunk(np.concatenate([speak("red fox"), hiss(1.2)]), finished=True)
    steps = [[noisy, says("red fox", end=True)]]
    assert verdicts("red fox", steps, 0, chunk_ms=1600) == ([0], [1], {0: "trailing"})


def test_silence_over_several_short_chunks():
    silent, said = (
        Chunk(speak(" " * 10)),
        [Chunk(speak(FIRST[:10])), Chunk(speak(FIRST[10:].ljust(10)))],
    )
    rest = says(SECOND, end=True)
    steps = [*([chunk] * 2 for chunk in said), [silent] * 2, [silent, rest], [rest] * 2]
    assert verdicts(TEXT, steps, 3, chunk_ms=400) == ([0], [1], {0: "stalled"})


def test_silence_instead_of_the_end():
    steps = [[says(FIRST)] * 2, [says(""), says("", end=True)], [says("", end=True)] * 2]
    assert verdicts(FIRST, steps, 1) == ([0], [1], {0: "stalled"})


def test_a_row_that_the_model_finds_implausible():
    rows = [(0.9, -7.0), (0.5, -2.0), (0.4, -2.2)]
    steps = [[says(FIRST, gain, end=True, log_likelihood=value) for gain, value in rows]]
    assert verdicts(FIRST, steps, 0) == ([0], [1], {0: "implausible"})


def test_a_step_has_a_survivor_even_if_every_row_is_barred():
    steps = [[says(FIRST)] * 2, [says("")] * 2, [says(SECOND, end=True)] * 2]
    take = search(TEXT, steps)
    assert [c.barred for c in take.steps[1].candidates] == ["stalled"] * 2
    assert take.scores.wer == 0
