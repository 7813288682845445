"""Listening for spoiled sound, which a recogniser hears through."""

from collections.abc import Sequence

from takesmith.engine.audio import Audio
from takesmith.engine.order import Order
from takesmith.engine.scoring.protocol import Word
from takesmith.engine.scoring.sound.background import background
from takesmith.engine.scoring.sound.distortion import clicks, clipping
from takesmith.engine.scoring.sound.edges import cut_off, noise
from takesmith.engine.scoring.sound.features import Sound
from takesmith.engine.scoring.sound.silences import silences
from takesmith.engine.scoring.sound.voice import voice_changes
from takesmith.engine.take import Flaw


def find_flaws(
    audio: Audio, rate: int, order: Order, words: Sequence[Word] | None
) -> tuple[Flaw, ...]:
    """The places where a finished passage is spoiled, in order of time.

    `words` is what was heard in it, or None if there is no recogniser.
    """
    sound = Sound(audio, rate)
    if sound.is_silent:
        return (Flaw("silence", 0.0, round(sound.seconds, 2)),)
    found = {
        "cut-off": cut_off(sound, order.speech),
        "silence": silences(sound, order, words),
        "noise": noise(sound, order, words),
        "click": clicks(sound),
        "clipping": clipping(sound),
        "background": background(sound, order),
        "voice": voice_changes(sound, order.speech),
    }
    flaws = (
        Flaw(cause, round(max(0.0, float(start_s)), 2), round(min(sound.seconds, float(end_s)), 2))
        for cause, spans in found.items()
        for start_s, end_s in spans
    )
    return tuple(sorted(flaws, key=lambda flaw: flaw.start_s))
