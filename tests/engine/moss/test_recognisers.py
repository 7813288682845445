"""The recognisers that a GPU worker uses, with random weights."""

import numpy as np
import pytest
import torch
from tokenizers import pre_tokenizers
from transformers import (
    WhisperConfig,
    WhisperFeatureExtractor,
    WhisperForConditionalGeneration,
    WhisperProcessor,
    WhisperTokenizer,
)

from takesmith.engine.scoring.parakeet.cuda import CudaParakeet
from takesmith.engine.scoring.parakeet.stock import StockParakeet
from takesmith.engine.scoring.protocol import RecogniserInput
from takesmith.engine.scoring.recognisers import REPOS
from takesmith.engine.scoring.whisper import Whisper


def noises(device, *seconds):
    clips = [np.random.default_rng(0).normal(0, 0.1, round(s * 16_000)) for s in seconds]
    return [RecogniserInput(torch.tensor(clip, device=device).float(), "en") for clip in clips]


def timed(transcripts):
    return [[(word.text, word.start_s, word.end_s) for word in words] for words in transcripts]


@pytest.fixture(scope="module")
def parakeet_dir(published):
    return published / REPOS["parakeet"].name


@pytest.mark.parametrize("seconds", [(0.8, 3.6, 0, 0.03, 2.13), (0.8, 5.01), (0.5,) * 16 + (3,)])
def test_the_graphed_parakeet_hears_what_transformers_hears(parakeet_dir, runtime, seconds):
    stock, batch = (
        StockParakeet.load(parakeet_dir, runtime.device),
        noises(runtime.device, *seconds),
    )
    ours = CudaParakeet(stock._model, stock._extractor, stock._pieces)
    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        wanted = timed(stock.transcribe(batch))
    assert timed(ours.transcribe(batch)) == wanted
    assert len({word for words in wanted for word, _, _ in words}) > 1


def test_silence_has_no_words(parakeet_dir, runtime):
    silences = [RecogniserInput(np.zeros(samples, np.float32), "en") for samples in (0, 5120)]
    for kind in (StockParakeet, CudaParakeet):
        assert kind.load(parakeet_dir, runtime.device).transcribe(silences) == [[], []]


def test_in_bf16_a_window_is_heard_alike_whatever_shares_its_batch(parakeet_dir, runtime):
    parakeet, batch = CudaParakeet.load(parakeet_dir, runtime.device), noises("cpu", 2.4, 3.2, 1)
    (alone,) = parakeet.transcribe(batch[:1])
    assert len(alone) > 1
    assert parakeet.transcribe(batch)[0] == alone


def test_whisper_takes_audio_that_is_on_its_device(runtime, tmp_path):
    torch.manual_seed(0)
    names = ("endoftext", "startoftranscript", "en", "transcribe", "notimestamps")
    tokens = [*sorted(pre_tokenizers.ByteLevel.alphabet())[:90], *(f"<|{n}|>" for n in names)]
    tokenizer = WhisperTokenizer({token: index for index, token in enumerate(tokens)}, [])
    parts = ("layers", "attention_heads", "ffn_dim")
    sizes = {f"{half}_{part}": 2 for half in ("encoder", "decoder") for part in parts}
    ends = {f"{name}_token_id": 90 for name in ("bos", "eos", "pad")}
    config = WhisperConfig(vocab_size=95, d_model=16, decoder_start_token_id=91, **sizes, **ends)
    model = WhisperForConditionalGeneration(config)
    model.generation_config.update(
        allow_custom_entries=True,
        _from_model_config=False,
        lang_to_id={"<|en|>": 92},
        task_to_id={"transcribe": 93},
        no_timestamps_token_id=94,
        alignment_heads=[[1, 0]],
        suppress_tokens=list(range(90, 95)),
        begin_suppress_tokens=[],
    )
    model.save_pretrained(tmp_path)
    WhisperProcessor(WhisperFeatureExtractor(), tokenizer).save_pretrained(tmp_path)

    (words,) = Whisper.load(tmp_path, runtime.device).transcribe(noises(runtime.device, 1))
    assert len("".join(word.text for word in words)) == 24  # it never ends, so it is cut short
    assert all(0 <= word.start_s <= word.end_s <= 1 for word in words)
