"""Training the codec: an encoder from Piper's latents to codes, and the network that decodes them.

The two first learn together through a noisy vector, and must keep each frame's phoneme as well as
its sound. The codes are then clusters of those vectors, so that neighbouring codes sound alike and
a slip of the LM seldom changes a word. The decoder goes on learning from the codes themselves.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.ndimage import distance_transform_edt
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange

from takesmith.engine.models.mini.network import (
    CHANNELS,
    CODE_WIDTH,
    CODES,
    FRAMES,
    WIDTH,
    Network,
)
from takesmith.engine.models.mini.prompt import FIRST_SYMBOL, PAD, VOCABULARY
from training.mini.optimiser import Optimiser
from training.mini.speaker import Encoded, Reading, Speaker

NOISE = 0.13  # in each dimension of a unit vector: about what the codebook will lose
JOINT_SHARE = 0.5  # of the steps
BATCH_CODES = 1500
RATE = 4e-3
FEATURE_WEIGHT, OUTLINE_WEIGHT, PHONEME_WEIGHT = 4.0, 0.3, 0.2
SILENT_FRAMES = 8  # a frame that is further than this from any speech sound is silence
SYMBOLS = VOCABULARY - FIRST_SYMBOL


class Encoder(nn.Module):
    """It sees a code's own frames alone, so a code means the same wherever it stands."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(FRAMES * CHANNELS, WIDTH), nn.GELU(), nn.Linear(WIDTH, WIDTH), nn.GELU()
        )
        self.out = nn.Linear(WIDTH, CODE_WIDTH)

    def forward(self, latents: Tensor) -> Tensor:
        stacked = latents.reshape(*latents.shape[:-2], -1, FRAMES * CHANNELS)
        return functional.normalize(self.out(self.layers(stacked)).float(), dim=-1)

    @torch.no_grad()
    def codes(self, latents: Tensor, codebook: Tensor) -> Tensor:
        return _nearest(self(latents), codebook)


@dataclass(frozen=True)
class Example:
    """A row for each frame."""

    latents: Tensor
    features: Tensor
    outline: Tensor
    symbols: Tensor

    @classmethod
    def of(cls, speaker: Speaker, passage: Encoded, reading: Reading) -> "Example":
        sounds = reading.latents, speaker.features(reading), speaker.outline(passage, reading)
        symbols = _nearest_sounds(passage.ids[reading.positions], speaker)
        return cls(*(torch.tensor(each).half() for each in sounds), torch.tensor(symbols))


def _nearest_sounds(ids: np.ndarray, speaker: Speaker) -> np.ndarray:
    """Pads, spaces and stress marks have frames too, in which their neighbours are heard."""
    is_mark = ~speaker.voice.is_sound(ids)
    distances, (nearest,) = distance_transform_edt(is_mark, return_indices=True)
    return np.where(distances > SILENT_FRAMES, PAD, ids[nearest])


def symbol_positions(passage: Encoded, reading: Reading) -> np.ndarray:
    """Which symbol each frame belongs to. A pad counts with the symbol before it."""
    return (np.cumsum(passage.ids != PAD) - 1)[reading.positions]


def train_codec(examples: Sequence[Example], steps: int) -> tuple[Encoder, Network]:
    encoder, network, phonemes = Encoder(), Network(), nn.Linear(WIDTH, FRAMES * SYMBOLS)
    outlines = torch.cat([example.outline for example in examples]).float()
    network.outline_deviation, network.outline_mean = torch.std_mean(outlines, 0)
    everything = nn.ModuleList([encoder, network, phonemes])
    optimiser = Optimiser(everything, nn.ModuleList([encoder.layers, network.blocks]), RATE)
    batches, joint_steps = _batches(examples), round(JOINT_SHARE * steps)
    for step in (bar := trange(steps, desc="Codec", mininterval=10)):
        if step == joint_steps:
            network.codebook = _clusters(encoder, examples)
        batch = batches[torch.randint(len(batches), ())]
        with torch.autocast("cpu", torch.bfloat16):
            if step < joint_steps:
                vectors = encoder(batch.latents.bfloat16())
                vectors = vectors + NOISE * torch.randn_like(vectors)
            else:
                vectors = network.codebook[
                    encoder.codes(batch.latents.bfloat16(), network.codebook)
                ]
            states = network.states(vectors)
            losses = _losses(network, states, phonemes(states), batch)
        optimiser.step(losses @ torch.tensor([1, OUTLINE_WEIGHT, PHONEME_WEIGHT]), step / steps)
        bar.set_postfix_str(str(losses.detach().numpy().round(3)), refresh=False)
    return encoder, network


def _losses(network: Network, states: Tensor, phonemes: Tensor, batch: Example) -> Tensor:
    frames = network.frames(states)
    outline = (batch.outline.float() - network.outline_mean) / network.outline_deviation
    return torch.stack(
        [
            FEATURE_WEIGHT * functional.mse_loss(frames.features, batch.features.float()),
            functional.mse_loss(frames.outline, outline),
            functional.cross_entropy(phonemes.reshape(-1, SYMBOLS), batch.symbols.flatten()),
        ]
    )


def _batches(examples: Sequence[Example]) -> list[Example]:
    """Examples of about one length, stacked. Each loses the few frames that make it too long."""
    batches, waiting = [], []
    for example in sorted(examples, key=lambda example: len(example.latents)):
        waiting.append(example)
        frames = len(waiting[0].latents)
        if frames * len(waiting) >= BATCH_CODES * FRAMES:
            columns = zip(*(vars(each).values() for each in waiting), strict=True)
            batches.append(Example(*(torch.stack([t[:frames] for t in c]) for c in columns)))
            waiting = []
    return batches


@torch.no_grad()
def _clusters(encoder: Encoder, examples: Sequence[Example]) -> Tensor:
    """k-means on the unit sphere."""
    vectors = torch.cat([encoder(example.latents.float()) for example in examples[:1500]])
    centres = vectors[torch.randperm(len(vectors))[:CODES]]
    for _ in range(12):
        nearest = torch.cat([_nearest(part, centres) for part in vectors.split(512)])
        centres = functional.normalize((1e-3 * centres).index_add(0, nearest, vectors), dim=-1)
    return centres


def _nearest(vectors: Tensor, centres: Tensor) -> Tensor:
    with torch.autocast("cpu", enabled=False):
        return torch.from_numpy((vectors @ centres.T).numpy().argmax(-1))
