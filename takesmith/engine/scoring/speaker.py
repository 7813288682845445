"""Whether two recordings have the same speaker, by SpeechBrain's ECAPA-TDNN."""

import sys

import torch
from torch import Tensor

from takesmith.engine.audio import SCORING_RATE, Audio
from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.checkpoints import loading, read_checkpoint
from takesmith.engine.scoring.repos import SPEAKER

MIN_SAMPLES = SCORING_RATE // 2
MELS = 80
WEIGHTS = "embedding_model.ckpt"


class SpeakerEncoder:
    """Built from SpeechBrain's classes, because its own loader runs whatever a YAML file names."""

    def __init__(self, weights: dict[str, Tensor], device: str) -> None:
        from speechbrain.lobes.features import Fbank
        from speechbrain.lobes.models.ECAPA_TDNN import ECAPA_TDNN

        _forget_redirects()
        width = len(weights["blocks.0.conv.conv.weight"])
        network = ECAPA_TDNN(MELS, channels=[width] * 4 + [3 * width])
        network.load_state_dict(weights)
        self._network = network.to(device).eval()
        self._features = Fbank(n_mels=MELS).to(device)
        self._device = device

    @torch.inference_mode()
    def embed(self, audio: Audio) -> Tensor | None:
        """A unit vector for audio at SCORING_RATE, or None if there is too little to tell."""
        audio = torch.as_tensor(audio, device=self._device)
        if len(audio) < MIN_SAMPLES or audio.square().mean() < 1e-8:
            return None
        features = self._features(audio[None])
        vector = self._network(features - features.mean(1, keepdim=True)).flatten()
        return vector / vector.norm()

    def similarity(self, audio: Audio, other: Audio) -> float | None:
        """The cosine between two recordings' speakers."""
        first, second = self.embed(audio), self.embed(other)
        return None if first is None or second is None else float(first @ second)


def _forget_redirects() -> None:
    """SpeechBrain lists stand-ins for its old modules, which raise at anything that scans them."""
    for name, module in list(sys.modules.items()):
        if type(module).__name__ == "DeprecatedModuleRedirect":
            del sys.modules[name]


def load(runtime: Runtime) -> SpeakerEncoder:
    with loading(SPEAKER.name):
        return SpeakerEncoder(read_checkpoint(SPEAKER.fetch(WEIGHTS) / WEIGHTS), runtime.device)
