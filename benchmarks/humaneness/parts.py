"""Every model of the search at its true size, with random weights."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import soundfile
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast
from transformers.initialization import no_init_weights

from takesmith.engine.scoring.protocol import Recogniser, RecogniserInput, Word
from takesmith.engine.scoring.voiceclap.scorer import HEADS
from takesmith.engine.scoring.voiceclap.towers import Head, Towers
from tests.engine.moss.replica import clap, codec, hub, network, parakeet

NOT_BUILT = """\
Not built: the publishers' own code, for which plain modules of the same sizes stand in; the unused
score conditioner; the codec's quantiser, here a table; Qwen's tokeniser, here a token per word.
No row ever stops. The recogniser emits a random token every 160 ms; once it has, its words are
replaced with the line's, a tenth of them wrong."""
# Two words to a chunk, so that a window holds the same words wherever it starts.
REFRAIN, WORD_S = ("Tell", "me"), 0.4
TEXT = ", ".join([" ".join(REFRAIN)] * 8) + "."


@dataclass
class Parts:
    network: Any
    codec: Any
    tokenizer: Any
    parakeet: tuple[Any, Any, Tokenizer]  # the model, its feature extractor and its tokeniser
    towers: Towers
    heads: dict[str, Head]


class Prompted:
    """Does all of a recogniser's work, and then hears what a trained one would."""

    def __init__(self, recogniser: Recogniser) -> None:
        self._recogniser, self._rng = recogniser, np.random.default_rng(0)

    def transcribe(self, batch: Sequence[RecogniserInput]) -> list[list[Word]]:
        return [self._line(words[-1].end_s) for words in self._recogniser.transcribe(batch)]

    def _line(self, seconds: float) -> list[Word]:
        wrong = self._rng.random(round(seconds / WORD_S)) < 0.1
        return [
            Word("truth" if slip else REFRAIN[index % 2], index * WORD_S, (index + 0.6) * WORD_S)
            for index, slip in enumerate(wrong)
        ]


def build(device: str, tiny: bool) -> Parts:
    torch.manual_seed(0)
    dtype = torch.float32 if device == "cpu" else torch.bfloat16
    with torch.device(device):
        with no_init_weights():
            speech = network.Network(network.NetworkConfig(network.TINY if tiny else network.SMALL))
            decoder = codec.Codec(codec.CodecConfig(codec.TINY if tiny else codec.FULL))
        decoder.randomise().set_compute_dtype("fp32" if device == "cpu" else "bf16")
        ears = clap.Clap(clap.ClapConfig(clap.TINY if tiny else clap.FULL)).eval()
        recogniser, extractor, pieces = parakeet.build(parakeet.TINY if tiny else parakeet.FULL)
    # Never a blank, and two frames a token: about the pace of speech.
    recogniser.joint.head.bias[-6], recogniser.joint.head.bias[-3] = -100, 100
    width = ears.config.sizes["width"]
    return Parts(
        speech.randomise(stop_logit=-100).to(dtype),
        decoder,
        _word_tokenizer(),
        (recogniser.to(dtype), extractor, pieces),
        Towers(ears, hub.tokenizer(), half_precision=device != "cpu"),
        {
            name: Head(clap.head_checkpoint(width, top), top, device)
            for name, (_, _, top) in HEADS.items()
        },
    )


def reference_clip() -> bytes:
    """As long as the study's."""
    file, noise = io.BytesIO(), np.random.default_rng(0).normal(0, 0.1, round(2.88 * 48_000))
    soundfile.write(file, noise, 48_000, format="WAV")
    return file.getvalue()


def _word_tokenizer() -> Any:
    words = Tokenizer(models.WordLevel({"?": 0, "-": 1, ":": 2}, unk_token="?"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    return PreTrainedTokenizerFast(tokenizer_object=words)
