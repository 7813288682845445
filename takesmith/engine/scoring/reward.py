"""Quality from reward terms, and a whole take's scores from its passages'."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from takesmith.engine.take import Scores


def quality(terms: Mapping[str, float], weights: Mapping[str, float]) -> float | None:
    """The weighted mean of the terms that were measured, or None if there are none."""
    counted = [name for name in terms if weights.get(name)]
    if not counted:
        return None
    clipped = [min(1.0, max(0.0, terms[name])) for name in counted]
    return fmean(clipped, [weights[name] for name in counted])


def reward(style: float | None, wer: float | None) -> float:
    """Quality times the intelligibility gate. What is not measured counts for nothing."""
    return (1.0 if style is None else style) * max(0.0, 1 - (wer or 0))


def combine(
    parts: Sequence[Scores], seconds: Sequence[float], weights: Mapping[str, float]
) -> Scores:
    """Word errors add up, and terms are averaged over time."""
    if len(parts) == 1:
        return parts[0]
    timed = list(zip(parts, seconds, strict=True))
    terms = {
        name: fmean(
            *zip(*((p.terms[name], s + 1e-9) for p, s in timed if name in p.terms), strict=True)
        )
        for name in {name: None for part in parts for name in part.terms}
    }
    style = quality(terms, weights)
    if parts[0].wer is None:
        return Scores(style=style, reward=style, terms=terms)
    errors, counts = sum(p.word_errors or 0 for p in parts), [p.words or 1 for p in parts]
    return Scores(
        hypothesis=" ".join(part.hypothesis for part in parts if part.hypothesis),
        wer=errors / sum(counts),
        cer=fmean([part.cer or 0 for part in parts], counts),
        word_errors=errors,
        words=sum(counts),
        wrong_words=tuple(word for part in parts for word in part.wrong_words),
        style=style,
        reward=reward(style, errors / sum(counts)),
        terms=terms,
        word_times=tuple(times for part in parts for times in part.word_times),
    )


def placed(scores: Scores, start_s: float, end_s: float) -> Scores:
    """A passage's scores, with its word times counted from the start of the take."""

    def in_take(seconds: float) -> float:
        return round(min(start_s + max(0.0, seconds), end_s), 3)

    return replace(scores, word_times=tuple((in_take(a), in_take(b)) for a, b in scores.word_times))
