"""Limits on what a file expands to.

A few kilobytes can unpack into gigabytes, or refer to one long text a thousand times. So readers
count what they produce as they go, against one budget for the whole file or folder.
"""

from collections import Counter
from typing import NamedTuple

from takesmith.errors import InputError

MAX_DEPTH = 200  # of the elements in one document
MAX_LINES = 1_000_000


class Limit(NamedTuple):
    most: int
    unit: str


ELEMENTS = Limit(1_000_000, "elements of markup")
ATTRIBUTES = Limit(2_000_000, "attributes in its markup")
BOOK_BYTES = Limit(64_000_000, "bytes of text and markup")
MAX_PARAGRAPHS = 250_000


class Budget:
    def __init__(self, max_lines: int = MAX_LINES) -> None:
        self.max_lines = max_lines
        self.paragraphs = Limit(min(max_lines, MAX_PARAGRAPHS), "paragraphs")
        self._spent: Counter[Limit] = Counter()

    def spend(self, limit: Limit, amount: int = 1) -> None:
        self._spent[limit] = spent = self._spent[limit] + amount
        if spent > limit.most:
            raise InputError(f"it expands to more than {limit.most:,} {limit.unit}; split it")


def too_deep() -> InputError:
    return InputError(f"its markup is nested more than {MAX_DEPTH} deep")
