"""wav2vec2 as a judge of English words. It has no language model, so it never guesses a word."""

from collections.abc import Sequence

import torch
from transformers import Wav2Vec2ForCTC, Wav2Vec2Processor

from takesmith.bench.judges.words import Words
from takesmith.engine.audio import SCORING_RATE, padded, to_numpy
from takesmith.engine.order import Order
from takesmith.engine.renderer import Renderer
from takesmith.engine.runtime.hub import Repo, quieten_transformers
from takesmith.engine.scoring.protocol import Recogniser, RecogniserInput, Word
from takesmith.engine.scoring.recognisers import FILES
from takesmith.engine.scoring.transcript import in_windows
from takesmith.engine.scoring.whisper import precision

REPO = Repo("facebook/wav2vec2-base-960h", "22aad52d435eb6dbaf354bdad9b0da84ce7d6156")
WINDOW_S = 20  # attention is quadratic, and the model was trained on shorter clips
MARGIN_S = 0.25  # its training clips start and end with silence, and takes may not


class Wav2Vec2:
    def __init__(self, device: str) -> None:
        quieten_transformers()
        folder = REPO.fetch(*FILES)
        model = Wav2Vec2ForCTC.from_pretrained(folder, dtype=precision(device))
        self._model = model.to(device).eval()
        self._processor = Wav2Vec2Processor.from_pretrained(folder)

    def transcribe(self, batch: Sequence[RecogniserInput]) -> list[list[Word]]:
        # Its first layer normalises over the whole clip, so a padded batch would hear differently.
        return in_windows(lambda windows: [self._words(w) for w in windows], batch, WINDOW_S)

    @torch.inference_mode()
    def _words(self, speech: RecogniserInput) -> list[Word]:
        audio = padded(to_numpy(speech.audio), round(MARGIN_S * SCORING_RATE))
        inputs = self._processor(audio, sampling_rate=SCORING_RATE, return_tensors="pt")
        logits = self._model(**inputs.to(self._model.device, self._model.dtype)).logits[0]
        decoded = self._processor.tokenizer.decode(logits.argmax(-1), output_word_offsets=True)
        frame_s = self._model.config.inputs_to_logits_ratio / SCORING_RATE
        return [
            Word(
                word["word"].lower(),
                word["start_offset"] * frame_s - MARGIN_S,
                word["end_offset"] * frame_s - MARGIN_S,
            )
            for word in decoded.word_offsets
        ]


class Wav2Vec2Words(Words):
    def load(self, renderer: Renderer) -> tuple[Recogniser, Repo]:
        runtime = renderer.runtime.for_scorers()
        if runtime.threads:
            torch.set_num_threads(runtime.threads)
        return Wav2Vec2(runtime.device), REPO

    def objection(self, order: Order) -> str | None:
        return None if order.language == "en" else "wav2vec2 knows only English"
