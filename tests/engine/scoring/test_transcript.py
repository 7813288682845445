import random

import pytest

from takesmith.engine.scoring.protocol import RecogniserInput, Word
from takesmith.engine.scoring.transcript import in_windows, splice
from tests.doubles import FakeRecogniser, speak


@pytest.mark.parametrize("seed", range(20))
def test_splicing_survives_jittered_times_and_a_cut_first_word(seed):
    rng, texts = random.Random(seed), [f"w{index}" for index in range(20)]

    def hearing(indices):
        starts = {i: 0.2 * i + rng.uniform(-0.09, 0.09) for i in indices}
        return [Word(texts[i], start, start + 0.2) for i, start in starts.items()]

    later = [Word("half", 1.1, 1.2), *hearing(range(6, 20))]
    assert [word.text for word in splice(hearing(range(13)), later, 1.1, 2.4)] == texts


def test_hearings_with_no_word_in_common_are_joined_by_time():
    earlier, later = [Word("a", 0, 1), Word("b", 2, 3)], [Word("x", 0.5, 1), Word("y", 2, 3)]
    assert [word.text for word in splice(earlier, later, 0.5, 3)] == ["a", "y"]


def test_long_speech_is_heard_in_windows_with_every_word_once():
    text, recogniser = " ".join(f"word{index}" for index in range(120)), FakeRecogniser()
    batch = [RecogniserInput(speak(text), "en"), RecogniserInput(speak("short"), "en")]
    heard = in_windows(recogniser.transcribe, batch, 10)
    assert [" ".join(word.text for word in words) for words in heard] == [text, "short"]
    assert max(recogniser.calls[0]) == 10


@pytest.mark.parametrize("start_s", [0.27, 0.9])
def test_a_window_whose_times_drift_early_doubles_no_word(start_s):
    def timed(text, starts):
        pairs = zip(text.split(), starts, strict=True)
        return [Word(word, start_s, start_s + 0.15) for word, start_s in pairs]

    window = timed("good to see your wife.", [0.32, 0.48, 0.64, 0.8, 0.96])
    rest = timed("good to see your wife crying", [0.59, 0.75, 0.99, 1.15, 1.31, 1.63])
    joined = splice(window, rest, start_s, start_s + 1.2)
    assert [word.text for word in joined] == [word.text for word in rest]
