"""A batch speech renderer that searches for the best take of every line.

`speak`, `render`, `results`, `write_cast` and `correct` are its Python interface.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from takesmith.engine.line import Line
    from takesmith.errors import InputError, TakesmithError
    from takesmith.export.options import ExportOptions
    from takesmith.library import Result, correct, render, results, speak, write_cast

__all__ = [
    "ExportOptions",
    "InputError",
    "Line",
    "Result",
    "TakesmithError",
    "correct",
    "render",
    "results",
    "speak",
    "write_cast",
]


def __getattr__(name: str) -> Any:
    """Import on first use, since every command imports this package before its own module."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module("takesmith.library"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
