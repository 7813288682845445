"""What a report's figures come to, in words."""

from collections.abc import Iterator, Sequence

from takesmith.bench.compare import FEW_CASES, Comparison, Contrast, Effect
from takesmith.bench.findings import Findings


def conclusion(findings: Findings) -> list[str]:
    """A paragraph for each setting that was compared, or for each phase that compares nothing."""
    named = len(findings.comparisons) > 1
    return [
        f"{comparison.phase}: {text}" if named and comparison.phase else text
        for comparison in findings.comparisons
        for text in _paragraphs(comparison)
    ]


def _paragraphs(comparison: Comparison) -> Iterator[str]:
    if any(contrast.effects for contrast in comparison.contrasts):
        yield from (_contrast(contrast, comparison) for contrast in comparison.contrasts)
    else:
        takes, flagged, failed = (
            sum(summary.counts[name] for summary in comparison.summaries)
            for name in ("takes", "flagged", "failed")
        )
        lost = f" Lines that failed: {failed:,}." if failed else ""
        yield f"Takes that are flagged: {flagged:,} of {takes:,}.{lost} No settings are compared."


def _contrast(contrast: Contrast, comparison: Comparison) -> str:
    """It goes by the judges. The search's own scores flatter search, so they only stand in."""
    ours, theirs = f"“{contrast.setting}”", f"“{comparison.reference}”"
    quality = [e for e in contrast.effects.values() if e.metric.better and not e.metric.ratio_of]
    judged = [effect for effect in quality if effect.metric.kind == "judge"]
    effects = judged or [effect for effect in quality if effect.metric.kind == "selection"]
    ratio = contrast.time_ratio
    cost = f" It takes {ratio.value:.2f} times as long." if ratio else ""
    if not effects:
        return f"{ours} shares no scored lines with {theirs}.{cost}"
    if all(effect.cases < FEW_CASES for effect in effects):
        return f"There are too few cases to say whether {ours} is better than {theirs}.{cost}"
    verdicts = {"better": "better than", "worse": "worse than", "": "not clearly different from"}
    clauses = [
        f"{words} {theirs} in {_listed(some)}"
        for finding, words in verdicts.items()
        if (some := [effect for effect in effects if effect.finding == finding])
    ]
    caution = "" if judged else " No judge was used, so these are the search's own scores."
    return f"{ours} is {'; '.join(clauses)}.{cost}{caution}"


def _listed(effects: Sequence[Effect]) -> str:
    def named(effect: Effect) -> str:
        change = effect.metric.show_change(effect.change.value) + " points" * effect.metric.percent
        return f"{effect.metric.title} ({change})" if effect.finding else effect.metric.title

    return ", ".join(map(named, effects))
