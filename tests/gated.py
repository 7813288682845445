"""A model that stops part-way through lines starting with "Wait" until the test lets it go on.

It also says "typo" as "zypo", but only with the first seed, so that a retake mends that.
It always says "Ahab" as "Zhab", which only a pronunciation mends.
"""

import os
import re
import signal
import time
from dataclasses import dataclass
from pathlib import Path

from tests.doubles import RATE, FakeModel, fake_renderer, speak

GATE_S = 1.6


@dataclass(eq=False)
class GatedModel(FakeModel):
    home: Path = Path()

    def version(self, order, row):
        said = re.sub("(?i)ahab", "Zhab", order.speech.spoken)
        said = said if order.settings.seed else said.replace("typo", "zypo")
        return super().version(order, row) if said == order.speech.spoken else speak(said)

    def start(self, order, count):
        rows = super().start(order, count)
        text = order.line.text
        rows.gate = text.startswith("Wait") and self.home / f"gate-{text.split()[-1].strip('.')}"
        return rows

    def advance(self, batch):
        for item in batch:
            if item.rows.gate and item.rows.position == GATE_S * RATE:
                pass_gate(item.rows.gate)
        return super().advance(batch)


def pass_gate(gate):
    while not gate.exists():
        time.sleep(0.02)
    outcome = gate.read_text()
    gate.unlink()
    if outcome == "die":
        os.kill(os.getpid(), signal.SIGKILL)


def renderer(runtime):
    return fake_renderer(runtime, GatedModel(home=runtime.cache.parent))


def gated_line(label):
    """The label's last word names the gate, so no test can open another's."""
    return f"Wait here by the old stone bridge until the riders have gone past, said {label}."
