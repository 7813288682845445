"""Load published weights and model code, and run no code but the folder's own."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch

from takesmith.engine.runtime.hub import quieten_transformers
from takesmith.errors import ModelUnavailableError

_REBUILDERS = (np.zeros(0).__reduce__()[0], np.float64(0).__reduce__()[0])
# Some heads keep their statistics as NumPy values, pickled under NumPy 1's or NumPy 2's names.
_NUMPY_VALUES = [
    *_REBUILDERS,
    *((rebuild, f"numpy.core.multiarray.{rebuild.__name__}") for rebuild in _REBUILDERS),  # type: ignore[union-attr]
    np.ndarray,
    np.dtype,
    *(type(np.dtype(kind)) for kind in ("f2", "f4", "f8", "i4", "i8", "U")),
]


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Report any failure to load as a failure of the model, which no retry would mend."""
    quieten_transformers()
    try:
        yield
    except ModelUnavailableError:
        raise
    except Exception as error:
        reason = str(error).strip().partition("\n")[0]
        raise ModelUnavailableError(f"Cannot load {name}: {reason}") from error


def read_checkpoint(path: Path, sha256: str | None = None) -> dict[str, Any]:
    """Read a file from `torch.save`, refusing anything in it but data."""
    if sha256:
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != sha256:
                raise ValueError(f"{path} does not have the published SHA-256; download it again")
    with torch.serialization.safe_globals(_NUMPY_VALUES):
        return torch.load(path, map_location="cpu", weights_only=True)


def build_from_folder(folder: Path, **settings: Any) -> Any:
    """A transformers model whose code lies beside its weights."""
    from transformers import AutoModel

    classes = json.loads((folder / "config.json").read_bytes()).get("auto_map", {})
    if "--" in str(classes):  # transformers would fetch "owner/repo--module.Class" unpinned
        raise ValueError(f"{folder / 'config.json'} names code in another repository")
    return AutoModel.from_pretrained(folder, trust_remote_code=True, **settings).eval()
