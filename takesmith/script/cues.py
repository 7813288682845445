"""Subtitle cues as a voice needs them: who speaks, whole sentences, and the time that each has."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import Any

from takesmith.engine.directions.parser import SEPARATOR
from takesmith.engine.line import Line, SubtitleCue
from takesmith.script.report import FilePlace

MAX_SPARE_S = 1.5  # a line that ran on for longer would no longer belong to its picture
MAX_BREATH_GAP_S = 0.5  # a longer gap between two cues is a pause that the picture needs
MAX_BREATH_S = 15.0  # captions with no punctuation would otherwise become one endless line
MAX_BREATH_CHARS = 300

_CLOSERS = r"""[\s"'”’»«“」』)\]*_]*$"""
_FINISHED = re.compile(r"(?:[.!?。！？؟।…—–-])" + _CLOSERS)
_FULL_STOP = re.compile(r"(?:(?<!\.)\.|[。।])" + _CLOSERS)
_TITLE = re.compile(r"\b(?:Mr|Mrs|Ms|Dr)\.$")
_COMMA = re.compile(r"[,;:，、،]$")
_TRAILS_OFF, _PICKS_UP = re.compile(r"\s*(?:\.\.\.|…)$"), re.compile(r"^(?:\.\.\.|…)\s*")
_UNSPACED = re.compile(r"[\u3001-\u30ff\u4e00-\u9fff\uff01-\uff65]{2}")
_SAME_VOICE = ("voice", "language", "case", "chapter")

Placed = tuple[Line, FilePlace]


def name_speakers(cues: Sequence[Sequence[dict[str, Any]]]) -> None:
    """Fill in the speaker of each cue's turns: None goes on, and an empty name takes over.

    A speaker holds until another is named, and a dash hands over to the one who spoke before.
    """
    named = {t["speaker"].casefold(): t["speaker"] for turns in cues for t in turns if t["speaker"]}
    speaking = before = last_text = ""  # an empty name is someone whom the file has not named
    for turns in cues:
        for index, turn in enumerate(turns):
            text, speaker = turn["text"].strip(), turn["speaker"]
            if speaker == "" and text:
                following = "".join(t["speaker"] or "" for t in turns[index + 1 : index + 2])
                other = before or _only_other(speaking, named)
                is_answered = bool(other) and following.casefold() == other.casefold()
                goes_on = index == 0 and (is_answered or _picks_up(last_text, text))
                speaker = speaking if goes_on else other
            elif not speaker:
                speaker = speaking
            if speaker.casefold() != speaking.casefold():
                speaking, before = speaker, speaking
            turn["speaker"], last_text = speaker, text or last_text


def _only_other(speaking: str, named: dict[str, str]) -> str:
    """In a file that names just two people, whoever answers one is the other."""
    is_pair = len(named) == 2 and speaking
    return next(n for key, n in named.items() if key != speaking.casefold()) if is_pair else ""


def _picks_up(first: str, second: str) -> bool:
    is_lower = _PICKS_UP.sub("", second)[:1].islower()
    return bool(first) and is_lower and _is_one_sentence(first, second)


def join_sentences(placed: Sequence[Placed]) -> Iterator[Placed]:
    """Make one line of a sentence that runs over several cues. It has the first cue's id."""
    current, last_place = placed[0], placed[0][1]
    for line, place in placed[1:]:
        # Two lines from one place are two speakers who share a cue.
        if place != last_place and _continues(current[0], line):
            current = _joined(current[0], line), current[1]
        else:
            yield current
            current = line, place
        last_place = place
    yield current


def _continues(first: Line, second: Line) -> bool:
    if not (first.cue and second.cue):
        return False
    return (
        0 <= round(second.cue.start_s - first.cue.end_s, 3) <= MAX_BREATH_GAP_S
        and second.cue.end_s - first.cue.start_s <= MAX_BREATH_S
        and len(first.text) + len(second.text) < MAX_BREATH_CHARS
        and (first.speaker or "").casefold() == (second.speaker or "").casefold()
        and _adds_nothing(second.direction, first.direction)
        and all(getattr(second, name) in (None, getattr(first, name)) for name in _SAME_VOICE)
        and _is_one_sentence(first.text, second.text)
    )


def _adds_nothing(direction: str | None, earlier: str | None) -> bool:
    """The rest of a sentence may have the cast's direction, to which its start added a note."""
    return direction in (None, earlier) or (earlier or "").startswith(f"{direction}{SEPARATOR}")


def _is_one_sentence(first: str, second: str) -> bool:
    if _TRAILS_OFF.search(first):
        return _PICKS_UP.sub("", second)[:1].islower()
    if _FINISHED.search(first) and not _TITLE.search(first):
        return False
    if unicodedata.category(second[0]) == "Lo" or _UNSPACED.fullmatch(first[-1] + second[0]):
        # With no capitals, only punctuation shows it. Many captions have "?" but no full stops.
        return bool(_COMMA.search(first) or _FULL_STOP.search(second))
    # A capital may begin a name. It begins a sentence only in captions that have no full stops.
    return not second[0].isupper() or bool(_COMMA.search(first) or _FINISHED.search(second))


def joined_templates(
    templates: Mapping[str, str], cues: Sequence[Line], joined: Sequence[Line]
) -> dict[str, str]:
    """The templates of the joined lines, given those of the cues that they were made from."""
    starts = {line.id for line in joined}
    sentences: list[list[Line]] = []
    for cue in cues:
        if cue.id in starts:
            sentences.append([])
        sentences[-1].append(cue)
    return {
        parts[0].id: reduce(_joined_text, (templates.get(cue.id, cue.text) for cue in parts))
        for parts in sentences
        if any(cue.id in templates for cue in parts)
    }


def _joined_text(before: str, after: str) -> str:
    if _PICKS_UP.search(after):  # such dots only say that the sentence goes on
        before, after = _TRAILS_OFF.sub("", before), _PICKS_UP.sub("", after)
    space = "" if _UNSPACED.fullmatch(before[-1:] + after[:1]) else " "
    return before + space + after


def _joined(first: Line, second: Line) -> Line:
    joined = {
        "text": _joined_text(first.text, second.text),
        "pronunciations": first.pronunciations | second.pronunciations,
        "cue_end_s": second.cue_end_s,
        "cues": (*(first.cues or [first.cue]), second.cue),
    }
    return first.model_copy(update=joined)


def with_spare_time(lines: Sequence[Line]) -> list[Line]:
    """Give each cued line the silence after its cue, unless it states a `spare_s` of its own."""
    cued = sorted((line.cue, index) for index, line in enumerate(lines) if line.cue)
    timed = list(lines)
    for index, spare_s in _silences(cued):
        if lines[index].spare_s is None:
            timed[index] = lines[index].model_copy(update={"spare_s": spare_s})
    return timed


def _silences(cued: Sequence[tuple[SubtitleCue, int]]) -> Iterator[tuple[int, float]]:
    """Each silence between cues, with the line that ends last before it, if only one does."""
    end_s = -1.0
    last: list[int] = []
    for cue, index in [*cued, (SubtitleCue(float("inf"), float("inf"), ""), -1)]:
        if cue.start_s > end_s and len(last) == 1:
            yield last[0], round(min(cue.start_s - end_s, MAX_SPARE_S), 3)
        if cue.end_s > end_s:
            end_s, last = cue.end_s, []
        if cue.end_s == end_s:
            last.append(index)
