"""Quality from reward terms, and a whole take's scores from its passages'."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import TypeVar

from takesmith.engine.scoring.protocol import Word
from takesmith.engine.scoring.words import Alignment, Target
from takesmith.engine.take import ROUNDING_S, Flaw, Mismatch, Phoneme, Scores

Place = TypeVar("Place", Mismatch, Flaw)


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


def word_scores(
    styled: Scores, target: Target, words: Sequence[Word], alignment: Alignment
) -> Scores:
    """Add the words that were heard to the scores of a passage's style."""
    return replace(
        styled,
        hypothesis=" ".join(word.text for word in words),
        wer=alignment.wer,
        cer=target.cer([word.text for word in words]),
        word_errors=alignment.errors,
        words=alignment.length,
        wrong_words=alignment.wrong_words,
        reward=reward(styled.style, alignment.wer),
        word_times=tuple((w.start_s, w.end_s) for w in words for _ in w.text.split()),
    )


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
    flaws = tuple(place for part in parts for place in part.flaws)
    is_timed = all(part.phonemes or not length_s for part, length_s in timed)
    phonemes = tuple(each for part in parts for each in part.phonemes) if is_timed else ()
    if any(part.wer is None for part in parts):
        return Scores(style=style, reward=style, terms=terms, flaws=flaws, phonemes=phonemes)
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
        mismatches=tuple(place for part in parts for place in part.mismatches),
        flaws=flaws,
        phonemes=phonemes,
    )


def placed(scores: Scores, start_s: float, end_s: float, since_s: float = 0) -> Scores:
    """The scores of audio that is moved, so that what lay at `since_s` lies at `start_s`."""

    def moved(seconds: float) -> float:
        return round(min(start_s + max(0.0, seconds - since_s), end_s), 3)

    def all_moved(places: Sequence[Place]) -> tuple[Place, ...]:
        return tuple(replace(p, start_s=moved(p.start_s), end_s=moved(p.end_s)) for p in places)

    return replace(
        scores,
        word_times=tuple((moved(start), moved(end)) for start, end in scores.word_times),
        mismatches=all_moved(scores.mismatches),
        flaws=all_moved(scores.flaws),
        phonemes=placed_phonemes(scores.phonemes, start_s, end_s, since_s),
    )


def placed_phonemes(
    phonemes: Sequence[Phoneme], start_s: float, end_s: float, since_s: float = 0, speed: float = 1
) -> tuple[Phoneme, ...]:
    """As `placed`, for audio that may be stretched too. Those that fall outside are left out."""

    def moved(seconds: float) -> float:
        return round(min(start_s + max(0.0, seconds - since_s) / speed, end_s), 3)

    found = (p._replace(start_s=moved(p.start_s), end_s=moved(p.end_s)) for p in phonemes)
    return tuple(each for each in found if each.end_s - each.start_s > 2 * ROUNDING_S)
