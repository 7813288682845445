"""SRT and WebVTT.

pysubs2 reads the times and the override codes. Its whole-file readers are not used, because they
keep no row numbers and give notes, cue names and mistyped timings back as text to speak.
"""

import html
import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from takesmith.engine.line import MAX_TEXT_CHARS
from takesmith.errors import InputError
from takesmith.script.report import Place
from takesmith.script.source import Row, Source, move_directions

_TIME = r"(?:(\d{1,4}):)?([0-5]?\d):([0-5]?\d)[.,](\d{1,3})(?!\d)"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}")
_MEANT_AS_TIMING = re.compile(r"\s*\d+:\d[\d:.,]*\s*(?:[-–—]*>|[-–—]+\s*\d+:\d+:)|\s*-->\s*\d+:\d")
_VTT_BLOCK = re.compile(r"WEBVTT|NOTE(?:\s|$)|(?:STYLE|REGION)\s*$")

_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_TAG = re.compile(r"<rt>[^<]*|</?[A-Za-z][\w.-]*+(?:\s[^<>=]*=[^<>]*|\s[\w-]+)?\s*/?>|<\d[\d:.]*>")
_DASH = re.compile(r"(?:[-–—](?![-\d])|>>)\s*")
# Where everything is in capitals, a name cannot be told from words before a colon.
_LABEL = re.compile(r"([A-Z][A-Z.' -]{1,30}(?: ?#?\d)?):(?:\s+(?=.*[a-z])|$)")


class _Cue(NamedTuple):
    place: Place
    timing: str
    rows: list[str]


def read_subtitles(source: Source) -> Iterator[Row]:
    for cue in _cues(source):
        with source.report.at(cue.place):
            yield from _lines(cue)


def _cues(source: Source) -> list[_Cue]:
    is_vtt = source.text.lstrip().startswith("WEBVTT")
    cues: list[_Cue] = []
    for block in _blocks(source):
        place, first = block[0]
        if _MEANT_AS_TIMING.match(first):
            cues.append(_Cue(place, first, [row for _, row in block[1:]]))
        elif cues and not is_vtt and not first.isdigit():
            cues[-1].rows.extend(row for _, row in block)  # an empty row inside an SRT cue
        elif not _VTT_BLOCK.match(first):
            source.report.warn(place, "skipped, as it belongs to no cue")
    return cues


def _blocks(source: Source) -> Iterator[list[tuple[Place, str]]]:
    """Runs of rows that end at an empty row or before a timing, without cue numbers and names."""
    block: list[tuple[Place, str]] = []
    for place, row in source.rows():
        row = row.strip()
        is_timing = _MEANT_AS_TIMING.match(row)
        is_name = len(block) == 1 and not _MEANT_AS_TIMING.match(block[0][1])
        if is_timing and block and (is_name or block[-1][1].isdigit()):
            block.pop()
        if block and (is_timing or not row):
            yield block
            block = []
        if row:
            block.append((place, row))
    if block:
        yield block


def _lines(cue: _Cue) -> Iterator[Row]:
    """A line for each speaker. They share the cue's time by how much each says."""
    start, end = _times(cue.timing)
    if sum(map(len, cue.rows)) > MAX_TEXT_CHARS:
        raise InputError(f"the cue has more than {MAX_TEXT_CHARS:,} characters")
    lines = [Row(cue.place, turn) for turn in _turns(cue.rows)]
    for line in lines:
        move_directions(line.fields, brackets_are_notes=True)
    sizes = list(accumulate((len(line.fields["text"].strip()) or 1 for line in lines), initial=0))
    edges = [round(start + (end - start) * size / sizes[-1]) / 1000 for size in sizes]
    for line, (begins, ends) in zip(lines, pairwise(edges), strict=True):
        line.fields.update(cue_start_s=begins, cue_end_s=ends)
        yield line


def _times(timing: str) -> tuple[int, int]:
    from pysubs2.time import timestamp_to_ms

    if not (match := _TIMING.match(timing)):
        raise InputError("cannot read the timing; write it as 00:01:02,500 --> 00:01:04,000")
    start, end = timestamp_to_ms(match.groups("0")[:4]), timestamp_to_ms(match.groups("0")[4:])
    if end < start:
        raise InputError("the cue ends before it starts")
    return start, end


def _turns(rows: list[str]) -> list[dict[str, str]]:
    """A voice tag, a leading dash or a NAME: starts another speaker's turn."""
    turns: list[tuple[str, list[str]]] = [("", [])]
    for row in rows:
        for part in re.split(r"(?=<v[\s.])", row):
            speaker, text = _speaker_and_text(part)
            if speaker is not None and (turns[-1][1] or speaker):
                turns.append((speaker, []))
            if text:
                turns[-1][1].append(text)
    spoken = [{"speaker": speaker, "text": " ".join(texts)} for speaker, texts in turns if texts]
    return spoken or [{"text": ""}]


def _speaker_and_text(part: str) -> tuple[str | None, str]:
    """The speaker is None if the turn goes on, and empty if someone unnamed takes over."""
    from pysubs2 import SSAEvent

    text = html.unescape(_TAG.sub("", _VOICE.sub("", re.sub(r"(?i)<br ?/?>", " ", part))))
    text = SSAEvent(text=text).plaintext.replace("♪", " ").replace("♫", " ").strip()
    speaker = None
    if dash := _DASH.match(text):
        speaker, text = "", text[dash.end() :]
    if voice := _VOICE.match(part):
        speaker = html.unescape(voice[1])
    elif label := _LABEL.match(text):
        speaker, text = label[1], text[label.end() :]
    return speaker, text
