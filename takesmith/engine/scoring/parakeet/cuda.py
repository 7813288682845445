"""Parakeet in bf16 with CUDA graphs: the recogniser on a GPU. The audio stays on the device."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoFeatureExtractor, ParakeetForTDT

from takesmith.engine.audio import SCORING_RATE
from takesmith.engine.runtime.graphs import Function, graphed, inference
from takesmith.engine.scoring.parakeet.features import FFT, HOP, MOST_FRAMES, PREEMPHASIS
from takesmith.engine.scoring.parakeet.tokens import (
    FRAME_S,
    Emission,
    Pieces,
    read_pieces,
    to_words,
)
from takesmith.engine.scoring.protocol import RecogniserInput, Word
from takesmith.engine.scoring.transcript import in_windows

# The one shape that has graphs. It holds any step of a search: a long chunk and its context.
ROWS, SAMPLES = 16, round(3.6 * SCORING_RATE)
SHORTEST = SCORING_RATE // 10
STEPS = 8  # of the decoder, between two looks at whether every row has ended


class CudaParakeet:
    @inference()
    def __init__(self, model: Any, extractor: Any, pieces: Pieces) -> None:
        self._model, self._config, self._pieces = model.eval(), model.config, pieces
        self._filters = extractor.mel_filters.to(model.device)
        self._window = torch.hann_window(extractor.win_length, periodic=False, device=model.device)
        self._durations = torch.tensor(self._config.durations, device=model.device)
        silence = self._features([self._window.new_zeros(SAMPLES)] * ROWS, SAMPLES)
        encode = graphed(self._encode, *silence)
        encoded, frames = encode(*silence)
        self._graphs = encode, graphed(self._steps, encoded, frames, *self._start(ROWS))

    @classmethod
    def load(cls, folder: Path, device: str) -> "CudaParakeet":
        model = ParakeetForTDT.from_pretrained(folder, dtype=torch.bfloat16).to(device)
        return cls(model, AutoFeatureExtractor.from_pretrained(folder), read_pieces(folder))

    def transcribe(self, batch: Sequence[RecogniserInput]) -> list[list[Word]]:
        return in_windows(self._transcribe, batch, MOST_FRAMES * FRAME_S)

    @inference()
    def _transcribe(self, batch: Sequence[RecogniserInput]) -> list[list[Word]]:
        clips = [torch.as_tensor(speech.audio, device=self._model.device) for speech in batch]
        longest = max(SHORTEST, *map(len, clips))
        if len(clips) <= ROWS and longest <= SAMPLES:
            spare = [clips[0][:0]] * (ROWS - len(clips))
            rows = self._decode(self._features(clips + spare, SAMPLES), *self._graphs)
        else:
            rows = self._decode(self._features(clips, longest), self._encode, self._steps)
        # Silence has no variance, so its normalised features are only rounding error, magnified.
        sounding = torch.stack([clip.any() for clip in clips]).tolist()
        return [
            to_words(self._emissions(row), self._pieces) if has_sound else []
            for row, has_sound in zip(rows, sounding, strict=False)
        ]

    def _features(self, clips: list[Tensor], samples: int) -> tuple[Tensor, Tensor]:
        """Log-mel frames, each clip normalised over its own, and which of them are no padding."""
        audio = pad_sequence(clips, batch_first=True)
        audio = pad(audio, (0, samples - audio.shape[1]))
        lengths = torch.tensor([[max(SHORTEST, len(clip))] for clip in clips], device=audio.device)
        audio = audio - PREEMPHASIS * pad(audio, (1, -1))
        audio *= torch.arange(samples, device=audio.device) < lengths
        spectrum = torch.stft(
            audio,
            FFT,
            HOP,
            len(self._window),
            self._window,
            pad_mode="constant",
            return_complex=True,
        )
        mel = (self._filters @ spectrum.abs().square() + 2**-24).log().mT
        mask = torch.arange(mel.shape[1], device=mel.device) < lengths // HOP
        own, count = mask[..., None], lengths[..., None] // HOP
        centred = (mel - (mel * own).sum(1, keepdim=True) / count) * own
        deviation = (centred.square().sum(1, keepdim=True) / (count - 1)).sqrt()
        return (centred / (deviation + 1e-5)).to(self._model.dtype), mask

    def _encode(self, features: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        encoded = self._model.get_audio_features(features, mask)
        return encoded.pooler_output, encoded.attention_mask.sum(1)

    def _decode(
        self, features: tuple[Tensor, Tensor], encode: Function, steps: Function
    ) -> list[list[list[float]]]:
        """For each row and step: its token, frame, duration and probability."""
        encoded, frames = encode(*features)
        state, made = self._start(len(encoded)), []
        for _ in range(0, self._config.max_symbols_per_step * encoded.shape[1], STEPS):
            emitted, *state = steps(encoded, frames, *state)
            made.append(emitted)
            if (state[0] >= frames).all():
                break
        return torch.cat(made, 1).tolist()

    def _start(self, rows: int) -> list[Tensor]:
        """Each row's frame, its last token, and the predictor's memory from before that token."""
        config, frame = self._config, self._durations.new_zeros(rows)
        shape = config.num_decoder_layers, 2, rows, config.decoder_hidden_size
        memory = frame.new_zeros(shape, dtype=self._model.dtype)
        return [frame, frame + config.blank_token_id, memory]

    def _steps(
        self, encoded: Tensor, frames: Tensor, frame: Tensor, last: Tensor, memory: Tensor
    ) -> tuple[Tensor, ...]:
        """Greedy decoding with no branch in it. A row that has ended emits blanks."""
        blank, size, emitted = self._config.blank_token_id, self._config.vocab_size, []
        for _ in range(STEPS):
            predicted, later = self._predict(last, memory)
            heard = encoded.take_along_dim(frame.minimum(frames - 1)[:, None, None], 1)[:, 0]
            logits = self._model.joint(predicted, heard).float()
            probability, token = logits[:, :size].softmax(1).max(1)
            token = token.where(frame < frames, blank)
            duration, silent = self._durations[logits[:, size:].argmax(1)], token == blank
            emitted.append(torch.stack([token, frame, duration, probability], 1))
            last, memory = last.where(silent, token), memory.where(silent[:, None], later)
            frame = frame + duration.maximum(silent)
        return torch.stack(emitted, 1), frame, last, memory

    def _predict(self, token: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        decoder, later = self._model.decoder, []
        x = decoder.embedding(token)
        for weights, before in zip(decoder.lstm.all_weights, memory, strict=True):
            x, cell = torch.lstm_cell(x, before.unbind(), *weights)
            later += [x, cell]
        return decoder.decoder_projector(x), torch.stack(later).view_as(memory)

    def _emissions(self, steps: list[list[float]]) -> list[Emission]:
        return [
            Emission(int(token), int(frame), int(duration), probability)
            for token, frame, duration, probability in steps
            if token != self._config.blank_token_id
        ]
