"""Finding the silence at the ends of a take."""

import numpy as np

from takesmith.engine.audio import Samples
from takesmith.engine.audio.levels import levels, sounding_frames
from takesmith.engine.text import Pause, read

RANGE_DB = 45  # silence is this far below the loudest frame
FRAME_S = 0.01
MARGIN_FRAMES = 3  # spares breaths and the soft edges of consonants


def without_silence(audio: Samples, rate: int, text: str, lead: int = MARGIN_FRAMES) -> slice:
    """What is left once the silence is cut from each end at which the text asks for no pause.

    `lead` frames stay before the first sound.
    """
    size = int(FRAME_S * rate)
    # At full scale, since the levels of a very quiet take would be lost in their own floor.
    scaled = audio / (np.abs(audio).max(initial=0) or 1)
    level = levels(np.pad(scaled, (0, size - len(audio) % size)), rate, size / rate)
    heard = sounding_frames(level, level.max() - RANGE_DB)
    parts = read(text).parts if "pause" in text.lower() else [None]
    first = 0 if isinstance(parts[0], Pause) else max(0, heard[0] - lead)
    last = len(level) if isinstance(parts[-1], Pause) else heard[-1] + MARGIN_FRAMES
    return slice(first * size, (last + 1) * size)
