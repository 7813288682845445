"""Finding the silence at the ends of a take."""

import numpy as np

from takesmith.engine.audio import Samples
from takesmith.engine.text import Pause, read

SILENCE = 10 ** (-45 / 20)  # relative to the loudest frame
FRAME_S = 0.01
MARGIN_FRAMES = 3  # spares breaths and the soft edges of consonants


def without_silence(audio: Samples, rate: int, text: str) -> slice:
    """What is left once the silence is cut from each end at which the text asks for no pause."""
    size = int(FRAME_S * rate)
    frames = np.pad(audio, (0, size - len(audio) % size)).reshape(-1, size)
    levels = np.linalg.norm(frames, axis=1)
    heard = np.flatnonzero(levels >= SILENCE * levels.max())
    parts = read(text).parts if "pause" in text.lower() else [None]
    first = 0 if isinstance(parts[0], Pause) else max(0, int(heard[0]) - MARGIN_FRAMES)
    last = len(frames) if isinstance(parts[-1], Pause) else int(heard[-1]) + MARGIN_FRAMES
    return slice(first * size, (last + 1) * size)
