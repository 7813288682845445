"""The optional parts of the install, and the error that names a missing one.

Models, scorers and judges list the modules that they need beyond the base install. The list is
checked where the work is done, so a base install can still submit jobs to better-equipped workers.
"""

import platform
from collections.abc import Iterable
from importlib.util import find_spec

from takesmith.errors import InputError, ModelUnavailableError

# The modules that each extra of pyproject.toml adds. `gpu` includes `judges`.
EXTRAS = {
    "gpu": ("speechbrain", "torchaudio"),
    "judges": ("librosa", "parselmouth", "speechmos", "torch", "transformers"),
    "m4b": ("imageio_ffmpeg",),
}
TORCH = ("torch", "transformers")
GPU = (*TORCH, "torchaudio")


class MissingExtraError(InputError, ModelUnavailableError):
    """This install lacks what was asked for. A worker leaves such lines to other workers."""


def require(modules: Iterable[str], user: str, otherwise: str = "") -> None:
    """Raise an error if a top-level module is missing. Nothing is imported.

    `user` starts the message, as in "The model x", and `otherwise` is a sentence that ends it.
    """
    if absent := [module for module in modules if find_spec(module) is None]:
        raise MissingExtraError(f"{user} needs {_remedy(absent)}\n{otherwise}".strip())


def _remedy(absent: list[str]) -> str:
    if "parselmouth" in absent and platform.machine() == "aarch64":
        return "Praat, which must be compiled on Arm Linux. To do so: pip install praat-parselmouth"
    for extra, provided in EXTRAS.items():
        if set(absent) & set(provided):
            return f'the {extra} extra. To install it: pip install "takesmith[{extra}]"'
    return f"{' and '.join(absent)}, which is not installed"
