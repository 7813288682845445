"""The judges on real speech."""

import io
from dataclasses import replace

import numpy as np
import pytest
import soundfile
import torch
from transformers import WhisperForConditionalGeneration, WhisperProcessor

from takesmith.bench.judges import load_judge
from takesmith.bench.judges.consensus import shared_errors
from takesmith.bench.judges.emotion import named_emotion
from takesmith.engine.audio import EMPTY, SCORING_RATE, from_pcm, resample
from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.renderer import Renderer
from takesmith.engine.scoring import speaker
from takesmith.engine.scoring.protocol import RecogniserInput
from takesmith.engine.scoring.recognisers import FILES, REPOS
from takesmith.engine.scoring.whisper import Whisper
from takesmith.engine.scoring.words import Target
from takesmith.engine.settings import Settings

TEXT = "Please close the window before the rain begins."


def order(text=TEXT, direction=None):
    line = Line(id="a", text=text, direction=direction)
    return resolve(line, Settings(method="single", recogniser="none"))


def scores(judge, order, audio):
    return judge.score(order, judge.listen(order, audio))


@pytest.fixture(scope="module")
def renderer(prepared_runtime):
    return Renderer(prepared_runtime)


@pytest.fixture(scope="module")
def speech(renderer):
    take = renderer.render(order())
    return resample(from_pcm(take.pcm), take.sample_rate)


def test_whisper_hears_what_the_stock_model_does(renderer, speech):
    folder = REPOS["whisper-tiny"].fetch(*FILES)
    model = WhisperForConditionalGeneration.from_pretrained(folder, dtype="float32")
    stock = Whisper(model, WhisperProcessor.from_pretrained(folder))
    judge = load_judge("whisper-tiny", renderer)
    heard = judge.listen(order(), speech)
    assert heard["heard"] == [
        word.text for word in stock.transcribe([RecogniserInput(speech, "en", False)])[0]
    ]
    assert judge.score(order(), heard)["whisper_tiny_wer"] == 0
    assert judge.score(order(TEXT.replace("rain", "storm")), heard)["whisper_tiny_wer"] == 1 / 8
    assert scores(judge, order(), EMPTY)["whisper_tiny_wer"] == 1


def test_wav2vec2_hears_english_of_any_length(renderer, speech):
    judge = load_judge("wav2vec2", renderer)
    repeats = round(22 * SCORING_RATE / len(speech))
    long = order(" ".join([TEXT] * repeats))
    assert scores(judge, long, np.tile(speech, repeats))["wav2vec2_wer"] == 0
    assert scores(judge, order(TEXT.replace("rain", "storm")), speech)["wav2vec2_wer"] == 1 / 8
    assert scores(judge, order(), EMPTY)["wav2vec2_wer"] == 1
    assert judge.objection(replace(order(), line=Line(id="a", text="Ja.", language="de")))


@pytest.mark.parametrize(
    ("first", "second", "errors"),
    [
        ("the bat sat on a mat", "the cat sat on a hat", 0),
        ("the bat sat on a mat", "the rat sat on a hat", 1),
        ("the bat sat on a mat", "the cat spat on a mat", 0),
        ("the sat on a mat", "the dog stood on a mat", 1),
        ("the cat sat on a mat you know", "the cat sat on a mat now", 1),
        ("well the cat sat on a mat", "the cat sat on a mat now", 0),
        ("", "the cat sat on a hat", 1),
        ("", "", 6),
    ],
)
def test_consensus_counts_only_what_both_judges_miss(first, second, errors):
    target = Target(order("The cat sat on a mat.").speech)
    checks = [target.check(heard.split(), final=True) for heard in (first, second)]
    assert shared_errors(*checks) == shared_errors(*checks[::-1]) == errors


@pytest.mark.parametrize(
    ("direction", "gain", "speed"),
    [("loud", 2, 1), ("quiet", 0.5, 1), ("fast", 1, 1.2), ("slow", 1, 0.8), ("high", 1, 1.2)],
)
def test_delivery_rises_when_a_take_moves_as_directed(renderer, speech, direction, gain, speed):
    judge, directed = load_judge("delivery", renderer), order(direction=direction)
    moved = gain * resample(speech, round(SCORING_RATE * speed))
    before, after = (scores(judge, directed, audio)["delivery"] for audio in (speech, moved))
    assert after > before + 0.5


def test_delivery_needs_a_direction_and_speech(renderer, speech):
    judge = load_judge("delivery", renderer)
    assert scores(judge, order(), speech)["delivery"] is None
    assert scores(judge, order(direction="loud"), 0 * speech)["delivery"] is None


def test_naturalness_falls_with_noise(renderer, speech):
    judge = load_judge("naturalness", renderer)
    noise = np.random.default_rng(0).normal(0, 0.05, len(speech)).astype(np.float32)
    clean, noisy = (scores(judge, order(), a)["naturalness"] for a in (speech, speech + noise))
    assert clean > noisy + 0.5


def test_speaker_similarity_is_to_the_orders_clip(renderer, speech, monkeypatch):
    pytest.importorskip("speechbrain")
    from speechbrain.lobes.models.ECAPA_TDNN import ECAPA_TDNN

    torch.manual_seed(0)
    weights = ECAPA_TDNN(80, channels=[16, 16, 16, 16, 48]).state_dict()
    monkeypatch.setattr(speaker, "load", lambda _: speaker.SpeakerEncoder(weights, "cpu"))
    judge, clip = load_judge("speaker", renderer), io.BytesIO()
    soundfile.write(clip, speech, SCORING_RATE, format="WAV")
    cloned = replace(order(), clip=clip.getvalue())
    own, other = (scores(judge, cloned, a) for a in (speech, resample(speech, 24_000)))
    assert own["speaker_similarity"] > other["speaker_similarity"]
    assert list(scores(judge, order(), speech)) == ["speaker_steadiness"]


@pytest.mark.parametrize(
    ("direction", "emotion"),
    [("Furious!", "Anger"), ("not angry, just sad", "Sadness"), ("fast", "")],
)
def test_the_emotion_that_a_direction_names(direction, emotion):
    assert named_emotion(order(direction=direction)) == emotion
