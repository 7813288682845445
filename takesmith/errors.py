"""The errors whose messages are meant for users."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError


class TakesmithError(Exception):
    """Something went wrong that the message explains. The CLI exits with status 1."""


class InputError(TakesmithError):
    """Bad usage or input. Nothing was enqueued, and the CLI exits with status 2."""


class ModelUnavailableError(TakesmithError):
    """A model cannot be downloaded or loaded. Trying the next line would fail the same way."""


def explain(error: ValidationError) -> str:
    """Name each field that failed and why, on one line."""
    return "; ".join(
        ": ".join(filter(None, (".".join(map(str, fault["loc"])), fault["msg"]))).replace(
            "Value error, ", ""
        )
        for fault in error.errors()
    )


@contextmanager
def checking() -> Iterator[None]:
    """Treat values that a pydantic model refuses as bad input."""
    try:
        yield
    except ValidationError as error:
        raise InputError(explain(error)) from error
