"""Whisper through transformers: for languages that Parakeet lacks, and for judging."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path

import torch
from torch import Tensor
from transformers import AttentionInterface, WhisperForConditionalGeneration, WhisperProcessor

from takesmith.engine.audio import SCORING_RATE, to_numpy
from takesmith.engine.scoring.protocol import RecogniserInput, Word
from takesmith.engine.scoring.transcript import in_windows
from takesmith.errors import TakesmithError

WINDOW_S = 30
TOKENS_PER_S = 14  # more than anyone speaks; it cuts short a decoder that loops
UNSPACED = {"zh", "ja", "th", "lo", "my", "km"}


def _head_by_head(
    module: torch.nn.Module, query: Tensor, key: Tensor, value: Tensor, *_: object, **__: object
) -> tuple[Tensor, None]:
    """The encoder's attention, which has no mask and whose queries come scaled.

    One head's scores stay in the CPU's cache, which makes this twice as fast as torch's own.
    """
    heads = zip(query[0], key[0], value[0], strict=True)
    return torch.stack([(q @ k.T).softmax(-1) @ v for q, k, v in heads], dim=1)[None], None


AttentionInterface.register("head_by_head", _head_by_head)


def precision(device: str) -> str:
    """A processor without bfloat16 instructions would emulate them, many times slower."""
    return (
        "bfloat16"
        if device == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
        else "float32"
    )


class Whisper:
    def __init__(self, model: WhisperForConditionalGeneration, processor: WhisperProcessor) -> None:
        self._model, self._processor = model.eval(), processor

    @classmethod
    def load(cls, folder: Path, device: str) -> "Whisper":
        model = WhisperForConditionalGeneration.from_pretrained(
            folder, dtype=precision(device), attn_implementation="eager"
        )
        # The decoder keeps the plain attention, since word times are read from its weights.
        config = deepcopy(model.config)
        config._attn_implementation = "head_by_head"
        for layer in model.model.encoder.layers:
            layer.self_attn.config = config
        return cls(model.to(device), WhisperProcessor.from_pretrained(folder))

    def transcribe(self, batch: Sequence[RecogniserInput]) -> list[list[Word]]:
        # Every clip is padded to 30 s, which fills the cores as well as a batch would.
        return in_windows(lambda windows: [self._words(w) for w in windows], batch, WINDOW_S)

    @torch.inference_mode()
    def _words(self, speech: RecogniserInput) -> list[Word]:
        if f"<|{speech.language}|>" not in self._model.generation_config.lang_to_id:
            raise TakesmithError(f"Whisper does not know {speech.language}; use --recogniser none")
        seconds = len(speech.audio) / SCORING_RATE
        inputs = self._processor(
            to_numpy(speech.audio),
            sampling_rate=SCORING_RATE,
            return_attention_mask=True,
            return_tensors="pt",
        )
        output = self._model.generate(
            **inputs.to(self._model.device, self._model.dtype),
            language=speech.language,
            task="transcribe",
            max_new_tokens=min(440, 10 + round(TOKENS_PER_S * seconds)),
            return_token_timestamps=speech.timed,
            return_dict_in_generate=True,
        )
        tokens = output["sequences"][0].tolist()
        ends = output["token_timestamps"][0].tolist() if speech.timed else [seconds] * len(tokens)
        return self._grouped(tokens, ends, speech.language in UNSPACED)

    def _grouped(self, tokens: list[int], ends: list[float], unspaced: bool) -> list[Word]:
        """A token may hold part of a character, so text is read only once it decodes whole."""
        tokenizer = self._processor.tokenizer
        words: list[Word] = []
        pending: list[int] = []
        start_s = 0.0
        for token, end_s in zip(tokens, ends, strict=True):
            if token >= tokenizer.eos_token_id:
                continue
            text = tokenizer.decode([*pending, token])
            if text.endswith("\ufffd"):
                pending.append(token)
                continue
            if text.startswith(" ") or unspaced or not words:
                words.append(Word(text.strip(), start_s, end_s))
            else:
                last = words[-1]
                spoken = any(char.isalnum() for char in text)
                words[-1] = Word(last.text + text, last.start_s, end_s if spoken else last.end_s)
            pending, start_s = [], end_s
        return [word for word in words if word.text]
