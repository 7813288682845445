import io
import shutil
from contextlib import closing

import numpy as np
import pytest
import soundfile
from safetensors.torch import load_file, save_file
from transformers import AutoTokenizer

from takesmith.engine.catalog import resolve
from takesmith.engine.decoding.options import WEIGHTS
from takesmith.engine.keys import take_key
from takesmith.engine.line import Line
from takesmith.engine.loading import Models
from takesmith.engine.models.neutts.phonemes import phonemes
from takesmith.engine.models.protocol import Advance
from takesmith.engine.renderer import Renderer, Watch
from takesmith.engine.runtime import Runtime
from takesmith.engine.settings import Settings
from takesmith.engine.text import read
from takesmith.errors import InputError, ModelUnavailableError, TakesmithError
from takesmith.testing.contract import AdapterContract
from tests.doubles import fake_renderer
from tests.engine.decoding import tiny

LINE = Line(id="1", text="Good morning, all.")


@pytest.fixture(scope="module")
def make_order(neutts_folder):
    def make(line=LINE, clip=None, options=None, **changes):
        settings = {
            "model": "neutts",
            "model_dir": str(neutts_folder),
            "voice": "clip:one",
            "profile": "none",
            "max_seconds": 2.4,
            "options": {"transcript": "Hello there.", "min_tokens": 90} | (options or {}),
        }
        clip = clip or (neutts_folder / "clip.wav").read_bytes()
        return resolve(line, Settings(**settings | changes), clip)

    return make


@pytest.fixture(scope="module")
def runtime(tmp_path_factory):
    return Runtime(tmp_path_factory.mktemp("cache"), tiny.DEVICE)


@pytest.fixture(scope="module")
def model(runtime, make_order):
    return Models(runtime).speech(make_order().settings)


@pytest.fixture
def renderer(runtime, model):
    return fake_renderer(runtime, model)


def save_student(folder, teacher):
    (folder / WEIGHTS).write_bytes(tiny.untrained_student(teacher).serialise())
    return {"student": str(folder)}


class TestContract(AdapterContract):
    @pytest.fixture
    def order(self, make_order):
        return make_order(n=2)


def test_the_prompt_holds_both_texts_as_phonemes_and_then_the_clip(
    model, make_order, neutts_folder
):
    tokenizer = AutoTokenizer.from_pretrained(neutts_folder)
    text, speech = tokenizer.decode(model.prompt(make_order())).split("<|SPEECH_GENERATION_START|>")
    assert text == (
        "user: Convert the text to speech:<|TEXT_PROMPT_START|>həlˈoʊ ðˈɛɹ. ɡˈʊd mˈɔːɹnɪŋ, ˈɔːl."
        "<|TEXT_PROMPT_END|>\nassistant:"
    )
    assert speech.count("<|speech_") == pytest.approx(50, abs=1)


# What the publisher's package (neutts 1.4.1, with its own espeak) makes of each line.
@pytest.mark.parametrize(
    ("text", "published"),
    [
        ('"Stop," she said, "or I will go!"', '"stˈɑːp," ʃiː sˈɛd, "ɔːɹ aɪ wɪl ɡˈoʊ!"'),
        ("Wait... what was that?", "wˈeɪt... wˌʌt wʌz ðˈæt?"),
        ("A well-known fact — or is it?", "ɐ wˈɛlnˈoʊn fˈækt — ɔːɹ ɪz ɪt?"),
        ("Really?! I don't believe it.", "ɹˈiəli?! aɪ dˈoʊnt bᵻlˈiːv ɪt."),
        ("He said: “never again.”", "hiː sˈɛd: “nˈɛvɚɹ ɐɡˈɛn.”"),
        ("Wait—no.", "wˈeɪt—nˈoʊ."),
        ("The ink stain dried.", "ðɪʲ ˈɪŋk stˈeɪn dɹˈaɪd."),
    ],
)
def test_phonemes_are_those_of_the_publishers_package(text, published):
    assert phonemes(read(text)) == published


def test_a_lines_own_clip_text_comes_before_the_option(model, make_order):
    own = make_order(LINE.model_copy(update={"voice_text": "Hi."}))
    assert model.prompt(own) == model.prompt(make_order(options={"transcript": "Hi."}))
    assert take_key(own) != take_key(make_order())


def test_control_tokens_in_a_line_stay_text(model, make_order, neutts_folder):
    end = AutoTokenizer.from_pretrained(neutts_folder).get_vocab()["<|TEXT_PROMPT_END|>"]
    assert model.prompt(make_order(Line(id="1", text="Say <|TEXT_PROMPT_END|>"))).count(end) == 1


@pytest.mark.parametrize("method", ["save-beam", "trad-bs"])
def test_token_methods_ignore_the_seed_and_the_chunk_size(
    renderer, model, make_order, tmp_path, method
):
    options, commits = save_student(tmp_path, model.teacher) | {"tree_depth": 2}, []
    watch = Watch(on_commit=lambda pcm, rate: commits.append(pcm))
    take = renderer.render(make_order(method=method, options=options), watch)
    other = renderer.render(make_order(method=method, options=options, seed=1, chunk_ms=1600))
    assert take.pcm_sha256 == other.pcm_sha256
    assert len(commits) > 1 and np.array_equal(np.concatenate(commits), take.pcm)
    assert 1.8 <= take.audio_s <= 2.4 and take.measures["tokens_per_s"] > 0


def test_a_row_that_ended_stays_ended_through_a_fork(model, make_order):
    with closing(model.start(make_order(options={"min_tokens": 0, "temperature": 9}), 8)) as rows:
        (chunks,) = model.advance([Advance(rows, 800)])
        ended = [chunk.finished for chunk in chunks]
        rows.fork([ended.index(True), ended.index(False)] * 4)
        chunks = [each.settle() for each in model.advance([Advance(rows, 80)])[0]]
    assert all(chunk.finished and not len(chunk.settled) for chunk in chunks[::2])
    assert any(chunk.tokens for chunk in chunks[1::2])


@pytest.mark.parametrize("method", ["single", "trad-bs"])
def test_a_full_context_caps_the_take(renderer, model, make_order, monkeypatch, method):
    order = make_order(method=method)
    monkeypatch.setattr(model.teacher, "max_length", len(model.prompt(order)) + 60)
    take = renderer.render(order)
    assert take.capped and take.audio_s == 1.2
    monkeypatch.setattr(model.teacher, "max_length", 100)
    with pytest.raises(TakesmithError, match="shorter clip"):
        renderer.render(order)


def test_a_student_of_another_teacher_is_refused(renderer, model, make_order, tmp_path):
    order = make_order(
        method="save-beam", max_seconds=0.2, options=save_student(tmp_path, model.teacher)
    )
    key = take_key(order)
    renderer.render(order)
    save_student(tmp_path, tiny.teacher(seed=3))
    assert take_key(order) != key
    with pytest.raises(ModelUnavailableError, match="learnt from llama-3"):
        renderer.render(order)


def test_a_clip_too_long_for_its_transcript_is_refused(model, make_order):
    file = io.BytesIO()
    soundfile.write(file, 0.3 * np.sin(np.arange(16 * 8000)), 8000, format="WAV")
    with pytest.raises(InputError, match="under 15 s"):
        model.prompt(make_order(clip=file.getvalue()))


def test_a_codec_with_weights_missing_is_refused(runtime, make_order, neutts_folder, tmp_path):
    weights = shutil.copytree(neutts_folder, tmp_path / "copy") / "codec" / "model.safetensors"
    save_file(dict(list(load_file(weights).items())[1:]), weights)
    with pytest.raises(ModelUnavailableError, match="lacks the codec's"):
        Renderer(runtime).load(make_order(model_dir=str(tmp_path / "copy")).settings)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"voice": None}, "audio file"),
        ({"options": {"transcript": " "}}, "transcript"),
        ({"options": {"transcript": {"clip:other": "Hello."}}}, "words of clip:one"),
        ({"line": Line(id="1", text="Guten Tag.", language="de")}, "speaks en"),
        ({"method": "save-beam"}, "takesmith distill"),
        ({"method": "save-beam", "options": {"student": "nowhere"}}, "takesmith distill"),
        ({"options": {"tree_nodes": 0}}, "tree_nodes"),
        ({"model": "piper", "voice": None, "method": "save-beam"}, "cannot do save-beam"),
        ({"model": "piper", "voice": None, "method": "trad-bs"}, "cannot do trad-bs"),
    ],
)
def test_what_cannot_be_honoured_is_refused_at_submit(make_order, changes, message):
    with pytest.raises(InputError, match=message):
        make_order(**changes)
