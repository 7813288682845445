"""Whether a take does what its direction asks, by other means than the reward's.

The reward counts the model's own phones and tracks pitch and level itself. This judge counts
written words, takes pitch and pauses from Praat, and measures loudness as BS.1770 does.
"""

import math

import numpy as np
import parselmouth

from takesmith.bench.judges.base import Judge, Measured
from takesmith.engine.audio import SCORING_RATE, Samples
from takesmith.engine.order import Order
from takesmith.export.loudness import measure as loudness

STEP_S = 0.01
PAUSE_DB = 30  # below the loudest frame
SHORTEST_S = 0.2
FEWEST_PITCHED = 5
LOWEST_HZ, HIGHEST_HZ = 60, 600
COLUMNS = ("words_per_s", "pitch_hz", "pitch_range_st", "loudness_lufs")


class DeliveryJudge(Judge):
    model = f"Praat {parselmouth.PRAAT_VERSION}, two passes"

    def listen(self, order: Order, audio: Samples) -> Measured:
        if len(audio) < SHORTEST_S * SCORING_RATE:
            return {}
        sound = parselmouth.Sound(audio, SCORING_RATE)
        pitch = _pitches(sound)
        lufs = loudness(audio, SCORING_RATE)
        if len(pitch) < FEWEST_PITCHED or not math.isfinite(lufs):
            return {}
        low, middle, high = np.quantile(pitch, [0.1, 0.5, 0.9])
        level = sound.to_intensity(time_step=STEP_S).values[0]
        speaking_s = STEP_S * int((level > level.max() - PAUSE_DB).sum())
        words = len(order.speech.spoken.split())
        values = (words / speaking_s, float(middle), 12 * math.log2(high / low), lufs)
        return dict(zip(COLUMNS, values, strict=True))

    def score(self, order: Order, measured: Measured) -> dict[str, float | None]:
        asked = order.direction.delivery.signs
        moved = None
        if measured and asked:
            steps = _steps(**measured)
            moved = sum(steps[axis] * asked[axis] for axis in asked) / sum(map(abs, asked.values()))
        return {self.column: moved, **{name: measured.get(name) for name in COLUMNS}}

    def note(self, order: Order, measured: Measured) -> str | None:
        if not order.direction.delivery.signs:
            return "no direction that it can measure"
        return None if measured else "too little speech"


def _pitches(sound: parselmouth.Sound) -> Samples:
    """The voiced frames' pitch, tracked again within the speaker's own range.

    One pass over every voice's range mistakes creak for pitch an octave or two down.
    """

    def track(floor: float, ceiling: float) -> Samples:
        pitch = sound.to_pitch(STEP_S, floor, ceiling).selected_array["frequency"]
        return pitch[pitch > 0]

    rough = track(LOWEST_HZ, HIGHEST_HZ)
    middle = float(np.median(rough)) if len(rough) else LOWEST_HZ
    return track(max(LOWEST_HZ, middle / 1.6), middle * 1.9)


def _steps(
    words_per_s: float, pitch_hz: float, pitch_range_st: float, loudness_lufs: float
) -> dict[str, float]:
    """Distance from a middling delivery, in steps of 20%, 2 semitones, 2 semitones and 3 dB."""
    return {
        "pace": math.log(words_per_s / 3, 1.2),
        "pitch": 12 * math.log2(pitch_hz / 200) / 2,
        "range": (pitch_range_st - 8) / 2,
        "energy": (loudness_lufs + 23) / 3,
    }
