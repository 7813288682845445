"""What studies measure, who measured it, and which way is better."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from takesmith.engine.settings import RecogniserName

Kind = Literal["judge", "selection", "cost"]
KINDS: dict[Kind, str] = {
    "judge": "Independent judges",
    "selection": "The search's own scores",
    "cost": "Cost",
}

WORD_JUDGES = [
    "consensus",
    "wav2vec2",
    *(name for name in get_args(RecogniserName) if name != "none"),
]

# How much worse than its baseline a run may be, unless its suite says otherwise.
THRESHOLDS = {
    "wer": 0.01,
    "speed": 0.15,  # a share of the baseline's time
    "naturalness": 0.1,
    "delivery": 0.2,
    "speaker_similarity": 0.03,
    "speaker_steadiness": 0.05,
    "emotion": 0.05,
}


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    kind: Kind
    better: int = 0  # 1 if more is better, -1 if less, 0 if neither
    digits: int = 2
    percent: bool = False
    ratio_of: tuple[str, str] | None = None  # two columns to sum and divide; else the name's mean

    @property
    def columns(self) -> tuple[str, ...]:
        return self.ratio_of or (self.name,)

    def parts(self, row: Mapping[str, Any]) -> tuple[float, float] | None:
        """What this take adds above and below the line, if it was measured."""
        above, below, *_ = (*(row.get(column) for column in self.columns), 1)
        return (above, below) if above is not None and below else None

    def version(self, row: Mapping[str, Any]) -> str | None:
        """Scores compare only if they agree in this."""
        if self.kind == "judge":
            return row.get(f"{self.columns[0]}.version")
        normaliser = self.kind == "selection" and (row["versions"] or {}).get("normaliser")
        return f"normaliser {normaliser}" if normaliser else None

    def show(self, value: float | None) -> str:
        if value is None:
            return "–"
        return f"{value:.{self.digits}{'%' if self.percent else 'f'}}"

    def show_change(self, change: float) -> str:
        """A change in a percentage is given in points."""
        shown = change * (100 if self.percent else 1)
        # One too small for the usual digits gets a few more, so that its sign is not lost.
        digits = next((d for d in range(self.digits, self.digits + 3) if round(shown, d)), None)
        return f"{shown:+z.{self.digits if digits is None else digits}f}"


def column_prefix(recogniser: str) -> str:
    return recogniser.replace("-", "_") + "_"


def _error_rates(prefix: str, title: str, kind: Kind) -> list[Metric]:
    counts = (f"{prefix}word_errors", f"{prefix}words")
    return [
        Metric(f"{prefix}wer", f"{title} WER", kind, -1, 1, True),
        Metric(f"{prefix}corpus_wer", f"{title} corpus WER", kind, -1, 1, True, counts),
    ]


METRICS = {
    metric.name: metric
    for metric in (
        *(m for name in WORD_JUDGES for m in _error_rates(column_prefix(name), name, "judge")),
        Metric("delivery", "Judged delivery", "judge", 1),
        Metric("naturalness", "Naturalness", "judge", 1),
        Metric("speaker_similarity", "Speaker similarity", "judge", 1, 3),
        Metric("speaker_steadiness", "Speaker steadiness", "judge", 1, 3),
        Metric("emotion", "Emotion rank", "judge", 1),
        *_error_rates("", "Own", "selection"),
        Metric("reward", "Reward", "selection", 1, 3),
        Metric("style", "Style", "selection", 1, 3),
        Metric("search_s", "Seconds a take", "cost", -1),
        Metric("rtf", "RTF", "cost", -1, ratio_of=("search_s", "audio_s")),
        Metric("tokens_per_s", "Tokens a second", "cost", 1, 1),
        Metric("first_commit_s", "First commit, s", "cost", -1),
    )
}
