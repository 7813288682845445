"""Whether a run is worse than its baseline by more than the threshold and the noise.

A loss that is over the threshold and within the noise is inconclusive, and calls for more seeds.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from takesmith.bench.compare import usable
from takesmith.bench.metrics import METRICS, THRESHOLDS, Metric
from takesmith.bench.pairing import same_words
from takesmith.bench.statistics import Floats, noise_over_cases, noise_over_seeds
from takesmith.bench.study import Study, group, name_some, versions
from takesmith.bench.verdict import Check, Outcome
from takesmith.db.results import Row
from takesmith.worker.calibration import CALIBRATION

# The chance that luck alone raises an alarm in a run. It is shared among the run's checks, and
# among the times that each can be made: once at first, and again after every round of more seeds.
FALSE_ALARM = 0.01
EXTRA_ROUNDS = 3  # each doubles the seeds of the settings that are still in doubt
SPEED = Metric("speed", "Time", "cost", -1, 1, True, ratio_of=("search_s", CALIBRATION))
UNHEARD = "nothing listened to them. Give the suite a recogniser, or a judge such as parakeet"

# For each line of a case: how bad each take is, and the weights that give run less baseline.
Cases = dict[str, list[tuple[Floats, Floats]]]


@dataclass(frozen=True)
class PairedRuns:
    """One metric of one setting, in a run and in its baseline."""

    phase: str
    setting: str
    metric: Metric
    rows: list[Row]
    baseline: list[Row]

    def check(self, threshold: float, chance: float) -> Check:
        if reason := self.unlike():
            return self.result("incomparable", reason)
        cases = self.cases()
        losses = {
            case: fmean(badness @ weights for badness, weights in lines)
            for case, lines in cases.items()
        }
        loss = fmean(losses.values()) if losses else 0.0
        over = self.plain(loss) > threshold
        if len(cases) < 2 and not over:
            return self.result("skipped", "it takes two cases to tell a change from noise")
        # Either test may raise the alarm, so each gets half of the chance. The second is slow.
        noise = noise_over_cases(list(losses.values()), chance / 2)
        if over and loss <= noise:
            noise = min(noise, noise_over_seeds(_weighted_lines(cases), chance / 2))
        change = self.plain(-loss * self.metric.better)
        message = self.describe(change, threshold, self.plain(noise), len(cases))
        figures = {"change": change, "threshold": threshold, "noise": self.plain(noise)}
        if not over:
            return self.result("passed", message, **figures)
        if loss <= noise and self.repeats_baseline():
            message += "; luck, since the baseline's seeds give the same takes as before"
            return self.result("passed", message, **figures)
        worst = sorted(losses, key=losses.__getitem__, reverse=True)
        named = [case for case in worst if self.plain(losses[case]) > threshold]
        outcome: Outcome = "regressed" if loss > noise else "inconclusive"
        return self.result(
            outcome, f"{message}; worst in {name_some(named)}", cases=named, **figures
        )

    def repeats_baseline(self) -> bool:
        """Whether every line shares a seed with the baseline, and gives the same take with each.

        Then the two runs differ only in their seeds. That says nothing about their speed.
        """
        now, before = (
            {(same_words(r), r["seed"]): (r["pcm_sha256"], self.metric.parts(r)) for r in side}
            for side in (self.rows, self.baseline)
        )
        shared = now.keys() & before.keys()
        lines = {line for line, _ in now} & {line for line, _ in before}
        same = all(now[key] == before[key] for key in shared)
        return self.metric is not SPEED and same and lines == {line for line, _ in shared}

    def result(self, outcome: Outcome, message: str, **figures: object) -> Check:
        about = {"phase": self.phase, "setting": self.setting, "metric": self.metric.name}
        return Check.model_validate({**about, "outcome": outcome, "message": message, **figures})

    def unlike(self) -> str | None:
        """Why the two sides cannot be set against each other."""
        if not any(map(self.metric.parts, self.baseline)):
            return "the baseline has no such score"
        if not any(map(self.metric.parts, self.rows)):
            return "no take of the run could be given this score"
        now, before = (self.measured_with(side) for side in (self.rows, self.baseline))
        if len({*now, *before}) > 1:
            return f"measured with {'; '.join(now)}, but the baseline with {'; '.join(before)}"
        return None

    def measured_with(self, side: list[Row]) -> list[str]:
        if self.metric is not SPEED:
            return versions(self.metric, side)
        # The calibration allows for another processor, but says nothing of a GPU.
        return sorted({"cpu" if r["device"] == "cpu" else r["hardware"] for r in side if r["take"]})

    def cases(self) -> Cases:
        """The lines that both runs have. Their seeds need not be the same."""
        now, before = (
            group(usable(side, self.metric), same_words) for side in (self.rows, self.baseline)
        )
        cases = defaultdict(list)
        for ours, theirs in ((now[line], before[line]) for line in now if line in before):
            weights = [1 / len(ours)] * len(ours) + [-1 / len(theirs)] * len(theirs)
            badness = [self.badness(row) for row in ours + theirs]
            cases[ours[0]["case"]].append((np.array(badness), np.array(weights)))
        return cases

    def badness(self, row: Row) -> float:
        """Times are averaged as logarithms, so that every case counts by its own factor."""
        if self.metric is SPEED:
            return math.log(row["search_s"] / row[CALIBRATION])
        return -self.metric.better * row[self.metric.name]

    def plain(self, difference: float) -> float:
        return math.expm1(difference) if self.metric is SPEED else difference

    def describe(self, change: float, threshold: float, noise: float, cases: int) -> str:
        unit = "%" if self.metric is SPEED else " points" * self.metric.percent
        limits = (self.metric.show_change(x).lstrip("+") + unit for x in (threshold, noise))
        changed = f"{self.metric.show_change(change)}{unit} over {cases} cases"
        return "{} (threshold {}, noise {})".format(changed, *limits)


def _weighted_lines(cases: Cases) -> Iterator[tuple[Floats, Floats]]:
    for lines in cases.values():
        yield from ((badness, weights / len(lines) / len(cases)) for badness, weights in lines)


def check_run(run: Study, baseline: Study, thresholds: Mapping[str, float]) -> list[Check]:
    limits = THRESHOLDS | dict(thresholds)
    trials, checks, earlier = [], [], baseline.phases()
    for phase, settings in run.phases().items():
        for setting, some in settings.items():
            if before := earlier.get(phase, {}).get(setting):
                watched = list(_watched(some, before))
                trials += [PairedRuns(phase, setting, metric, some, before) for metric in watched]
                checks.append(_check_lines(phase, setting, some, before))
                heard = any(metric.name.endswith("wer") for metric in watched)
                if not heard and any(row["take"] for row in some):
                    about = {"phase": phase, "setting": setting, "metric": "words"}
                    checks.append(Check(**about, outcome="unchecked", message=UNHEARD))
            else:
                about = {"phase": phase, "setting": setting, "metric": "lines"}
                checks.append(Check(**about, outcome="skipped", message="new since the baseline"))
    for trial in trials:
        threshold = limits["wer" if trial.metric.name.endswith("wer") else trial.metric.name]
        checks.append(trial.check(threshold, FALSE_ALARM / len(trials) / (1 + EXTRA_ROUNDS)))
    return sorted(checks, key=lambda check: (check.phase, check.setting))


def _watched(some: list[Row], before: list[Row]) -> Iterator[Metric]:
    """The judges' metrics and speed. The search's own WER stands in if no recogniser judged."""
    # A judge that listened to the run counts even if it can no longer score any take.
    judged = [
        m
        for m in METRICS.values()
        if m.kind == "judge"
        and not m.ratio_of
        and any(map(m.version, some))
        and any(map(m.parts, some + before))
    ]
    yield from judged
    if any(map(METRICS["wer"].parts, some)) and not any(
        metric.name.endswith("wer") for metric in judged
    ):
        yield METRICS["wer"]
    if any(map(SPEED.parts, some)):
        yield SPEED


def _check_lines(phase: str, setting: str, some: list[Row], before: list[Row]) -> Check:
    """Losing a line that the baseline rendered is never noise."""
    rendered = {same_words(row) for row in before if row["take"]}
    lost = sorted({row["case"] for row in some if not row["take"] and same_words(row) in rendered})
    return Check(
        phase=phase,
        setting=setting,
        metric="lines",
        outcome="regressed" if lost else "passed",
        message=f"no take for {name_some(lost)}" if lost else "none lost",
        cases=lost,
    )
