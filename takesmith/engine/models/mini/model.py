"""mini's prompt and codec. The rest is the token-LM adapter's."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file

from takesmith.engine.audio import Samples
from takesmith.engine.decoding.teacher import Teacher, load_lm
from takesmith.engine.models.mini.network import AHEAD, BEHIND, FRAMES, CodecNetwork, Frames
from takesmith.engine.models.mini.prompt import END, prompt_ids
from takesmith.engine.models.mini.spec import MiniOptions, folder_of
from takesmith.engine.models.piper.spec import fetch_voice
from takesmith.engine.models.piper.voice import Voice
from takesmith.engine.models.token_lm.codec import Reach
from takesmith.engine.models.token_lm.model import TokenModel
from takesmith.engine.order import Order
from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.hub import quieten_transformers
from takesmith.engine.settings import Settings

CODEC_WEIGHTS = "codec.safetensors"


class MiniCodec:
    """Its network turns codes into features, and Piper's decoder turns those into samples."""

    def __init__(self, folder: Path, voice: Voice) -> None:
        self.network, self._voice = CodecNetwork(), voice
        self.network.load_state_dict(load_file(folder / CODEC_WEIGHTS))
        self.sample_rate: int = voice.config.sample_rate
        self.hop: int = FRAMES * voice.config.hop_length
        decoder = math.ceil(voice.decoder_reach / FRAMES)
        self.reach = Reach(BEHIND + decoder, AHEAD + decoder)

    def decode(self, codes: Sequence[int]) -> Samples:
        return self.vocode(self._frames(codes).features[0].numpy())

    def vocode(self, features: Samples) -> Samples:
        """From a row for each frame."""
        image = np.ascontiguousarray(features.T[None, :, None])
        return self._voice.run("decoder", 0, features=image)[0].ravel()

    def outline(self, codes: Sequence[int]) -> Samples:
        scaled = self._frames(codes).outline.reshape(len(codes), FRAMES, -1).mean(1)
        measures = self.network.outline_mean + self.network.outline_deviation * scaled
        level, pitch, voicing, phones = measures.numpy().T
        return np.column_stack([level, np.where(voicing > 0.5, pitch, np.nan), FRAMES * phones])

    @torch.inference_mode()
    def _frames(self, codes: Sequence[int]) -> Frames:
        return self.network(torch.tensor([codes]))


def load(settings: Settings, runtime: Runtime) -> TokenModel:
    quieten_transformers()
    folder = folder_of(settings)
    voice = Voice(fetch_voice(Settings()), replace(runtime, device="cpu"))

    def prompt(order: Order) -> list[int]:
        return prompt_ids(each for part in voice.sentences(order.speech) for each in part.ids)

    name = settings.model_dir or "mini"
    teacher = Teacher(load_lm(folder, runtime.device), name, [END], range(END + 1))
    return TokenModel(teacher, MiniCodec(folder, voice), prompt, MiniOptions, student=folder)
