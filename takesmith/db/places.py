"""Reading the columns that say where a take has its sentences and its faults."""

from collections.abc import Mapping, Sequence
from typing import Any

from takesmith.engine.take import Flaw, Mismatch, TakeSentence

Stored = Sequence[Mapping[str, Any]] | None  # None for a take from before they were measured


def sentences_of(column: Stored) -> tuple[TakeSentence, ...]:
    return tuple(TakeSentence(**each) for each in column or ())


def mismatches_of(column: Stored) -> tuple[Mismatch, ...]:
    return tuple(Mismatch(**each) for each in column or ())


def flaws_of(column: Stored) -> tuple[Flaw, ...]:
    return tuple(Flaw(**each) for each in column or ())
