"""The methods on a model that can only say whole takes."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from takesmith.engine.audio import to_pcm
from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.models.protocol import ForkingModel, Utterance, WholeTakeModel
from takesmith.engine.search.takes import HABIT
from takesmith.engine.settings import Settings
from tests.doubles import RATE, FakeModel, fake_renderer, speak
from tests.engine.search.scripted import RUNTIME, Peak

FIRST, SECOND, THIRD = "One red fox ran home.", "Two blue owls flew away.", "A grey cat sat."
TEXT = f"{FIRST} {SECOND} {THIRD}"


class Reciter(WholeTakeModel):
    """Says these texts in turn, each with its gain, and only then what it is asked for."""

    sample_rate = RATE

    def __init__(self, *takes):
        self.takes, self.asked = iter(takes), []

    def say(self, order, draw):
        self.asked.append((order.speech.spoken, draw))
        take = next(self.takes, f" {order.speech.spoken} ")
        return Utterance(speak(*take) if isinstance(take, tuple) else speak(take))


def render(model, method, text=TEXT, **more):
    order = resolve(Line(id="a", text=text), Settings(model="server", method=method, **more))
    return fake_renderer(RUNTIME, model, scorer=Peak()).render(order)


def test_single_asks_once_and_is_checked():
    take = render(Reciter(TEXT.replace("fox", "box")), "single")
    assert (take.flags, take.scores.wrong_words) == (("words",), ("fox",))


def test_best_of_n_keeps_the_best_style_among_takes_with_the_right_words():
    takes = (TEXT, 0.2), (TEXT.replace("fox", "box"), 0.51), (TEXT, 0.5)
    assert render(Reciter(*takes), "best-of-n", n=3).steps[0].kept == (2,)


def test_retry_asks_for_one_take_at_a_time():
    model = Reciter(FIRST, TEXT.replace("fox", "box"), TEXT)
    take = render(model, "retry")
    assert (model.asked, take.flags) == ([(TEXT, 0), (TEXT, 1), (TEXT, 2)], ())


def test_retry_gives_up_after_n_takes_and_keeps_the_least_wrong():
    take = render(Reciter(FIRST, TEXT.replace("fox", "box"), SECOND), "retry", n=3)
    assert (take.flags, take.scores.wrong_words) == (("words",), ("fox",))


def test_retry_asks_once_for_a_name_that_sounds_as_it_was_asked():
    model = Reciter("Then Kweekwag came in.")
    take = render(model, "retry", "Then Queequeg came in.")
    assert (len(model.asked), take.scores.mismatches) == (1, ())


def test_retry_gives_up_a_word_that_is_always_misheard_alike():
    model = Reciter(*[FIRST.replace("fox", "box")] * 8)
    take = render(model, "retry", FIRST)
    assert (len(model.asked), [m.word for m in take.scores.mismatches]) == (HABIT, ["fox"])


def test_a_last_word_that_is_said_twice_is_not_taken_for_the_recognisers_guess():
    take = render(Reciter("We saw it it"), "single", "We saw it")
    assert [(m.word, m.heard) for m in take.scores.mismatches] == [("", "it")]


def test_retry_starts_one_row_at_a_time_on_a_model_that_only_forks():
    class RowsOnly(ForkingModel):
        sample_rate, advance = RATE, FakeModel().advance

        def start(self, order, count):
            counts.append(count)
            return FakeModel(slip=0.1).start(order, count)

    counts = []
    take = render(RowsOnly(), "retry", n=16)
    assert take.scores.wer == 0 and counts == [1] * len(take.steps[0].candidates) != [1]


def test_a_take_that_runs_on_is_capped():
    take = render(Reciter(TEXT), "single", max_seconds=0.8)
    assert (take.audio_s, take.capped) == (0.8, True)


def test_repair_asks_once_for_a_line_that_is_right():
    assert render(Reciter(TEXT), "repair").flags == ()


@pytest.mark.parametrize(
    ("said", "again"),
    [
        (f"{FIRST}  Two blue howls flew away.  {THIRD}", SECOND),
        (f"{FIRST}  blue owls flew away.  {THIRD}", SECOND),
        (f"{FIRST} home.    {SECOND}  {THIRD}", FIRST),
        (f"{FIRST}  {SECOND}  A grey", THIRD),
        (f"{FIRST}    {THIRD}", SECOND),
        (f"{SECOND}  {THIRD}", FIRST),
        (f"{FIRST}  {SECOND}", THIRD),
    ],
)
def test_repair_says_only_the_faulty_sentence_again(said, again):
    model = Reciter((said, 0.1), ("  nothing like it  ", 0.3), (f"  {again}  ", 0.3))
    take = render(model, "repair")
    assert model.asked == [(TEXT, 0), (again, 1), (again, 2)]
    assert (take.scores.hypothesis, take.flags) == (TEXT, ())
    for sentence in (FIRST, SECOND, THIRD):
        assert (
            to_pcm(speak(sentence, 0.3 if sentence == again else 0.1)).tobytes()
            in take.pcm.tobytes()
        )


def test_a_sentence_that_cannot_be_mended_stays_and_is_flagged():
    said = TEXT.replace("owls", "howls")
    take = render(Reciter(said, "Two", "Two blue"), "repair", n=3)
    assert np.array_equal(take.pcm, to_pcm(speak(said)))
    assert take.scores.wrong_words == ("owls",)


@given(st.lists(st.sampled_from(["right", "wrong", "missing", "twice"]), min_size=2, max_size=8))
@settings(max_examples=15, phases=[Phase.generate])
def test_repair_mends_any_mix_of_faults(fates):
    sentences = [f"Badger{a} crossed{a} bridge{a} tonight{a}." for a in "abcfghjk"[: len(fates)]]
    said = [
        {
            "right": s,
            "wrong": s.replace("crossed", "jumped"),
            "missing": "",
            "twice": f"{s[:7]} {s}",
        }[fate]
        for s, fate in zip(sentences, fates, strict=True)
    ]
    faulty = [s for s, fate in zip(sentences, fates, strict=True) if fate != "right"]
    model = Reciter("    ".join(said))
    take = render(model, "repair", " ".join(sentences), split_chars=2000)
    assert take.scores.wer == 0 and {text for text, _ in model.asked[1:]} <= {*faulty}
