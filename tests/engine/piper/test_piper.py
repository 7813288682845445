"""The real default voice."""

import json
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from piper_tts import PiperVoice

from takesmith.engine.audio import from_pcm
from takesmith.engine.catalog import require_installed, resolve
from takesmith.engine.keys import take_key
from takesmith.engine.line import Line
from takesmith.engine.models.piper.reading import Draws, PiperReading, speaker_of
from takesmith.engine.models.piper.spec import fetch_voice
from takesmith.engine.models.piper.stages import prepare
from takesmith.engine.renderer import Renderer, Watch
from takesmith.engine.runtime import Runtime
from takesmith.engine.settings import Settings
from takesmith.engine.text import read
from takesmith.errors import InputError, ModelUnavailableError
from takesmith.testing.contract import AdapterContract
from takesmith.testing.invariants import alike
from tests.doubles import tone_listening_renderer
from tests.engine.search.scripted import refereed

TEXT = "The *old* ferry creaked, and then it slid across the dark water."


def make_order(text=TEXT, direction="high, lively, very loud", **settings):
    settings = Settings(**{"method": "winner", "n": 3, "recogniser": "none"} | settings)
    return resolve(Line(id="a", text=text, direction=direction), settings)


@pytest.fixture(scope="module")
def renderer(prepared_runtime):
    return Renderer(prepared_runtime)


@pytest.fixture
def order():
    return make_order()


@pytest.fixture
def model(renderer, order):
    return renderer.models.speech(order.settings)


class TestContract(AdapterContract):
    pass


def whole(reading):
    samples = reading.draws.vocode(reading.draws.flow(reading.latents(0, reading.frames)))
    return reading.levelled(samples, 0)


def test_the_stages_compute_what_the_uncut_voice_does(model, order):
    voice = model.voice
    (symbols,) = (piper := PiperVoice(None, voice.config)).phonemize("A test.")
    ids = np.array(piper.phonemes_to_ids(symbols))
    inputs = {"input": ids[None], "input_lengths": [len(ids)], "scales": [0.0, 1.0, 0.0]}
    (expected,) = onnxruntime.InferenceSession(fetch_voice(order.settings)).run(None, inputs)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Draws, "_normal", lambda self, shape, *_: np.zeros(shape, np.float32))
        assert alike(model.perform(make_order("A test.", None)).audio, expected.ravel())


def test_a_searched_take_is_one_whole_decode_of_the_chosen_latents(renderer, model, order):
    take = renderer.render(order)
    path = [step.kept[0] for step in take.steps]
    assert len(set(path)) > 1
    reading = PiperReading.of(model.draws(order, 3), 0)
    for index, row in enumerate(path):
        reading = reading.redrawn(row, index * 800 * 22050 // 256_000)
    assert alike(from_pcm(take.pcm), whole(reading))


@pytest.mark.parametrize(("method", "seen"), [("repair", "goal words"), ("top2", "reward")])
def test_its_stored_reasons_follow_the_rules(renderer, method, seen):
    order = make_order("The sixth sheikh is sick.", "2x", method=method, recogniser="parakeet")
    assert seen in refereed(renderer, order)


def test_a_redrawn_stretch_has_no_seam_and_leaves_the_rest(model, order):
    before = model.perform(order)
    after = before.redraw(1.6, 1.9, draw=1)
    assert alike(after.audio, whole(after.reading))
    assert np.array_equal(after.audio[:15_000], before.audio[:15_000])
    assert np.array_equal(after.audio[-15_000:], before.audio[-15_000:])
    assert not alike(after.audio[36_000:40_000], before.audio[36_000:40_000])


def test_single_is_row_zero_decoded_in_blocks(renderer, model):
    order = make_order(", ".join([TEXT[:-1]] * 3), method="single")
    take = renderer.render(order)
    assert take.audio_s > 8 and len(take.steps) > 10
    assert alike(from_pcm(take.pcm), whole(PiperReading.of(model.draws(order, 8), 0)))


def test_the_number_of_threads_does_not_change_a_take(prepared_runtime, order):
    one, *others = (
        Renderer(Runtime(prepared_runtime.cache, threads=n)).render(order) for n in (1, 2, 3)
    )
    assert [take.pcm_sha256 for take in others] == [one.pcm_sha256] * 2


def test_a_decode_that_needs_other_decodes_waits_for_no_core(prepared_runtime, order):
    """The first directed block finds the voice's axes, while the other cores may wait for them."""
    voice = Renderer(replace(prepared_runtime, threads=2)).models.speech(order.settings).voice

    def outer():
        return {threading.get_ident(), *voice.each([threading.get_ident] * 2)}

    threads, _ = voice.each([outer, int])
    assert len(threads) == 1


def test_a_sentence_on_each_core_gives_the_takes_that_one_core_gives(prepared_runtime):
    texts = "The ferry creaked. Then it slid away.", "Go!"
    orders = [make_order(text, None, method="repair", recogniser="parakeet") for text in texts]
    renderers = (Renderer(Runtime(prepared_runtime.cache, threads=n)) for n in (1, 2))
    one, two = ({i: (t.pcm_sha256, t.scores) for i, t in r.render_many(orders)} for r in renderers)
    assert one == two


def test_double_brackets_are_text(model):
    assert model.voice.sentences(read("go [[home]]")) == model.voice.sentences(read("go home"))


def longest_silence_s(model, text):
    """Within the speech, by the samples alone."""
    loud = np.flatnonzero(np.abs(model.perform(make_order(text)).audio) > 0.01)
    return np.diff(loud).max() / model.sample_rate


@pytest.mark.parametrize("mark", ["... ", "…", "—", " -- ", " - ", ". ", "! ", "? "])
def test_ellipses_dashes_and_sentence_ends_are_heard_as_pauses(model, mark):
    assert longest_silence_s(model, f"We know all{mark}Mara will learn more.") >= 0.2


@pytest.mark.parametrize("name", ["Mr. Lane", "Gen. Lane", "J. R. Lane"])
def test_an_abbreviations_full_stop_is_no_pause(model, name):
    assert longest_silence_s(model, f"We know {name} well.") < 0.2


@pytest.mark.parametrize(
    ("config", "language"),
    [
        ({"espeak": {"voice": "cmn"}}, "zh"),
        ({"espeak": {"voice": "nb"}}, "no"),
        ({"espeak": {"voice": "en"}, "language": {"code": "en_US"}}, "en"),
        ({"espeak": {"voice": "en"}, "language": {"code": "en_GB"}}, "en-GB"),
    ],
)
def test_a_voice_of_ones_own_has_its_languages_usual_code(tmp_path, config, language):
    (tmp_path / "v.onnx.json").write_text(json.dumps(config))
    order = resolve(Line(id="a", text="1"), Settings(voice=str(tmp_path / "v.onnx")))
    assert order.line.language == language


def test_a_voice_that_needs_another_phonemiser_names_it(tmp_path):
    order = resolve(Line(id="a", text="山"), Settings(voice="ja_JP-hi_fi_captain-medium"))
    with pytest.raises(InputError, match=r"piper-tts\[ja\]"):
        require_installed(order.settings, Runtime(tmp_path))


def test_a_graph_that_is_not_a_voice_is_refused(tmp_path):
    onnx.save(
        onnx.helper.make_model(onnx.helper.make_graph([], "empty", [], [])), tmp_path / "v.onnx"
    )
    with pytest.raises(ModelUnavailableError, match="not laid out as a Piper voice"):
        prepare(tmp_path / "v.onnx", tmp_path)


def test_a_take_names_the_device_that_made_it(prepared_runtime):
    if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        pytest.skip("this onnxruntime has CUDA")
    renderer = Renderer(Runtime(prepared_runtime.cache, "cuda"))
    assert renderer.render(make_order("Hi.", method="single")).device == "cpu"


def test_overwriting_a_loaded_voice_gives_the_new_one_under_its_own_key(tmp_path):
    graph, config = tmp_path / "mine.onnx", tmp_path / "mine.onnx.json"
    original = fetch_voice(make_order().settings)
    graph.symlink_to(original)
    settings = json.loads(Path(f"{original}.json").read_bytes())
    config.write_text(json.dumps(settings))
    renderer, order = Renderer(Runtime(tmp_path)), make_order(voice=str(graph), method="single")

    def overwrite(*_):
        settings["inference"]["length_scale"] = 1.55
        config.write_text(json.dumps(settings))

    old_key = take_key(order)
    old, new = renderer.render(order, Watch(on_commit=overwrite)), renderer.render(order)
    assert new.audio_s > 1.2 * old.audio_s
    assert take_key(order, old.versions) == old_key != take_key(order)
    assert take_key(order, new.versions) == take_key(order)


def test_lines_that_are_repaired_side_by_side_do_not_affect_each_other(prepared_runtime):
    runtime = Runtime(prepared_runtime.cache, threads=2)
    renderer = tone_listening_renderer(runtime)
    repairing = {"method": "repair", "n": 2, "recogniser": "parakeet"}
    good = make_order("Go home.", **repairing)
    bad = make_order("Stay here.", None, options={"speaker": 9}, **repairing)
    found = dict(renderer.render_many([bad, good, make_order("Wait.", **repairing)]))
    assert "no speaker 9" in str(found[0])
    assert found[1].pcm_sha256 == renderer.render(good).pcm_sha256


def test_a_phonemisers_own_downloads_go_to_the_cache(model, prepared_runtime):
    assert model.voice._phonemiser.download_dir == prepared_runtime.cache


def test_a_named_speaker_reaches_the_voice_as_its_id(renderer, order, monkeypatch):
    voice = renderer.models.speech(order.settings).voice
    monkeypatch.setattr(voice.config, "num_speakers", 2)
    monkeypatch.setattr(voice.config, "speaker_id_map", {"jo": 0, "al": 1})
    settings = order.settings.model_copy(update={"options": {"speaker": "Al"}})
    assert speaker_of(voice, replace(order, settings=settings)) == 1
