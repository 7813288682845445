"""The streaming codec, with its state as a value that a line owns and forks."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from takesmith.engine.audio import Samples
from takesmith.engine.runtime.graphs import graphed

RATE = 48_000
FRAME_MS = 80
FRAME_SAMPLES = RATE * FRAME_MS // 1000
BLOCK = 10  # frames decoded at a time
State = list[Tensor]  # for each dtype, all of a row's values end to end: [rows, values]


def encode(codec: Any, channels: int, audio: Samples) -> Tensor:
    """A clip's codes [frames, channels], at the loudness that references had in training."""
    mono = torch.from_numpy(audio).to(next(codec.parameters()).device)
    gain_db = (-20 - 10 * (mono.square().mean() + 1e-9).log10()).clamp(-3, 3)
    encoded = codec.batch_encode(
        [mono.repeat(2, 1) * 10 ** (gain_db / 20)], num_quantizers=channels
    )
    return encoded.audio_codes[:, 0, : int(encoded.audio_codes_lengths[0])].T.long().cpu()


class _Field(NamedTuple):
    owner: Any  # a module's streaming state
    name: str
    view: Tensor  # of the decoder's buffer


class Decoder:
    """Decodes BLOCK frames of `count` rows. The codec's many tensors lie in a few buffers."""

    def __init__(self, codec: Any, channels: int, count: int) -> None:
        self._codec = codec
        device = next(codec.parameters()).device
        self.no_codes = torch.zeros(count, BLOCK, channels, dtype=torch.long, device=device)
        self._lengths = torch.full((count,), BLOCK, device=device)
        self._states = self._fresh_states()
        self._buffers, self._fields = _pack(list(self._states.values()), count)
        self.blank: State = [buffer[:1].clone() for buffer in self._buffers]
        self._decode = graphed(self._decode_in_place, self.no_codes)

    def __call__(self, codes: Tensor, state: State, rows: Tensor) -> Tensor:
        """The audio [count, samples] of the codes, going on from those rows of the state."""
        for buffer, values in zip(self._buffers, state, strict=True):
            torch.index_select(values, 0, rows, out=buffer)
        return self._decode(codes)[0]

    def state(self) -> State:
        """The state after the last block."""
        return [buffer.clone() for buffer in self._buffers]

    def _fresh_states(self) -> dict[Any, Any]:
        """The codec makes its caches on first use, so let it decode once with every row held."""
        codec, everyone = self._codec, self._lengths > 0
        with codec.streaming(batch_size=len(everyone)):
            codec._set_streaming_exec_mask(~everyone)
            codec._decode_frame(self.no_codes.permute(2, 0, 1), self._lengths)
            codec._set_streaming_exec_mask(everyone)
            states = {each: getattr(each, "_streaming_state", None) for each in codec.modules()}
        return {module: state for module, state in states.items() if state is not None}

    def _decode_in_place(self, codes: Tensor) -> tuple[Tensor]:
        with self._streaming():
            audio = self._codec._decode_frame(codes.permute(2, 0, 1), self._lengths).audio
        for owner, name, view in self._fields:
            if (new := getattr(owner, name)) is not view:
                setattr(owner, name, view.copy_(new))
        return (audio.float().mean(1),)

    @contextmanager
    def _streaming(self) -> Iterator[None]:
        """Lend the codec our states. In between, it is free to encode a clip."""
        for module, state in self._states.items():
            module._streaming_state = state
        try:
            yield
        finally:
            for module in self._states:
                module._streaming_state = None


class Stream:
    """One line's place in the codec.

    Blocks start at multiples of BLOCK wherever chunks end, so chunking cannot change a sample.
    The decoder is causal: an unfinished block is padded, and decoded again when it has grown.
    """

    def __init__(self, decoder: Decoder) -> None:
        self._decoder = decoder
        self._state = decoder.blank
        self._rows = decoder.no_codes[:, 0, 0].clone()  # the row of the state that each row has
        self._unfinished = decoder.no_codes[:, :0]

    def fork(self, parents: Tensor) -> None:
        survivors, self._rows = self._rows[parents].unique(return_inverse=True)
        self._state = [values[survivors] for values in self._state]
        self._unfinished = self._unfinished[parents]

    def decode(self, codes: Tensor) -> Tensor:
        """From [rows, frames, channels] to [rows, samples]."""
        heard = self._unfinished.shape[1]
        codes = torch.cat([self._unfinished, codes], 1)
        audio = torch.cat([self._block(block) for block in codes.split(BLOCK, 1)], 1)
        self._unfinished = codes[:, codes.shape[1] // BLOCK * BLOCK :]
        return audio[:, heard * FRAME_SAMPLES : codes.shape[1] * FRAME_SAMPLES]

    def _block(self, codes: Tensor) -> Tensor:
        missing = BLOCK - codes.shape[1]
        audio = self._decoder(pad(codes, (0, 0, 0, missing)), self._state, self._rows)
        if not missing:
            self._state = self._decoder.state()
            self._rows = torch.arange(len(codes), device=codes.device)
        return audio


def _pack(states: list[Any], count: int) -> tuple[State, list[_Field]]:
    """Move the states' tensors into one buffer for each dtype."""
    by_dtype: dict[torch.dtype, list[_Field]] = {}
    for state in states:
        for field in _row_fields(state, count):
            by_dtype.setdefault(field.view.dtype, []).append(field)
    buffers, fields = [], []
    for group in by_dtype.values():
        flat = [field.view.reshape(count, -1) for field in group]
        buffers.append(torch.cat(flat, 1))
        parts = buffers[-1].split([values.shape[1] for values in flat], 1)
        for (owner, name, old), part in zip(group, parts, strict=True):
            fields.append(_Field(owner, name, part.view(old.shape)))
            setattr(*fields[-1])
    return buffers, fields


def _row_fields(state: Any, count: int) -> Iterator[_Field]:
    """Anything that may differ between rows but could not be forked is an error."""
    for name, value in vars(state).items():
        if isinstance(value, Tensor) and value.shape[:1] == (count,):
            yield _Field(state, name, value)
        elif value is not None and name not in ("batch_size", "device"):
            kind = list(value.shape) if isinstance(value, Tensor) else type(value).__name__
            raise ValueError(f"the codec's state {name} is {kind}, not a tensor of {count} rows")
