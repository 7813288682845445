"""From the durations that a model gives its symbols to the times of the phonemes that it says."""

from collections.abc import Sequence

import numpy as np

from takesmith.engine.take import Phoneme
from takesmith.engine.text.ipa import find_phonemes


def timed_phonemes(symbols: Sequence[str], edges_s: np.ndarray) -> tuple[Phoneme, ...]:
    """Given the symbols as IPA, and when each one starts and the last one ends.

    A spectrogram shows that a sound begins in the space or the empty symbol before it, and dies
    away in the punctuation after it. So those count as its own, with any silence in them.
    """
    text, sizes = "".join(symbols), np.array([1, *map(len, symbols)])
    places = np.cumsum(sizes) - 1
    times = np.interp(range(len(text) + 1), places[sizes > 0], edges_s[sizes > 0]).round(3).tolist()
    return tuple(
        Phoneme(
            ipa,
            times[start - text.endswith(" ", 0, start)],
            times[end + text.startswith(tuple(",.!?:;…—"), end)],
            opens_word,
        )
        for ipa, start, end, opens_word in find_phonemes(text)
    )
