"""What a transformers model has read so far: a KV cache that can hold a tree, and its masks."""

import inspect
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import pad
from transformers import DynamicCache, PreTrainedModel
from transformers.cache_utils import DynamicLayer

SPARE_SLOTS = 128
# Not cuDNN's, which makes a plan for each new shape: here every pass has one.
KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class Context:
    """Rows of equal length, in which each new input chooses the earlier slots that it sees."""

    def __init__(self, model: PreTrainedModel) -> None:
        self._model = model
        self._dtype = model.dtype
        self._cache = DynamicCache()
        self._cache.layer_class_to_replicate = _Layer
        # transformers renamed this argument within the versions that we support.
        renamed = "cache" in inspect.signature(model.forward).parameters
        self._arguments = {"cache" if renamed else "past_key_values": self._cache}
        self._real = torch.ones(1, 0, dtype=torch.bool, device=model.device)  # False: padding

    def __len__(self) -> int:
        return self._real.shape[1]

    def read(self, sees: Tensor, real: Tensor | None = None, **inputs: Any) -> Any:
        """Run the model on T new inputs a row.

        `sees` [T, M] says which of the last M slots, the new ones included, each input attends to.
        It attends to all the slots before those. `real` [rows, T] is False at padding.
        """
        self._real = pad(self._real, (0, len(sees)), value=True)
        if real is not None:
            self._real[:, -len(sees) :] = real
        sees = pad(sees.to(self._real.device), (len(self) - sees.shape[1], 0), value=True)
        visible = self._real[:, None] & sees
        mask = torch.zeros_like(visible, dtype=self._dtype)
        with sdpa_kernel(KERNELS):
            return self._model(
                attention_mask=mask.masked_fill_(~visible, torch.finfo(self._dtype).min)[:, None],
                # An input stands right after those it sees, whatever slot it is stored in.
                position_ids=(visible.sum(-1) - 1).clamp(min=0),
                use_cache=True,
                **self._arguments,
                **inputs,
            )

    @torch.inference_mode()
    def trim(self, length: int, path: Sequence[int] = ()) -> None:
        """Keep the first `length` slots, then those at the offsets `path` past them."""
        slots = length + torch.tensor(path, dtype=torch.long, device=self._real.device)
        self._real = self._real[:, : length + len(path)]
        for layer in self._cache.layers:
            layer.trim(length, slots)

    def fork(self, parents: Sequence[int]) -> None:
        """Make row i a copy of row parents[i]."""
        rows = torch.tensor(parents, device=self._real.device)
        self._real = self._real[rows]
        for layer in self._cache.layers:
            layer.fork(rows)


def in_order(count: int) -> Tensor:
    """The `sees` of inputs that follow one another."""
    return torch.ones(count, count, dtype=torch.bool).tril()


class _Layer(DynamicLayer):
    """Grows into spare room. The stock layer copies all that it holds for every token."""

    _length = 0
    _room: Sequence[Tensor] = ()  # keys and values, each [rows, heads, slots, width]

    def update(self, keys: Tensor, values: Tensor, *_: Any, **__: Any) -> tuple[Tensor, Tensor]:
        if not self.is_initialized:
            self.lazy_initialization(keys, values)
            self._room = [keys[:, :, :0], values[:, :, :0]]
        end = self._length + keys.shape[2]
        if end > self._room[0].shape[2]:
            self._room = [pad(old, (0, 0, 0, keys.shape[2] + SPARE_SLOTS)) for old in self._room]
        for room, new in zip(self._room, (keys, values), strict=True):
            room[:, :, self._length : end] = new
        self._show(end)
        return self.keys, self.values

    def trim(self, length: int, slots: Tensor) -> None:
        for room in self._room:
            room[:, :, length : length + len(slots)] = room.index_select(2, slots)
        self._show(length + len(slots))

    def fork(self, rows: Tensor) -> None:
        self._room = [room.index_select(0, rows) for room in self._room]
        self._show(self._length)

    def _show(self, length: int) -> None:
        self._length = length
        self.keys, self.values = (room[:, :, :length] for room in self._room)
