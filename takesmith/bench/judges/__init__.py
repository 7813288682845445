"""Models that measure stored takes and have no part in choosing them."""

import pkgutil
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from takesmith.bench.metrics import METRICS, Metric, column_prefix
from takesmith.engine.plugins import Registry
from takesmith.errors import InputError
from takesmith.extras import TORCH, require

if TYPE_CHECKING:
    from takesmith.bench.judges.base import Judge
    from takesmith.engine.renderer import Renderer


@dataclass(frozen=True)
class JudgeSpec:
    """What can be known of a judge without loading it."""

    name: str
    loader: str  # "module:class", a Judge that is imported only when it is asked for
    column: str  # the score that every judged take has, if only as None
    needs: tuple[str, ...] = ()  # the modules that it imports beyond the base install
    better: int = 1  # for a plugin's column: 1 if more is better, -1 if less, 0 if neither


def _recogniser(name: str, needs: tuple[str, ...] = TORCH) -> JudgeSpec:
    return JudgeSpec(name, f"{__name__}.words:Words", f"{column_prefix(name)}wer", needs)


PARAKEET = _recogniser("parakeet", needs=())
WHISPER_SMALL = _recogniser("whisper-small")
WHISPER_BASE = _recogniser("whisper-base")
WHISPER_TINY = _recogniser("whisper-tiny")
WAV2VEC2 = JudgeSpec("wav2vec2", f"{__name__}.wav2vec2:Wav2Vec2Words", "wav2vec2_wer", TORCH)
CONSENSUS = JudgeSpec("consensus", f"{__name__}.consensus:Consensus", "consensus_wer", TORCH)
DELIVERY = JudgeSpec("delivery", f"{__name__}.delivery:DeliveryJudge", "delivery", ("parselmouth",))
NATURALNESS = JudgeSpec(
    "naturalness", f"{__name__}.naturalness:Naturalness", "naturalness", ("speechmos", "librosa")
)
SPEAKER = JudgeSpec(
    "speaker", f"{__name__}.speaker:Speaker", "speaker_steadiness", ("torch", "speechbrain")
)
EMOTION = JudgeSpec("emotion", f"{__name__}.emotion:Emotion", "emotion", TORCH)

JUDGES = Registry("takesmith.judges", JudgeSpec)


def all_metrics() -> dict[str, Metric]:
    """The built-in metrics, and the column of each judge that a plugin adds."""
    added = (judge for judge in JUDGES.working() if judge.column not in METRICS)
    return {j.column: Metric(j.column, j.name, "judge", j.better) for j in added} | METRICS


def require_judges(names: Iterable[str]) -> None:
    """Raise an error unless each is a judge that this install can run."""
    for name in names:
        if name not in JUDGES:
            raise InputError(f"There is no judge {name}; choose from {', '.join(JUDGES)}")
        require(JUDGES[name].needs, f"The judge {name}")


def load_judge(name: str, renderer: "Renderer") -> "Judge":
    require_judges([name])
    return pkgutil.resolve_name(JUDGES[name].loader)(name, renderer)
