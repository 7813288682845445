"""A voice's own delivery, from which the reward's terms count."""

import json
from contextlib import closing
from pathlib import Path
from statistics import median

from takesmith.engine.audio import join, resample
from takesmith.engine.keys import take_key, take_versions
from takesmith.engine.models.protocol import (
    Advance,
    ForkingModel,
    SpeechModel,
    Utterance,
    WholeTakeModel,
    settle,
)
from takesmith.engine.order import Order
from takesmith.engine.runtime import Runtime
from takesmith.engine.samples import sample_orders
from takesmith.engine.scoring.delivery.scorer import TYPICAL, contour, measure

FILE = "delivery.json"


def measure_usual(model: SpeechModel, order: Order, runtime: Runtime) -> dict[str, float] | None:
    """The median of each measure over some undirected sentences, which a voice says once."""
    if not model.measures_usual:
        return None
    samples = sample_orders(order)

    def build(folder: Path) -> None:
        said = [_say(model, sample) for sample in samples]
        rate = model.rate_for(order)
        contours = [(contour(resample(each.audio, rate)), each.phones) for each in said]
        found = [measure(level, pitch, phones) for (level, pitch), phones in contours]
        usual = {
            axis: median([each[axis] for each in found if axis in each] or [typical])
            for axis, typical in TYPICAL.items()
        }
        (folder / FILE).write_text(json.dumps(usual))

    key = take_key(samples[0], take_versions(samples[0], model.fingerprint))
    return json.loads((runtime.prepared(f"delivery-{key[:16]}", build) / FILE).read_bytes())


def _say(model: SpeechModel, order: Order) -> Utterance:
    if isinstance(model, WholeTakeModel):
        return model.say(order, 0)
    assert isinstance(model, ForkingModel)
    with closing(model.start(order, 1)) as rows:
        chunk = settle(model.advance([Advance(rows, order.cap_ms)])[0][0])
    return Utterance(join([chunk.settled, chunk.tail]), chunk.phones)
