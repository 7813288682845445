"""Cutting a line's speech into passages that a model can say at once, and the pauses between."""

from collections.abc import Iterator
from itertools import accumulate, groupby

from takesmith.engine.text.punctuation import closing_mark
from takesmith.engine.text.speech import Cue, Part, Pause, Speech, SpokenWord, spoken_form

_CONJUNCTIONS = frozenset(
    "and but or so because although though while when where which who until".split()
)


def split(speech: Speech, max_chars: int) -> list[Speech | Pause]:
    """Cut at pause tags, and at sense boundaries wherever a passage would be too long."""
    pieces: list[Speech | Pause] = []
    waiting: list[Part] = []  # cues that have no words yet
    for is_silence, parts in groupby(speech.parts, lambda part: part.kind == "silence"):
        if is_silence:
            pieces += [part for part in parts if isinstance(part, Pause)]
            continue
        waiting += parts
        if any(isinstance(part, SpokenWord) for part in waiting):
            pieces += _passages(speech, waiting, max_chars)
            waiting = []
    if waiting and pieces:
        last, passage = [(at, p) for at, p in enumerate(pieces) if isinstance(p, Speech)][-1]
        pieces[last] = speech.only([*passage.parts, *waiting])
    return pieces


def _passages(speech: Speech, parts: list[Part], max_chars: int) -> Iterator[Speech | Pause]:
    sizes = (len(spoken_form(part)) if isinstance(part, SpokenWord) else 0 for part in parts)
    offsets, start = list(accumulate(sizes, initial=0)), 0
    while start < len(parts):
        end = _cut(parts, offsets, start, max_chars)
        yield speech.only(parts[start:end])
        if end < len(parts) and isinstance(pause := parts[end], Pause):
            yield pause
            end += 1
        start = end


def _cut(parts: list[Part], offsets: list[int], start: int, max_chars: int) -> int:
    """The end of the next passage: the best kind of boundary that leaves no scrap either side."""
    limit = offsets[start] + max_chars + 1  # the last word's space does not count
    if offsets[-1] <= limit:
        return len(parts)
    scrap = max_chars // 10
    places: list[tuple[bool, bool, int, int]] = []
    for end in range(start + 1, len(parts)):
        word = parts[end - 1]
        if not isinstance(word, SpokenWord) or offsets[end] == offsets[-1]:
            continue
        if offsets[end] > limit and places:
            break
        is_roomy = offsets[start] + scrap < offsets[end] <= offsets[-1] - scrap
        is_timed = _is_within_duration(parts, start, end)
        places.append((not is_timed, is_roomy, _strength(word, parts[end]), end))
    return max(places)[-1] if places else len(parts)


def _strength(word: SpokenWord, following: Part) -> int:
    """How natural it is to stop after this word."""
    mark = closing_mark(word.after)
    if following.kind == "sentence" or (isinstance(following, Cue) and mark in (".", "!", "?")):
        return 5
    if mark or isinstance(following, Cue):
        return 3 if mark == "," else 4
    if " " not in word.after:  # within "well-known", or between two Chinese characters
        return 0
    return 2 if isinstance(following, SpokenWord) and following.said in _CONJUNCTIONS else 1


def _is_within_duration(parts: list[Part], start: int, end: int) -> bool:
    """Whether a cut here would part some words from the cue that says how long they take."""
    cues = [part for part in parts[start:end] if isinstance(part, Cue)]
    following = next(part for part in parts[end:] if not isinstance(part, Pause))
    return bool(cues) and cues[-1].kind == "duration" and isinstance(following, SpokenWord)
