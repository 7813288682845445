"""Models that measure stored takes and have no part in choosing them."""

import pkgutil
from typing import TYPE_CHECKING, NamedTuple

from takesmith.bench.metrics import RECOGNISERS, column_prefix

if TYPE_CHECKING:
    from takesmith.bench.judges.base import Judge
    from takesmith.engine.renderer import Renderer


class Entry(NamedTuple):
    loader: str  # imported only when it is asked for, because most judges load models
    column: str  # the score that every judged take has, if only as None


JUDGES = {
    **{name: Entry("words:Words", f"{column_prefix(name)}wer") for name in RECOGNISERS},
    "delivery": Entry("delivery:DeliveryJudge", "delivery"),
    "naturalness": Entry("naturalness:Naturalness", "naturalness"),
    "speaker": Entry("speaker:Speaker", "speaker_steadiness"),
    "emotion": Entry("emotion:Emotion", "emotion"),
}


def load_judge(name: str, renderer: "Renderer") -> "Judge":
    return pkgutil.resolve_name(f"{__name__}.{JUDGES[name].loader}")(name, renderer)
