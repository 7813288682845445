"""Changing the pace and the pitch of recorded speech, each without the other."""

from takesmith.engine.audio import Audio, Samples, to_numpy


def stretch(audio: Audio, rate: int, speed: float, semitones: float = 0) -> Samples:
    """The audio at `speed` times its pace, by the Rubber Band library."""
    from pedalboard import time_stretch

    return time_stretch(to_numpy(audio)[None], rate, speed, semitones)[0]
