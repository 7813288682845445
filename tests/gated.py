"""A model that stops part-way through lines starting with "Wait" until the test lets it go on."""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

from tests.doubles import RATE, FakeModel, fake_renderer

GATE_S = 1.6


@dataclass(eq=False)
class GatedModel(FakeModel):
    gate: Path = Path()

    def start(self, order, count):
        rows = super().start(order, count)
        rows.gated = order.line.text.startswith("Wait")
        return rows

    def advance(self, batch):
        if any(item.rows.gated and item.rows.position == GATE_S * RATE for item in batch):
            self.pass_gate()
        return super().advance(batch)

    def pass_gate(self):
        while not self.gate.exists():
            time.sleep(0.02)
        outcome = self.gate.read_text()
        self.gate.unlink()
        if outcome == "die":
            os.kill(os.getpid(), signal.SIGKILL)


def renderer(runtime):
    return fake_renderer(runtime, GatedModel(gate=runtime.cache.parent / "gate"))


def gated_line(label):
    return f"Wait here by the old stone bridge until the riders have gone past, said {label}."
