"""A batch of fixed shape, in which each line that is being searched has a slot.

All rows of a line share one sequence in the cache for each guidance branch:

    | prompt | frame 0 of rows 0..N | frame 1 of rows 0..N | ...

A mask says which places are a row's history. Places are written once, so the prompt is read once
and a fork copies the mask and the pending state, but no keys or values.

Empty slots are computed too. Every kernel then has the same shape whatever shares the batch, and
rounds in the same way.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence

from takesmith.engine.models.moss.backbone import Backbone
from takesmith.engine.models.moss.talker import Decoding, Frame, Talker
from takesmith.engine.runtime.graphs import Function, graphed

WINDOW = 1024  # attention reads the cache in multiples of this, with a graph for each


class SlotNetwork:
    """The published model, and the two steps that stand in for its forward pass."""

    def __init__(self, published: Any) -> None:
        self.published = published
        self.config = published.config
        self.weight = published.transformer.embed_tokens.weight  # for its device, dtype and width
        self.backbone = Backbone(published.transformer)
        self.talker = Talker(published)

    def embed(self, ids: Tensor) -> Tensor:
        return self.published._build_inputs_embeds(ids)

    def frame_ids(self, codes: Tensor) -> Tensor:
        return pad(codes, (1, 0), value=self.config.audio_assistant_slot_token_id)


class Slots:
    def __init__(self, network: SlotNetwork, lines: int, count: int, decoding: Decoding) -> None:
        self.count, self.decoding = count, decoding
        self.ends: dict[int, int] = {}  # for each slot in use, its first free place
        self._network, self._lines = network, lines
        shape, zeros = (lines, decoding.branches, count), network.weight.new_zeros
        self._hidden = zeros(*shape, network.weight.shape[1])
        self._positions = zeros(shape, dtype=torch.long)
        self._places = zeros(shape, dtype=torch.long) + 1
        self._cache = network.backbone.new_cache(lines * decoding.branches, 2 * WINDOW)
        self._visible = zeros(*shape, 2 * WINDOW, dtype=torch.bool)
        self._visible[..., 0] = True  # even an empty slot must attend to something
        self._graphs: dict[int, Function] = {}
        for window in (WINDOW, 2 * WINDOW):
            self._graph(window)

    @property
    def full(self) -> bool:
        return len(self.ends) == self._lines

    def open(self, prompts: Sequence[Tensor]) -> int:
        """Read each branch's prompt [length, 1 + channels] into a free slot."""
        slot = min(set(range(self._lines)) - set(self.ends))
        device, branches = self._hidden.device, len(prompts)
        ids = pad_sequence(list(prompts), batch_first=True).to(device)
        lengths = torch.tensor([len(prompt) for prompt in prompts], device=device)[:, None]
        end = ids.shape[1]
        self._reserve(end)
        cache = [layer[slot * branches :][:branches].zero_() for layer in self._cache]
        places = torch.arange(end, device=device).expand(branches, -1)
        causal = places[:, :, None] >= places[:, None]
        hidden = self._network.backbone(self._network.embed(ids), places, places, causal, cache)

        self._hidden[slot] = hidden.take_along_dim(lengths[..., None] - 1, 1)
        self._positions[slot] = lengths
        self._places[slot] = torch.arange(end, end + self.count, device=device)
        self._visible[slot] = False
        self._visible[slot, :, :, :end] = (places < lengths)[:, None]
        self.ends[slot] = end
        return slot

    def close(self, slot: int) -> None:
        self.ends.pop(slot)

    def fork(self, slot: int, parents: Tensor) -> None:
        for state in (self._hidden[slot], self._visible[slot]):
            state.copy_(state[:, parents])

    def run(self, noise: dict[int, Tensor]) -> dict[int, Frame]:
        """Make a frame for each row of a slot's noise [rows, frames, 1 + channels].

        The host waits for nothing. In what is returned, the axes start [rows, frames].
        """
        frames = {slot: draws.shape[1] for slot, draws in noise.items()}
        ends = {slot: self.ends[slot] + self.count * frames[slot] for slot in noise}
        step = self._graph(self._reserve(max(ends.values())))
        active, uniform = self._no_input(max(frames.values()))
        for slot, draws in noise.items():
            active[: frames[slot], slot] = True
            uniform[: frames[slot], slot] = draws.transpose(0, 1)
        inputs = zip(active.to(self._hidden.device), uniform.to(self._hidden.device), strict=True)
        made = [torch.stack(part, 2) for part in zip(*(step(*i) for i in inputs), strict=True)]
        self.ends |= ends
        return {slot: Frame(*(part[slot, :, :n] for part in made)) for slot, n in frames.items()}

    def _frame(self, window: int, active: Tensor, noise: Tensor) -> Frame:
        """One frame of every slot. A slot that is not active is left as it was."""
        network, active = self._network, active[:, None, None].expand_as(self._places)
        frame = network.talker(self._hidden, noise, self.decoding)
        x = network.embed(network.frame_ids(frame.codes))[:, None].expand_as(self._hidden)
        self._visible.scatter_(-1, self._places[..., None], active[..., None])
        state = (x, self._positions, self._places, self._visible[..., :window])
        hidden = network.backbone(*(part.flatten(0, 1) for part in state), cache=self._cache)  # type: ignore[misc]
        self._hidden.copy_(hidden.view_as(self._hidden).where(active[..., None], self._hidden))
        self._positions += active
        self._places += active * self.count
        return frame

    def _graph(self, window: int) -> Function:
        if window not in self._graphs:
            idle = (part[0].to(self._hidden.device) for part in self._no_input(1))
            self._graphs[window] = graphed(partial(self._frame, window), *idle)
        return self._graphs[window]

    def _no_input(self, frames: int) -> tuple[Tensor, Tensor]:
        shape = (frames, self._lines, self.count, 1 + self._network.config.n_vq)
        return torch.zeros(shape[:2], dtype=torch.bool), torch.zeros(shape)

    def _reserve(self, end: int) -> int:
        """Make room up to this place and for the next frame. Return the window that holds both."""
        window = -(-(end + self.count) // WINDOW) * WINDOW
        if window > self._visible.shape[-1]:
            more = window + WINDOW - self._visible.shape[-1]
            self._graphs.clear()
            self._visible = pad(self._visible, (0, more))
            for index, layer in enumerate(self._cache):  # one by one, never the whole cache twice
                self._cache[index] = pad(layer, (0, 0, 0, 0, 0, more))
        return window
