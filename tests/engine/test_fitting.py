"""Fitting a line to its cue, with a model that hums and a recogniser that minds the pace."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pytest

from takesmith.engine.audio import from_pcm
from takesmith.engine.audio.levels import voiced_seconds
from takesmith.engine.catalog import resolve
from takesmith.engine.keys import take_key
from takesmith.engine.line import Line
from takesmith.engine.models.protocol import Utterance, WholeTakeModel
from takesmith.engine.renderer import Renderer, Watch
from takesmith.engine.runtime import Runtime
from takesmith.engine.scoring.protocol import Word
from takesmith.engine.settings import Settings
from takesmith.engine.variants import MAX_TAKES
from tests.doubles import RATE, fake_renderer

HERTZ, SPEECH_S, SILENCE_S = 220, 2.0, 0.5


class Hum(WholeTakeModel):
    """It has no control of its pace."""

    sample_rate = RATE

    def say(self, order, draw):
        hum = 0.2 * np.sin(2 * np.pi * HERTZ * np.arange(SPEECH_S * RATE) / RATE)
        return Utterance(np.pad(hum, round(SILENCE_S * RATE)).astype(np.float32))


@dataclass
class Ear:
    shortest_s: float

    def transcribe(self, batch):
        is_clear = (voiced_seconds(each.audio, RATE) >= self.shortest_s for each in batch)
        return [[Word("Lighthouse" if clear else "cat", 0.7, 1.2)] for clear in is_clear]


def order(room_s, text="Lighthouse.", start_s=10, **settings):
    cue = {} if room_s is None else {"cue_start_s": start_s, "cue_end_s": start_s + room_s}
    return resolve(Line(id="a", text=text, **cue), Settings(**settings))


def hertz(take):
    return np.abs(np.fft.rfft(from_pcm(take.pcm))).argmax() / take.audio_s


@pytest.fixture
def render(tmp_path):
    def render(room_s, shortest_s=0, watch=None, **settings):
        renderer = fake_renderer(Runtime(tmp_path), Hum(), Ear(shortest_s))
        plain = {"model": "server", "options": {"model": "any"}, "voice": "any", "profile": "none"}
        return renderer.render(order(room_s, **plain | settings), watch)

    return render


def test_a_line_that_fits_once_trimmed_keeps_its_pace(render):
    natural, take = render(2.2, fit=False), render(2.2)
    assert natural.audio_s == SPEECH_S + 2 * SILENCE_S
    assert take.audio_s == pytest.approx(SPEECH_S, abs=0.08)
    assert take.pcm.tobytes() in natural.pcm.tobytes()
    assert take.scores.word_times[0][0] == pytest.approx(natural.scores.word_times[0][0] - 0.47)


def test_a_long_line_is_stretched_at_its_own_pitch_and_committed_once(render):
    commits = []
    take = render(1.7, watch=Watch(lambda pcm, rate: commits.append(pcm)))
    assert 1.65 < take.audio_s <= 1.7 and not take.flags
    assert hertz(take) == pytest.approx(HERTZ, abs=2)
    assert np.array_equal(*commits, take.pcm)
    assert sum(step.committed_samples for step in take.steps) == len(take.pcm)


@pytest.mark.parametrize(
    ("room_s", "shortest_s", "seconds"),
    [(1.5, 1.6, 1.65), (1.5, 1.99, 2.07), (0.5, 0, 1.38), (0, 0, 1.38)],
)
def test_speed_gives_way_to_the_words_and_has_a_limit(render, room_s, shortest_s, seconds):
    take = render(room_s, shortest_s)
    assert take.audio_s == pytest.approx(seconds, abs=0.03) and not take.flags


def test_a_server_that_always_answers_alike_still_gives_variants(render):
    plain, variant = render(None), render(None, variant=1)
    assert variant.audio_s == pytest.approx(plain.audio_s / 1.12, abs=0.01)
    assert 12 * np.log2(hertz(variant) / hertz(plain)) == pytest.approx(2, abs=0.1)
    assert render(None, shortest_s=1.99, variant=1).pcm_sha256 == plain.pcm_sha256


def test_variants_are_apart_in_pace_or_pitch():
    deliveries = [order(None, variant=variant).delivery for variant in range(MAX_TAKES)]
    for pair in combinations(deliveries, 2):
        slower, faster = sorted(delivery.pace for delivery in pair)
        assert faster >= 1.12 * slower or abs(pair[0].pitch_st - pair[1].pitch_st) >= 2


def test_only_the_room_of_a_fitted_line_is_in_its_key():
    assert take_key(order(2)) == take_key(order(2, start_s=33.3)) != take_key(order(3))
    unfitted = [order(None), order(None, fit=False), order(2, fit=False)]
    assert len(set(map(take_key, unfitted))) == 1
    assert take_key(order(2)) != take_key(order(None))


def test_piper_fits_a_line_that_is_a_fifth_too_long(prepared_runtime):
    renderer, text = Renderer(prepared_runtime), "Please close the window before the rain begins."
    room_s = renderer.render(order(60, text, method="repair")).audio_s / 1.2
    take = renderer.render(order(room_s, text, method="repair"))
    assert 0.9 * room_s < take.audio_s <= room_s and not take.flags
