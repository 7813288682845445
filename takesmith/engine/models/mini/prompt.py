"""The ids of mini's LM: the codes, the end, the start of speech, and then Piper's symbols."""

from collections.abc import Iterable

from takesmith.engine.models.mini.network import CODES

END, START, FIRST_SYMBOL = CODES, CODES + 1, CODES + 2
VOCABULARY = FIRST_SYMBOL + 190
PAD = 0  # Piper's id between any two symbols, which says nothing


def prompt_ids(piper_ids: Iterable[int]) -> list[int]:
    return [*(FIRST_SYMBOL + symbol for symbol in piper_ids if symbol != PAD), START]
