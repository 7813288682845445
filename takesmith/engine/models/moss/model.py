"""The adapter that the search drives."""

import logging
from collections.abc import Sequence
from functools import partial
from typing import Any, cast

import torch
from torch import Tensor

from takesmith.engine.audio import join
from takesmith.engine.audio.clips import MAX_S, ClipCache
from takesmith.engine.decoding.sampling import Noise, Sampler
from takesmith.engine.models.moss.codec import BLOCK, FRAME_MS, FRAME_SAMPLES, RATE, Decoder, Stream
from takesmith.engine.models.moss.codec import encode as encode_clip
from takesmith.engine.models.moss.packing import Packer
from takesmith.engine.models.moss.script import changes
from takesmith.engine.models.moss.slots import SlotNetwork, Slots
from takesmith.engine.models.moss.spec import options_of, prompts_of, script_of
from takesmith.engine.models.moss.talker import Decoding, Frame
from takesmith.engine.models.protocol import Advance, Chunk, ForkingModel
from takesmith.engine.order import Order
from takesmith.engine.runtime.graphs import inference
from takesmith.engine.settings import Settings

log = logging.getLogger(__name__)


class MossRows:
    def __init__(self, order: Order, slots: Slots, slot: int, decoder: Decoder) -> None:
        self.slots, self.slot = slots, slot
        self.noise = Noise(order, slots.count)
        self.stream: Stream | None = Stream(decoder)
        self.finished = [False] * slots.count
        self._device = decoder.no_codes.device

    @inference()
    def fork(self, parents: Sequence[int]) -> None:
        index = torch.tensor(parents, device=self._device)
        self.slots.fork(self.slot, index)
        cast(Stream, self.stream).fork(index)
        self.finished = [self.finished[parent] for parent in parents]

    def close(self) -> None:
        if self.stream:
            self.slots.close(self.slot)
            self.stream = None


class _Progress:
    """What one line has gained so far in an advance."""

    def __init__(self, advance: Advance) -> None:
        self.rows = cast(MossRows, advance.rows)
        self.frames_left = advance.ms // FRAME_MS
        self._audio: list[list[Tensor]] = [[] for _ in self.rows.finished]
        self._likelihoods: list[list[float]] = [[] for _ in self.rows.finished]

    @property
    def done(self) -> bool:
        return not self.frames_left or all(self.rows.finished)

    def add(self, frames: Frame, audio: Tensor) -> None:
        """Keep each row's frames before its stop. Here the host waits for the device."""
        chosen = frames.logits.log_softmax(-1).gather(-1, frames.codes[..., None])
        likelihoods, finished = chosen.mean((2, 3)).tolist(), self.rows.finished
        for row, stops in enumerate(frames.stops.tolist()):
            if not finished[row]:
                length = [*stops, True].index(True)
                self._audio[row].append(audio[row, : length * FRAME_SAMPLES])
                self._likelihoods[row] += likelihoods[row][:length]
                finished[row] = any(stops)
        self.frames_left -= frames.stops.shape[1]

    def chunks(self, channels: int) -> list[Chunk]:
        rows = zip(self._audio, self._likelihoods, self.rows.finished, strict=True)
        return [
            Chunk(
                join(audio),
                finished=finished,
                log_likelihood=sum(frames) / len(frames) if frames else None,
                tokens=channels * len(frames),
            )
            for audio, frames, finished in rows
        ]


class MossModel(ForkingModel):
    sample_rate = RATE

    @inference()
    def __init__(
        self, published: Any, codec: Any, pack: Packer, batch_lines: int, reference_s: float = MAX_S
    ) -> None:
        self.network, self.codec, self.pack = SlotNetwork(published), codec, pack
        self.batch_lines, self.device = batch_lines, str(next(published.parameters()).device)
        self._channels = published.config.n_vq
        self._clips = ClipCache(partial(encode_clip, codec, self._channels), RATE, reference_s)
        self._batches: list[tuple[Slots, Decoder]] = []  # the most recently used is last

    @inference()
    def start(self, order: Order, count: int) -> MossRows:
        decoding, reference = decoding_of(order.settings), self._clips.get(order)
        prompts = [self.pack(prompt, reference) for prompt in prompts_of(order)]
        for change in changes(order.speech) if script_of(order) else ():
            log.warning("Line %s: %s, as the model cannot perform it.", order.line.id, change)
        slots, decoder = self.batch(count, decoding)
        return MossRows(order, slots, slots.open(prompts[: decoding.branches]), decoder)

    @inference()
    def advance(self, batch: Sequence[Advance]) -> list[list[Chunk]]:
        lines = [_Progress(advance) for advance in batch]
        while waiting := [line for line in lines if not line.done]:
            slots = waiting[0].rows.slots
            self._block(slots, [line for line in waiting if line.rows.slots is slots])
        return [line.chunks(self._channels) for line in lines]

    def batch(self, count: int, decoding: Decoding) -> tuple[Slots, Decoder]:
        """A batch with a free slot. Making one allocates its caches and captures its graphs."""
        for batch in reversed(self._batches):
            if (batch[0].count, batch[0].decoding) == (count, decoding) and not batch[0].full:
                self._batches.remove(batch)
                break
        else:
            # One idle batch is spared, since studies alternate between two settings.
            for idle in [batch for batch in self._batches if not batch[0].ends][:-1]:
                self._batches.remove(idle)
            slots = Slots(self.network, self.batch_lines, count, decoding)
            batch = slots, Decoder(self.codec, self._channels, count)
        self._batches.append(batch)
        return batch

    def _block(self, slots: Slots, lines: list[_Progress]) -> None:
        noise = {
            line.rows.slot: line.rows.noise.draw(min(BLOCK, line.frames_left), 1 + self._channels)
            for line in lines
        }
        frames = list(slots.run(noise).values())
        streams = [cast(Stream, line.rows.stream) for line in lines]
        audio = [stream.decode(made.codes) for stream, made in zip(streams, frames, strict=True)]
        for line, made, samples in zip(lines, frames, audio, strict=True):
            line.add(made, samples)


def decoding_of(settings: Settings) -> Decoding:
    options = options_of(settings)
    sampler = Sampler(options.temperature, options.top_k, options.top_p)
    return Decoding(sampler, getattr(options, "guidance", 1.0))
