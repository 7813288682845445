"""The optional parts of the install, and the error that names a missing one.

Models, scorers and judges list the modules that they need beyond the base install. The list is
checked where the work is done, so a base install can still submit jobs to better-equipped workers.
"""

from collections.abc import Iterable
from importlib.util import find_spec

from takesmith.errors import InputError

# The modules that each extra of pyproject.toml adds. `gpu` includes `judges`.
EXTRAS = {
    "gpu": ("speechbrain", "torchaudio"),
    "judges": ("librosa", "parselmouth", "speechmos", "torch", "transformers"),
}


class MissingExtraError(InputError):
    """Something was asked for that this install does not include."""


def missing(modules: Iterable[str]) -> list[str]:
    """Those of the top-level modules that are not installed. Nothing is imported."""
    return [module for module in modules if find_spec(module) is None]


def require(modules: Iterable[str], user: str) -> None:
    """Raise an error if a module is missing. `user` starts its message, as in "The model x"."""
    absent = missing(modules)
    if not absent:
        return
    for extra, provided in EXTRAS.items():
        if set(absent) & set(provided):
            raise MissingExtraError(
                f'{user} needs the {extra} extra. To install it: pip install "takesmith[{extra}]"'
            )
    raise MissingExtraError(f"{user} needs {' and '.join(absent)}, which is not installed")
