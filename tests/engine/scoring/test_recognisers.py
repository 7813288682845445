"""The real recognisers on real speech, and the int8 graphs against transformers."""

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer, models
from transformers import ParakeetFeatureExtractor, ParakeetForTDT, ParakeetTDTConfig
from transformers.audio_utils import mel_filter_bank

from takesmith.engine.audio import from_pcm, resample
from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.renderer import Renderer
from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.builder import Builder
from takesmith.engine.scoring.doubt import weigh
from takesmith.engine.scoring.parakeet.fast import FastParakeet
from takesmith.engine.scoring.parakeet.features import mel_filters
from takesmith.engine.scoring.parakeet.graphs import prepare
from takesmith.engine.scoring.parakeet.tokens import to_tokens
from takesmith.engine.scoring.protocol import RecogniserInput
from takesmith.engine.scoring.recognisers import FILES, REPOS
from takesmith.engine.scoring.words import Target
from takesmith.engine.settings import Settings
from takesmith.engine.text import read

TEXT = "Please close the window before the rain begins."


@pytest.fixture(scope="module")
def renderer(prepared_runtime):
    return Renderer(prepared_runtime)


@pytest.fixture(scope="module")
def speech(renderer):
    order = resolve(Line(id="a", text=TEXT), Settings(method="single", recogniser="none"))
    take = renderer.render(order)
    return resample(from_pcm(take.pcm), take.sample_rate)


@pytest.mark.parametrize(
    ("name", "stock"), [("parakeet", False), ("parakeet", True), ("whisper-tiny", False)]
)
def test_words_and_their_times(renderer, speech, name, stock):
    late = np.concatenate([np.zeros(16_000, np.float32), speech])
    heard = renderer.models.recogniser(name, stock).transcribe(
        [RecogniserInput(a, "en") for a in (speech, late)]
    )
    for words in heard:
        assert Target(read(TEXT)).check([word.text for word in words], final=True).errors == 0
        assert [word.start_s for word in words] == sorted(word.start_s for word in words)
    assert heard[1][3].start_s - heard[0][3].start_s == pytest.approx(1, abs=0.25)


def test_what_parakeet_hears_does_not_depend_on_its_batch(renderer, speech):
    parakeet, clip = renderer.models.recogniser("parakeet"), speech[:25_600]
    batch = [8 * speech[6_400:32_000], clip, speech[:9_000]]
    assert np.array_equal(parakeet.encode(batch)[1], parakeet.encode([clip])[0])


def test_parakeet_takes_a_clip_with_nothing_in_it(renderer):
    clips = [RecogniserInput(np.zeros(size, np.float32), "en") for size in (0, 100)]
    assert renderer.models.recogniser("parakeet").transcribe(clips) == [[], []]


def test_the_margin_favours_what_was_said(renderer, speech):
    (words,) = renderer.models.recogniser("parakeet").transcribe([RecogniserInput(speech, "en")])
    hearing, at = words[3].origin
    assert hearing.margin(range(at, at + 1), "window") == pytest.approx(0)
    for place, text in [(range(at, at + 1), "door"), (range(at, at + 1), ""), (range(at), "Shut")]:
        assert hearing.margin(place, text) > 5
    for gap in (0, at, len(words)):
        assert hearing.margin(range(gap, gap), "now") > 2
    assert weigh(Target(read(TEXT)), words) == []


def test_text_becomes_the_tokens_that_the_tokenizer_gives(renderer):
    text = f"{TEXT} Queequeg's harpoon cost $12000 Übermäßig schön, Привет мир"
    theirs = Tokenizer.from_file(str(REPOS["parakeet"].fetch(*FILES) / "tokenizer.json"))
    tokens = renderer.models.recogniser("parakeet").decoder.tokens
    assert to_tokens(text, tokens) == theirs.encode(text).ids


@pytest.mark.parametrize("bands", [80, 128])
def test_the_mel_filters_are_those_of_transformers(bands):
    theirs = mel_filter_bank(257, bands, 0, 8000, 16_000, norm="slaney", mel_scale="slaney")
    assert np.array_equal(mel_filters(bands), theirs.astype(np.float32))


def float_linear(self, x, weight, bias=None):
    product = self.op("MatMul", x, weight.T)
    return product if bias is None else self.op("Add", product, bias)


@pytest.mark.parametrize(("linear", "tolerance"), [(float_linear, 0.001), (Builder.linear, 0.15)])
def test_the_encoder_computes_what_transformers_does(
    tmp_path, monkeypatch, speech, linear, tolerance
):
    monkeypatch.setattr(Builder, "linear", linear)
    torch.manual_seed(0)
    sizes = {
        "hidden_size": 64,
        "intermediate_size": 96,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
    }
    fixed = {"attention_bias": False, "convolution_bias": False, "scale_input": False}
    encoder = (
        sizes
        | fixed
        | {"num_mel_bins": 128, "subsampling_conv_channels": 8, "initializer_range": 0.15}
    )
    config = ParakeetTDTConfig(
        encoder_config=encoder, vocab_size=9, blank_token_id=8, decoder_hidden_size=16
    )
    model = ParakeetForTDT(config).eval()
    model.save_pretrained(source := tmp_path / "source")
    Tokenizer(models.BPE()).save(str(source / "tokenizer.json"))
    prepare(source, tmp_path)

    clip = speech[:25_600]
    inputs = ParakeetFeatureExtractor(feature_size=128)(
        clip, sampling_rate=16_000, return_tensors="pt"
    )
    expected = model.get_audio_features(**inputs).pooler_output[0, :20].detach().numpy()
    (encoded,) = FastParakeet(tmp_path, Runtime(tmp_path)).encode([clip])
    error = np.linalg.norm(encoded - expected) / np.linalg.norm(expected - expected.mean(0))
    assert error < tolerance
