"""What would stop a large model from loading, found before gigabytes of it are downloaded."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from takesmith.engine.runtime import Runtime, machine
from takesmith.engine.runtime.hub import Repo
from takesmith.engine.settings import Settings


def own_codec(settings: Settings) -> str | None:
    """The codec in the user's model folder, if it holds one."""
    folder = settings.model_dir and Path(settings.model_dir, "codec")
    return str(folder) if folder and folder.is_dir() else None


@dataclass(frozen=True)
class Downloads:
    """A model and its codec. The sizes are those of their weights alone, once they are loaded."""

    model: Repo
    codec: Repo
    gpu_gb: float
    cpu_gb: float

    def obstacles(self, settings: Settings, runtime: Runtime) -> Iterator[str]:
        for repo, own in ((self.model, settings.model_dir), (self.codec, own_codec(settings))):
            if not own and repo.denies_access():
                yield repo.access_advice
        device, on_gpu = runtime.device, runtime.device.startswith("cuda")
        if on_gpu and not find_spec("torch"):
            return  # the missing extra is named already, and only torch can measure the GPU
        has_gb = _gpu_memory_gb(device) if on_gpu else machine.main_memory_gb()
        needs_gb = self.gpu_gb if on_gpu else self.cpu_gb
        if has_gb is None:
            yield f"PyTorch finds no GPU {device}. Check the driver, and torch's build."
        elif has_gb < needs_gb and not settings.model_dir:  # the user's model may be any size
            yield (
                f"The weights of {settings.model} take {needs_gb} GB on {device}, "
                f"which has {has_gb:.1f} GB in all. Choose a larger --device."
            )


def _gpu_memory_gb(device: str) -> float | None:
    import torch

    if (torch.device(device).index or 0) >= torch.cuda.device_count():
        return None
    return torch.cuda.get_device_properties(device).total_memory / 1e9
