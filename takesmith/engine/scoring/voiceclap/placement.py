"""Whether the groan or laugh that a script asks for is heard at its place among the words.

The rule is that of Humaneness Voice's playground (runtime/burst_reward.py), with its defaults.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy.optimize import linear_sum_assignment

from takesmith.engine.models.moss.script import TOLERANCE_S, ScriptPart, onsets, spoken
from takesmith.engine.scoring.protocol import Word
from takesmith.engine.text.cues import burst_family

SETTLE_S = 0.12  # a burst is due this long after it should have ended
EXTRA_PENALTY = 0.15  # the most that a finished take loses for bursts that nobody asked for


@dataclass(frozen=True)
class Burst:
    """A burst that was heard."""

    start_s: float
    end_s: float
    confidence: float
    families: dict[str, float]  # the probability of each


@dataclass(frozen=True)
class _Slot:
    """Where in the audio a requested burst belongs."""

    request: ScriptPart
    start_s: float
    end_s: float


def burst_term(
    script: list[ScriptPart],
    heard: Sequence[Burst],
    words: Sequence[Word] | None,
    edge_s: float = math.inf,
) -> float | None:
    """The mean credit of the requests that are due by the edge. One burst serves one request.

    A finished take's edge is infinite. With no recogniser's words, the script's clock is used.
    """
    slots = list(_by_clock(script, edge_s) if words is None else _by_words(script, words, edge_s))
    if not slots:
        return None
    credit = np.array([[_credit(slot, burst) if slot else 0 for burst in heard] for slot in slots])
    earned = credit[linear_sum_assignment(credit, maximize=True)]
    extra = len(heard) - np.count_nonzero(earned) if math.isinf(edge_s) else 0
    return max(0.0, float(earned.sum() - EXTRA_PENALTY * min(extra, len(slots))) / len(slots))


def _by_clock(script: list[ScriptPart], edge_s: float) -> Iterator[_Slot]:
    for start_s, request in onsets(script, "burst"):
        if start_s + request.seconds + SETTLE_S <= edge_s:
            yield _Slot(request, start_s, start_s + request.seconds)


def _by_words(
    script: list[ScriptPart], words: Sequence[Word], edge_s: float
) -> Iterator[_Slot | None]:
    """The slots that are due. A finished take has None for a request whose word was never said."""
    said = _anchors(_tokens(spoken(script)), words)
    for index, request in enumerate(script):
        if request.kind != "burst":
            continue
        position = len(_tokens(spoken(script[:index])))
        left, right = said.get(position - 1), said.get(position)
        if position and not left:
            yield from [None] * math.isinf(edge_s)
            continue
        start_s = (left.end_s if left else 0) + _until_speech_s(script[:index][::-1])
        if right:
            end_s = right.start_s - _until_speech_s(script[index + 1 :])
            yield _Slot(request, start_s, max(start_s, end_s))
        elif start_s + request.seconds + SETTLE_S <= edge_s:
            yield _Slot(request, start_s, start_s + request.seconds)


def _until_speech_s(parts: list[ScriptPart]) -> float:
    return sum(part.seconds for part in takewhile(lambda part: part.kind != "speech", parts))


def _anchors(target: list[str], words: Sequence[Word]) -> dict[int, Word]:
    """The words that were heard exactly as they are written, by their position in the target."""
    timed = [word for word in words for _ in _tokens(word.text)]
    heard = [token for word in words for token in _tokens(word.text)]
    reached = min(
        range(len(target) + 1),
        key=lambda end: (Levenshtein.distance(target[:end], heard), abs(end - len(heard)), -end),
    )
    blocks = Levenshtein.editops(target[:reached], heard).as_matching_blocks()
    return {block.a + i: timed[block.b + i] for block in blocks for i in range(block.size)}


def _tokens(text: str) -> list[str]:
    return re.findall(r"[^\W_]+(?:'[^\W_]+)*", text.casefold().replace("’", "'"))


def _credit(slot: _Slot, burst: Burst) -> float:
    middle_s, length_s = (burst.start_s + burst.end_s) / 2, burst.end_s - burst.start_s
    timing = 1 - max(slot.start_s - middle_s, middle_s - slot.end_s, 0) / TOLERANCE_S
    # A long burst can be centred in its slot, and still run over the words beside it.
    inside_s = min(burst.end_s, slot.end_s + TOLERANCE_S) - max(
        burst.start_s, slot.start_s - TOLERANCE_S
    )
    shorter_s, longer_s = sorted((length_s, slot.request.seconds))
    # A sound that the classifier does not know is checked for its place alone.
    kind = burst.families.get(burst_family(slot.request.text) or "", 1.0)
    fit = max(0, timing) * max(0, inside_s) / length_s * math.sqrt(shorter_s / longer_s)
    return fit * burst.confidence * kind
