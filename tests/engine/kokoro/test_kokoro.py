"""Kokoro with its real weights."""

import re
from dataclasses import replace

import numpy as np
import onnx
import pytest

from takesmith.engine.audio import SCORING_RATE, resample
from takesmith.engine.audio.levels import FRAME_S, SILENCE_DB, levels
from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.models.kokoro.model import load_voice
from takesmith.engine.models.kokoro.network import TIMBRE, Network
from takesmith.engine.models.kokoro.spec import GRAPH
from takesmith.engine.models.kokoro.spectra import SAMPLE_RATE, source_spectrum
from takesmith.engine.models.kokoro.stages import GENERATOR_NODES
from takesmith.engine.models.kokoro.utterances import Symbols
from takesmith.engine.renderer import Renderer
from takesmith.engine.runtime.cutting import Graph
from takesmith.engine.runtime.sessions import open_session
from takesmith.engine.scoring.delivery.pitch import semitones
from takesmith.engine.scoring.delivery.scorer import measure
from takesmith.engine.settings import Settings
from takesmith.testing.contract import AdapterContract

TEXT = "The ferry slid away."


@pytest.fixture(scope="module")
def renderer(prepared_runtime):
    return Renderer(prepared_runtime)


@pytest.fixture
def make_order(model_dir):
    def make(text=TEXT, direction=None, **settings):
        usual = {"model": "kokoro", "model_dir": str(model_dir), "recogniser": "none", "n": 4}
        line = Line(id="a", text=text, direction=direction)
        return resolve(line, Settings(**usual | {"method": "single"} | settings))

    return make


@pytest.fixture
def order(make_order):
    return make_order()


@pytest.fixture
def model(renderer, order):
    return renderer.models.speech(order.settings)


class TestContract(AdapterContract):
    pass


def signal_to_noise_db(audio, reference):
    return 10 * np.log10(np.square(reference).sum() / np.square(audio - reference).sum())


def test_it_computes_what_the_publishers_graph_does(model_dir, prepared_runtime, order):
    network, voice = (
        Network(model_dir, replace(prepared_runtime, threads=3)),
        load_voice(order.settings),
    )
    encoding = network.encode(voice, Symbols("ðə fˈɛɹi slˈɪd.", 0))
    plan = network.plan(encoding, encoding.durations)
    outputs = ["waveform", f"{GENERATOR_NODES}Concat_3_output_0"]
    graph = Graph(onnx.load(model_dir / GRAPH)).extract({}, outputs).SerializeToString()
    ids = [[network.vocabulary[symbol] for symbol in encoding.symbols]]
    inputs = {"input_ids": ids, "style": encoding.style, "speed": [1]}
    (expected,), (source,) = open_session(graph, prepared_runtime).run(None, inputs)

    # The publisher's source has no noise, so its quiet bins have no phase to compare.
    own_source = source_spectrum(network.weights, plan.pitch, np.random.default_rng(0))
    assert signal_to_noise_db(own_source[:, :4], source.T[:, :4]) > 10
    features, style = network.acoustics(plan), encoding.style[0, TIMBRE]
    for int8, least_db in [(False, 60), (True, 24)]:
        audio = network.generator(voice, int8)(network.pool, lambda: features, source.T, style)
        assert signal_to_noise_db(1.5 * audio, expected) > least_db


def test_the_number_of_threads_changes_no_sample(prepared_runtime, model, order):
    other = Renderer(replace(prepared_runtime, threads=2)).models.speech(order.settings)
    assert np.array_equal(other.say(order, 1).audio, model.say(order, 1).audio)


def test_a_retake_has_another_rhythm_and_melody(model, make_order):
    def rhythm_and_melody(seed):
        (plan,) = model.plans(make_order(seed=seed), 0)
        words = np.cumsum([symbol == " " for symbol in plan.encoding.symbols])
        of_step = np.repeat(words, 2 * plan.durations)
        melody = [np.nanmedian(plan.semitones[of_step == word]) for word in range(words[-1] + 1)]
        return np.bincount(words, plan.durations), np.array(melody)

    own_rhythm, own_melody = rhythm_and_melody(0)
    for seed in range(1, 6):
        rhythm, melody = rhythm_and_melody(seed)
        assert 3 <= np.abs(rhythm - own_rhythm).sum() < 0.25 * own_rhythm.sum()
        assert 0.5 < np.sqrt(np.mean((melody - own_melody) ** 2)) < 3


def pitch(audio):
    scored = resample(audio, SAMPLE_RATE)
    return measure(levels(scored, SCORING_RATE), semitones(scored), None)["pitch"]


def test_plans_are_ranked_by_the_direction_before_any_is_decoded(model, make_order):
    order = make_order(direction="high", method="best-of-n", n=8)
    first, last = (np.nanmedian(model.plans(order, draw)[0].semitones) for draw in (0, 7))
    assert first > last + 0.7


def test_a_direction_is_applied_to_the_plan(model, make_order):
    (plain,) = model.plans(make_order(), 0)
    (slow,) = model.plans(make_order(direction="0.8x"), 0)
    (plan,) = model.plans(make_order(direction="+3st, range 0.5x"), 0)
    assert slow.durations.sum() == pytest.approx(plain.durations.sum() / 0.8, abs=1)
    (low, middle, high), (old_low, old_middle, old_high) = (
        np.nanpercentile(each.semitones, [20, 50, 80]) for each in (plan, plain)
    )
    assert middle - old_middle == pytest.approx(3, abs=0.7)
    assert (high - low) / (old_high - old_low) == pytest.approx(0.5, abs=0.15)


def test_a_shout_of_a_given_length_does_not_clip(model, make_order):
    plain = model.say(make_order("Run for the gate."), 0).audio
    loud = model.say(make_order("Run for the gate.", "+10dB, 1.7s"), 0).audio
    assert len(loud) / SAMPLE_RATE == pytest.approx(1.7, abs=0.15)
    assert np.abs(loud).max() < 0.8 and loud.std() > 2 * plain.std()


def test_a_stressed_word_is_longer_and_higher(model, make_order):
    def third_word(text):
        (plan,) = model.plans(make_order(text), 0)
        steps = np.repeat(plan.encoding.words, 2 * plan.durations) == 2
        return steps.sum(), np.nanmedian(plan.semitones[steps])

    plain, stressed = map(third_word, ["My old boat is gone.", "My old *boat* is gone."])
    assert stressed[0] > plain[0] and stressed[1] > plain[1] + 1.5


def test_an_edit_to_a_plan_is_heard(model, order):
    (plan,) = model.plans(order, 0)
    before, after = (
        model.decode([p], np.random.default_rng(0)).audio for p in (plan, plan.shifted(3))
    )
    assert pitch(after) - pitch(before) == pytest.approx(3, abs=0.5)


def test_the_word_i_is_not_swallowed(renderer, make_order):
    text = "I cannot help it, for I am doing what I believe to be right."
    assert renderer.render(make_order(text, recogniser=None)).scores.hypothesis == text


def test_pauses_are_heard(model, make_order):
    audio = model.say(make_order("Well... I saw him — or nearly. Run!"), 0).audio
    frames = "".join("_" if level < SILENCE_DB else "#" for level in levels(audio, SAMPLE_RATE))
    silences_s = [FRAME_S * len(run) for run in re.findall("_+", frames.strip("_"))]
    assert sum(0.2 <= seconds < 0.9 for seconds in silences_s) == 3


@pytest.mark.parametrize(
    ("voice", "text"),
    [
        ("bf_emma+am_michael(0.3)", "After dark, the bath water cost $12."),
        ("ff_siwis", "Les enfants jouent dans le grand jardin."),
    ],
)
def test_the_words_are_right(renderer, make_order, voice, text):
    take = renderer.render(make_order(text, voice=voice, method=None, recogniser=None))
    assert take.scores.wer == 0
