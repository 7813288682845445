"""From the durations that a model gives its symbols to the times of the phonemes that it says."""

from collections.abc import Sequence

import numpy as np

from takesmith.engine.take import Phoneme
from takesmith.engine.text.ipa import find_phonemes


def timed_phonemes(symbols: Sequence[str], edges_s: np.ndarray) -> tuple[Phoneme, ...]:
    """Given the symbols as IPA, and when each one starts and the last one ends.

    An empty symbol prolongs the one before it. Two words share the space between them, and
    punctuation is silent.
    """
    text, sizes = "".join(symbols), np.array([*map(len, symbols), 1])
    places = np.cumsum(sizes) - sizes
    times = np.interp(np.arange(0, len(text) + 0.5, 0.5), places[sizes > 0], edges_s[sizes > 0])
    halves = times.round(3).tolist()  # the time of each character's start, and of its middle
    found = list(find_phonemes(text))
    starts, ends = {each.start for each in found}, {each.end for each in found}

    def edge_s(at: int) -> float:
        if text[at : at + 1] == " " and at + 1 in starts:
            return halves[2 * at + 1]
        return halves[2 * at - 1 if text[at - 1 : at] == " " and at - 1 in ends else 2 * at]

    return tuple(Phoneme(p.ipa, edge_s(p.start), edge_s(p.end), p.opens_word) for p in found)
