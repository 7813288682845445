"""NeuTTS Air's prompt and codec. The rest is the token-LM adapter's."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from transformers import AutoFeatureExtractor, AutoTokenizer, NeuCodecModel

from takesmith.engine.audio import Samples
from takesmith.engine.audio.clips import MAX_S, ClipCache
from takesmith.engine.decoding.teacher import Teacher, load_lm
from takesmith.engine.models.neutts.phonemes import phonemes
from takesmith.engine.models.neutts.spec import AIR, CODEC, NeuttsOptions, transcript_of
from takesmith.engine.models.token_lm.model import TokenModel
from takesmith.engine.order import Order
from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.hub import quieten_transformers
from takesmith.engine.runtime.preflight import own_codec
from takesmith.engine.settings import Settings
from takesmith.engine.text import read
from takesmith.errors import InputError

FILES = "*.json", "*.txt", "*.safetensors"
CONTEXT = 2048  # what it was trained on; its configuration claims more
PROMPT = (
    "user: Convert the text to speech:<|TEXT_PROMPT_START|>{phonemes}<|TEXT_PROMPT_END|>\n"
    "assistant:<|SPEECH_GENERATION_START|>{speech}"
)
SPEECH, END = "<|speech_{}|>", "<|SPEECH_GENERATION_END|>"


class NeuCodec:
    def __init__(self, folder: Path, device: str) -> None:
        model, report = NeuCodecModel.from_pretrained(
            folder, dtype=torch.float32, output_loading_info=True
        )
        if report["missing_keys"]:  # transformers would fill them with noise
            raise ValueError(f"{folder} lacks the codec's {min(report['missing_keys'])}")
        self._model = model.to(device)
        self._features = AutoFeatureExtractor.from_pretrained(folder)
        self.size = torch.Size(model.config.quantization_levels).numel()
        self.sample_rate, self.hop = model.config.output_sampling_rate, model.config.hop_length
        self.clip_rate = model.config.input_sampling_rate

    @torch.inference_mode()
    def encode(self, clip: Samples) -> list[int]:
        if len(clip) >= MAX_S * self.clip_rate:  # cut short, it would not match its transcript
            raise InputError(f"neutts needs a reference clip of under {MAX_S:.0f} s")
        inputs = self._features(audio=clip, sampling_rate=self.clip_rate, return_tensors="pt")
        return self._model.encode(**inputs.to(self._model.device)).audio_codes[0, 0].tolist()

    @torch.inference_mode()
    def decode(self, codes: Sequence[int]) -> Tensor:
        batch = torch.tensor([[codes]], device=self._model.device)
        return self._model.decode(audio_codes=batch).audio_values[0, 0]


def load(settings: Settings, runtime: Runtime) -> TokenModel:
    """A folder of the user's holds the LM and its tokenizer, and may hold a `codec` too."""
    quieten_transformers()
    own = settings.model_dir
    folder = AIR.fetch(*FILES, folder=own)
    codec = NeuCodec(CODEC.fetch(*FILES, folder=own_codec(settings)), runtime.device)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    clips = ClipCache(codec.encode, codec.clip_rate)

    def prompt(order: Order) -> list[int]:
        texts = read(transcript_of(order.line, order.settings)), order.speech
        speech = "".join(map(SPEECH.format, clips.get(order) or ()))
        return tokenizer.encode(
            PROMPT.format(phonemes=" ".join(map(phonemes, texts)), speech=speech)
        )

    vocabulary = tokenizer.get_vocab()
    ids = [vocabulary[name] for name in (*map(SPEECH.format, range(codec.size)), END)]
    teacher = Teacher(load_lm(folder, runtime.device), own or str(AIR), ids[-1:], ids, CONTEXT)
    return TokenModel(teacher, codec, prompt, NeuttsOptions)
