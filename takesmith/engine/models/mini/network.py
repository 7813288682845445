"""The network that turns mini's codes into the features that Piper's decoder reads."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

CODES = 2048
CODE_WIDTH = 12
FRAMES = 3  # of Piper's to a code, which makes 28.7 codes a second
CHANNELS = 192  # of a frame
WIDTH = 256
# Each block reads three neighbouring codes, of which this many lie ahead. Few do, since audio
# cannot be committed until all that it depends on has been said.
BLOCKS_AHEAD = 1, 1, 0, 1, 0, 0
AHEAD = sum(BLOCKS_AHEAD)
BEHIND = 2 * len(BLOCKS_AHEAD) - AHEAD


class Frames(NamedTuple):
    """Tensors of [rows, frames, ...]."""

    features: Tensor
    # Level, pitch, voicing, and the share of a speech sound that the frame holds, on the scale
    # of `CodecNetwork.outline_mean` and `outline_deviation`.
    outline: Tensor


class Residual(nn.Module):
    def __init__(self, ahead: int) -> None:
        super().__init__()
        self.ahead = ahead
        self.mix, self.out = nn.Linear(3 * WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)

    def forward(self, states: Tensor) -> Tensor:
        padded = functional.pad(
            functional.layer_norm(states, [WIDTH]), (0, 0, 2 - self.ahead, self.ahead)
        )
        neighbours = torch.cat([padded[:, :-2], padded[:, 1:-1], padded[:, 2:]], -1)
        return states + self.out(functional.gelu(self.mix(neighbours)))


class CodecNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("codebook", torch.zeros(CODES, CODE_WIDTH))
        self.register_buffer("outline_mean", torch.zeros(4))
        self.register_buffer("outline_deviation", torch.ones(4))
        self.into = nn.Sequential(nn.Linear(CODE_WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, WIDTH))
        self.blocks = nn.Sequential(*map(Residual, BLOCKS_AHEAD))
        self.out = nn.Linear(WIDTH, FRAMES * (CHANNELS + 4))

    def states(self, vectors: Tensor) -> Tensor:
        """From [rows, codes, CODE_WIDTH]: rows of the codebook, or in training any vectors."""
        return self.blocks(self.into(vectors))

    def frames(self, states: Tensor) -> Frames:
        frames = self.out(states).reshape(len(states), -1, CHANNELS + 4)
        return Frames(frames[..., :CHANNELS], frames[..., CHANNELS:])

    def forward(self, codes: Tensor) -> Frames:
        return self.frames(self.states(self.codebook[codes]))
