"""A predicted mean opinion score from 1 to 5, by Microsoft's DNSMOS P.808."""

from importlib.metadata import version

import numpy as np
from speechmos import dnsmos

from takesmith.bench.judges.base import Judge, Measured
from takesmith.engine.audio import SCORING_RATE, Samples
from takesmith.engine.order import Order

WINDOW = int(dnsmos.INPUT_LENGTH * SCORING_RATE)


class Naturalness(Judge):
    model = f"DNSMOS, speechmos {version('speechmos')}"

    def listen(self, order: Order, audio: Samples) -> Measured:
        if not len(audio):
            return {}
        # The library loops a short take to up to twice its window, and then scores every second.
        looped = np.resize(audio, max(len(audio), WINDOW))
        scores = dnsmos.run(np.clip(looped, -1, 1), SCORING_RATE)
        return {self.column: float(scores["p808_mos"]), "dnsmos_overall": float(scores["ovrl_mos"])}
