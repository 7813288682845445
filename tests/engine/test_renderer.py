import numpy as np
import pytest

from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.renderer import Watch
from takesmith.engine.settings import Settings
from tests.doubles import RATE, FakeModel, fake_renderer
from tests.engine.search.scripted import RUNTIME, says, search

TEXT = "One red fox ran home. Two blue owls flew far away. A grey cat sat by the old mill."


def order(text=TEXT, direction=None, **settings):
    return resolve(
        Line(id="a", text=text, direction=direction), Settings(**{"method": "winner"} | settings)
    )


def render(*args, **settings):
    return fake_renderer(RUNTIME).render(order(*args, **settings))


def test_the_cap_is_rounded_up_to_a_frame_and_flagged():
    take = render(max_seconds=1.7)
    assert (take.audio_s, take.flags) == (1.76, ("words", "capped"))
    assert "mill" in " ".join(take.scores.wrong_words)


def test_a_row_that_never_ends_is_cut_off_by_the_length_of_its_text():
    take = search("go on", [[says("go on")]] + [[says("")]] * 99)
    assert take.capped and 3 < take.audio_s < 5


def test_a_pause_is_silence_and_not_a_word():
    take = render("Wait. [pause 1s] Now.")
    assert (take.audio_s, take.scores.wer, take.scores.words) == (1.36, 0, 2)
    assert not take.pcm[round(0.2 * RATE) : round(1.2 * RATE)].any()


def test_a_long_line_is_spoken_and_checked_in_passages():
    take = render(direction="loud", split_chars=40)
    assert take.scores.hypothesis == TEXT
    assert (take.scores.words, take.steps[-1].passage) == (19, 2)
    assert take.scores.reward == take.scores.style == take.scores.terms["energy"]
    assert take.steps[-1].edge_s == take.audio_s


def test_passages_beyond_the_cap_count_as_missing():
    take = render(split_chars=40, max_seconds=0.8)
    assert take.capped and take.audio_s == 0.8
    assert take.scores.words == 19 and take.scores.word_errors >= 14


def test_a_direction_that_is_not_understood_earns_no_reward():
    scores = render(direction="like a pirate").scores
    assert (scores.style, scores.terms, scores.reward) == (None, {}, None)


def test_with_scoring_off_nothing_is_scored():
    scores = render(direction="loud", method="single", recogniser="none", profile="none").scores
    assert (scores.hypothesis, scores.wer, scores.style, scores.reward) == (None,) * 4


def test_a_phrase_invented_from_one_word_is_unverified():
    assert search("Hm.", [[says("thanks for watching", end=True)]]).flags == ("unverified",)


def test_only_the_first_take_is_cold():
    renderer = fake_renderer(RUNTIME)
    renderer.load(Settings())
    assert [renderer.render(order()).cold for _ in range(2)] == [True, False]


def test_a_checkpoint_stops_its_own_order_between_chunks():
    commits = []

    def stop():
        if commits:
            raise InterruptedError

    watches = [Watch(lambda pcm, _: commits.append(pcm), stop), Watch()]
    results = dict(fake_renderer(RUNTIME).render_many([order(), order()], watches))
    assert isinstance(results[0], InterruptedError) and len(commits) == 1
    assert np.array_equal(results[1].pcm, render().pcm)


def test_a_model_that_fails_gives_its_error():
    model = FakeModel()
    model.advance = lambda batch: 1 / 0
    with pytest.raises(ZeroDivisionError):
        fake_renderer(RUNTIME, model).render(order())


def test_word_times_count_from_the_start_of_the_take():
    take = render("One fox. [pause 1s] Two owls.")
    assert take.scores.hypothesis == "One fox. Two owls."
    expected = [(0, 0.12), (0.16, 0.32), (1.32, 1.44), (1.48, 1.68)]
    assert np.allclose(take.scores.word_times, expected, atol=0.041)
