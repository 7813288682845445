"""Models that measure stored takes and have no part in choosing them."""

import pkgutil
from dataclasses import dataclass
from typing import TYPE_CHECKING

from takesmith.bench.metrics import column_prefix
from takesmith.engine.plugins import Registry

if TYPE_CHECKING:
    from takesmith.bench.judges.base import Judge
    from takesmith.engine.renderer import Renderer


@dataclass(frozen=True)
class JudgeSpec:
    """What can be known of a judge without loading it."""

    name: str
    loader: str  # "module:class", a Judge that is imported only when it is asked for
    column: str  # the score that every judged take has, if only as None


def _recogniser(name: str) -> JudgeSpec:
    return JudgeSpec(name, f"{__name__}.words:Words", f"{column_prefix(name)}wer")


PARAKEET = _recogniser("parakeet")
WHISPER_SMALL = _recogniser("whisper-small")
WHISPER_BASE = _recogniser("whisper-base")
WHISPER_TINY = _recogniser("whisper-tiny")
DELIVERY = JudgeSpec("delivery", f"{__name__}.delivery:DeliveryJudge", "delivery")
NATURALNESS = JudgeSpec("naturalness", f"{__name__}.naturalness:Naturalness", "naturalness")
SPEAKER = JudgeSpec("speaker", f"{__name__}.speaker:Speaker", "speaker_steadiness")
EMOTION = JudgeSpec("emotion", f"{__name__}.emotion:Emotion", "emotion")

JUDGES = Registry("takesmith.judges", JudgeSpec)


def load_judge(name: str, renderer: "Renderer") -> "Judge":
    return pkgutil.resolve_name(JUDGES[name].loader)(name, renderer)
