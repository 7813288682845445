"""What a take records of the machine that rendered it."""

import os
import platform
import re
import sys
from functools import cache
from pathlib import Path
from typing import Any


def _torch_on(device: str) -> Any:
    """Torch, if it is in use and the device is a GPU. A model on onnxruntime does without it."""
    return sys.modules.get("torch") if device.startswith("cuda") else None


@cache
def hardware(device: str) -> str:
    if device.startswith("cuda"):
        return torch.cuda.get_device_name(device) if (torch := _torch_on(device)) else device
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    return f"{named[1] if named else platform.processor()}, {os.cpu_count()} cores"


def main_memory_gb() -> float:
    if sys.platform == "win32":
        import psutil

        return psutil.virtual_memory().total / 1e9
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 1e9


def peak_memory_mb(device: str) -> float:
    """The most that this process has held so far: through torch on a GPU, or in main memory."""
    if torch := _torch_on(device):
        return torch.cuda.max_memory_allocated(device) / 2**20
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset / 2**20
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)
