"""Changing the pace of speech without changing its pitch."""

from takesmith.engine.audio import Audio, Samples, to_numpy


def stretch(audio: Audio, rate: int, speed: float) -> Samples:
    """The audio at `speed` times its pace, by the Rubber Band library."""
    from pedalboard import time_stretch

    return time_stretch(to_numpy(audio)[None], rate, speed)[0]
