"""Training the codec: an encoder from Piper's latents to codes, and the network that decodes them.

The two must keep each frame's phoneme as well as its sound. They first learn through a noisy
vector. The codes start as clusters of those vectors, so that neighbouring codes sound alike and a
slip of the LM seldom changes a word. Then all three go on learning together.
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
    CodecNetwork,
)
from takesmith.engine.models.mini.prompt import FIRST_SYMBOL, PAD, VOCABULARY
from training.mini.optimiser import Optimiser, by_length
from training.mini.speaker import Encoded, Reading, Speaker

ENCODER_WEIGHTS = "encoder.safetensors"
NOISE = 0.15  # in each dimension of a unit vector: about what the codebook will lose
NOISY_SHARE = 0.35  # of the steps
CODEBOOK_RATE = 0.03
BATCH_CODES = 1500
RATE = 4e-3
WEIGHTS = {
    "features": 4.0,
    "outline": 0.5,
    "phonemes": 0.5,
    "own phonemes": 0.5,
    "codebook": 1.0,
    "latents": 30.0,
}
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

    def __len__(self) -> int:
        return len(self.latents)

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


class Learner(nn.Module):
    """Both halves of the codec, and the heads that only training uses."""

    def __init__(self, examples: Sequence[Example]) -> None:
        super().__init__()
        self.encoder, self.network = Encoder(), CodecNetwork()
        outlines = torch.cat([example.outline for example in examples]).float()
        self.network.outline_deviation, self.network.outline_mean = torch.std_mean(outlines, 0)
        self.phonemes = nn.Linear(WIDTH, FRAMES * SYMBOLS)
        self.own_phonemes = nn.Linear(WIDTH, SYMBOLS)  # from one code, with no neighbours
        self.latents = nn.Linear(WIDTH, FRAMES * CHANNELS)  # what the encoder was given

    def forward(self, batch: Example, quantise: bool) -> dict[str, Tensor]:
        """The losses that `WEIGHTS` names."""
        network, exact = self.network, self.encoder(batch.latents.bfloat16())
        near = self._quantised(exact) if quantise else exact + NOISE * torch.randn_like(exact)
        # The encoder learns as if its vectors had come through unchanged.
        embedded = network.into(exact + (near - exact).detach())
        states = network.blocks(embedded)
        frames, middles = network.frames(states), batch.symbols[:, FRAMES // 2 :: FRAMES]
        outline = (batch.outline.float() - network.outline_mean) / network.outline_deviation
        return {
            "features": functional.mse_loss(frames.features, batch.features.float()),
            "outline": functional.mse_loss(frames.outline, outline),
            "phonemes": _cross_entropy(self.phonemes(states), batch.symbols),
            "own phonemes": _cross_entropy(self.own_phonemes(embedded), middles),
            "codebook": (exact - near.detach()).square().sum(-1).mean() * quantise,
            "latents": functional.mse_loss(
                self.latents(states).flatten(), batch.latents.float().flatten()
            ),
        }

    @torch.no_grad()
    def _quantised(self, vectors: Tensor) -> Tensor:
        """The nearest codes, which also move a little towards the vectors that chose them."""
        codebook = self.network.codebook
        codes = _nearest(vectors, codebook)
        moved = codebook.index_add(0, codes.flatten(), vectors.flatten(0, 1), alpha=CODEBOOK_RATE)
        self.network.codebook = functional.normalize(moved, dim=-1)
        return codebook[codes]


def train_codec(examples: Sequence[Example], steps: int) -> tuple[Encoder, CodecNetwork]:
    learner = Learner(examples)
    encoder, network = learner.encoder, learner.network
    optimiser = Optimiser(learner, nn.ModuleList([encoder.layers, network.blocks]), RATE)
    batches, noisy_steps = _batches(examples), round(NOISY_SHARE * steps)
    for step in (bar := trange(steps, desc="Codec", mininterval=10)):
        if step == noisy_steps:
            network.codebook = _clusters(encoder, examples)
        with torch.autocast("cpu", torch.bfloat16):
            losses = learner(batches[torch.randint(len(batches), ())], step >= noisy_steps)
        optimiser.step(sum(WEIGHTS[name] * loss for name, loss in losses.items()), step / steps)
        bar.set_postfix({name: loss.item() for name, loss in losses.items()}, refresh=False)
    return encoder, network


def _cross_entropy(logits: Tensor, symbols: Tensor) -> Tensor:
    return functional.cross_entropy(logits.reshape(-1, SYMBOLS), symbols.flatten())


def _batches(examples: Sequence[Example]) -> list[Example]:
    """Examples of about one length, stacked. Each loses the few frames that make it too long."""
    batches = []
    for group in by_length(examples, BATCH_CODES * FRAMES):
        columns = zip(*(vars(each).values() for each in group), strict=True)
        batches.append(Example(*(torch.stack([t[: len(group[0])] for t in c]) for c in columns)))
    return batches


@torch.no_grad()
def _clusters(encoder: Encoder, examples: Sequence[Example]) -> Tensor:
    """k-means on the unit sphere."""
    vectors = torch.cat([encoder(example.latents.float()) for example in examples[:1500]])
    centres = vectors[torch.randperm(max(CODES, len(vectors)))[:CODES] % len(vectors)]
    for _ in range(12):
        nearest = torch.cat([_nearest(part, centres) for part in vectors.split(512)])
        centres = functional.normalize((1e-3 * centres).index_add(0, nearest, vectors), dim=-1)
    return centres


def _nearest(vectors: Tensor, centres: Tensor) -> Tensor:
    with torch.autocast("cpu", enabled=False):
        return torch.from_numpy((vectors @ centres.T).numpy().argmax(-1))
