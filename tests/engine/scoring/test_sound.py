"""Each flaw is planted in synthetic speech: a buzz through formants, in syllables."""

import numpy as np
import pytest
from scipy import signal

from takesmith.engine.line import Line
from takesmith.engine.order import Order
from takesmith.engine.scoring.advice import CAUSES
from takesmith.engine.scoring.protocol import Word
from takesmith.engine.scoring.sound import find_flaws
from takesmith.engine.settings import Settings

RATE = 22_050
WORD_S = 0.4
TEXT = "Bring the lantern down, and walk toward me slowly."
MIDDLE_S = 4 * WORD_S  # at the comma
VOWELS = (730, 1090, 2440), (530, 1840, 2480), (390, 1990, 2550), (570, 840, 2410)


def samples(seconds, rate=RATE):
    return round(seconds * rate)


def speak(count=9, hertz=110, formants=1.0, rate=RATE):
    rng, size, words = np.random.default_rng(count), samples(WORD_S - 0.14, rate), []
    for index in range(count):
        pitch = hertz * np.linspace(*rng.uniform(0.9, 1.1, 2), size)
        sound = signal.sawtooth(2 * np.pi * np.cumsum(pitch) / rate) + rng.normal(0, 0.02, size)
        peaks = [signal.iirpeak(f * formants, 6, rate) for f in VOWELS[index % len(VOWELS)]]
        vowel = sum(signal.lfilter(*peak, sound) for peak in peaks) * signal.windows.tukey(size)
        words += [0.3 * vowel / np.abs(vowel).max(), np.zeros(samples(0.14, rate))]
    return np.concatenate(words)


def hiss(seconds, level):
    return np.random.default_rng(0).normal(0, level, samples(seconds))


def tones(seconds, *hertz):
    return np.sin(2 * np.pi * np.outer(hertz, np.arange(samples(seconds))) / RATE).sum(axis=0)


def heard(text=TEXT, delay_s=0.0, from_word=0):
    starts = [i * WORD_S + delay_s * (i >= from_word) for i in range(len(text.split()))]
    return [Word(word, at, at + 0.3) for word, at in zip(text.split(), starts, strict=True)]


def found(audio, words, text=TEXT, direction=None, rate=RATE):
    order = Order(Line(id="a", text=text, direction=direction), Settings())
    flaws = find_flaws(audio.astype(np.float32), rate, order, words)
    assert all(flaw.cause in CAUSES for flaw in flaws)
    return [(flaw.cause, flaw.start_s, flaw.end_s) for flaw in flaws]


def only(cause, start_s, end_s):
    return [(cause, pytest.approx(start_s, abs=0.2), pytest.approx(end_s, abs=0.2))]


def paused(seconds, word):
    audio = np.insert(SPEECH, samples(word * WORD_S), np.zeros(samples(seconds)))
    return audio, heard(delay_s=seconds, from_word=word)


SPEECH = speak()
END_S = len(SPEECH) / RATE


@pytest.mark.parametrize("rate", [8000, 16_000, 24_000, 48_000])
@pytest.mark.parametrize("gain", [0.02, 1, 3])
def test_clean_speech_passes_at_any_rate_and_level(rate, gain):
    assert found(gain * speak(rate=rate), heard(), rate=rate) == []


def test_room_tone_and_a_breath_pass():
    audio = np.concatenate([hiss(0.6, 0.004), SPEECH]) + hiss(END_S + 0.6, 0.002)
    assert found(audio, heard(delay_s=0.6)) == []


@pytest.mark.parametrize("padding_s", [0, 0.5])
def test_an_ending_that_is_cut_off(padding_s):
    audio = np.pad(SPEECH[: samples(3.33)], (0, samples(padding_s)))
    assert found(audio, heard()) == only("cut-off", 3.13, 3.33)
    assert found(audio, heard(), TEXT.replace(".", "—")) == []


def test_a_pause_may_be_longer_at_punctuation():
    assert found(*paused(1.7, 4)) == []
    assert found(*paused(1.7, 2)) == only("silence", 0.7, 2.5)
    assert found(*paused(3, 4)) == only("silence", MIDDLE_S - 0.1, MIDDLE_S + 3)


def test_a_written_pause_allows_silence_only_at_its_place():
    text = TEXT.replace(", ", ", [pause 3s] ")
    assert found(*paused(3, 4), text) == []
    assert found(*paused(3, 7), text) == only("silence", 2.7, 5.8)
    assert found(paused(3, 7)[0], None, text) == []


@pytest.mark.parametrize("direction", [None, "shouting", "whispering"])
def test_noise_after_the_words(direction):
    audio = np.concatenate([SPEECH, hiss(1, 0.04), np.zeros(2000)])
    causes = found(audio, heard(), direction=direction)
    assert [flaw for flaw in causes if flaw[0] == "noise"] == only("noise", END_S, END_S + 1)


def test_babble_that_is_heard_as_words():
    assert found(speak(12), heard(f"{TEXT} Eat hair night")) == only("noise", END_S, END_S + 1.1)


def test_a_word_that_was_not_heard_is_no_noise():
    assert found(SPEECH, heard()[:-2]) == []


def test_a_groan_is_noise_unless_it_is_asked_for_there():
    audio, words = np.concatenate([speak(3), SPEECH]), heard(delay_s=1.2)
    assert found(audio, words) == only("noise", 0, 1)
    assert found(audio, words, f"{TEXT} (groans)") == only("noise", 0, 1)
    assert found(audio, words, f"(groans) {TEXT}") == []
    assert found(audio, words, direction="groaning") == []


@pytest.mark.parametrize("at_s", np.random.default_rng(1).uniform(0, 3.5, 8).round(3))
def test_a_click_anywhere(at_s):
    audio = SPEECH.copy()
    audio[samples(at_s)] += 0.3
    assert found(audio, heard()) == only("click", at_s, at_s)


@pytest.mark.parametrize("rate", [8000, 16_000, 48_000])
def test_a_click_at_any_rate(rate):
    audio = speak(rate=rate)
    audio[samples(1.3, rate)] += 0.3
    assert found(audio, heard(), rate=rate) == only("click", 1.3, 1.3)


def test_a_consonant_is_as_sharp_as_a_click_but_lingers():
    audio = SPEECH.copy()
    audio[samples(1.55)] += 0.3
    assert found(audio, heard()) == only("click", 1.55, 1.55)
    audio[samples(1.55) :][: samples(0.04)] += hiss(0.04, 0.01)
    assert found(audio, heard()) == []


def test_an_offset_is_no_clipping():
    assert found(SPEECH - 0.3, heard()) == []


@pytest.mark.parametrize("audio", [20 * SPEECH, np.clip(SPEECH, -0.07, 0.07)])
def test_clipping_at_any_height(audio):
    assert found(audio, heard()) == only("clipping", 0, END_S - 0.15)


def test_clipping_in_one_part_of_a_long_recording():
    audio = np.concatenate([*[SPEECH] * 20, np.clip(5 * SPEECH, -0.3, 0.3)])
    ends_s = [end_s for cause, _, end_s in found(audio, None) if cause == "clipping"]
    assert ends_s == [pytest.approx(21 * END_S, abs=0.3)]


@pytest.mark.parametrize(
    "under", [hiss(END_S, 0.015), 0.01 * tones(END_S, 100, 200), 0.003 * tones(END_S, 440, 660)]
)
def test_sound_under_the_speech(under):
    assert found(SPEECH + under, heard()) == only("background", 0, END_S)


def test_hiss_under_a_whisper():
    audio = SPEECH + hiss(END_S, 0.013)
    assert found(audio, heard(), direction="whispering") == only("background", 0, END_S)


def test_hum_under_a_single_word():
    audio = speak(1) + 0.01 * tones(WORD_S, 100, 200)
    assert found(audio, heard("Go."), "Go.") == only("background", 0, WORD_S)


@pytest.mark.parametrize("seconds", [0.4, 0.7])
def test_a_closely_trimmed_word_that_never_dips_has_no_background(seconds):
    audio = 0.1 * tones(seconds, 200, 400, 600) * signal.windows.tukey(samples(seconds), 0.3)
    assert "background" not in [flaw[0] for flaw in found(audio, heard("No."), "No.")]


def test_a_change_of_voice_unless_a_cue_asks_for_one():
    audio = np.concatenate([speak(4), speak(5, hertz=220, formants=1.2)])
    assert found(audio, heard()) == only("voice", MIDDLE_S - 0.1, MIDDLE_S)
    assert found(audio, heard(), TEXT.replace(", ", ". [shouting] ")) == []


@pytest.mark.parametrize("count", [0, 1, 50, 400, RATE])
def test_next_to_no_audio(count):
    assert found(np.zeros(count), []) == only("silence", 0, count / RATE)
    for audio in (hiss(1, 0.1)[:count], np.ones(count)):
        assert all(0 <= start <= end <= count / RATE + 0.01 for _, start, end in found(audio, None))
