"""SRT, WebVTT and ASS.

pysubs2 reads ASS, and the times and override codes of the others. Its readers for those two are
not used, because they keep no row numbers and give notes, cue names and mistyped timings back as
text to speak.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

from takesmith.engine.line import MAX_TEXT_CHARS
from takesmith.errors import InputError
from takesmith.script.cues import name_speakers
from takesmith.script.formats.captions import turns
from takesmith.script.report import FilePlace
from takesmith.script.source import Row, Source, tidy
from takesmith.script.tags import report_tags

NOTE_SPANS_CUES = 3  # how many more cues a sound note may run on into
ROLLING_GAP_MS = 100
ROLLING_SHARE = 0.3  # of the cues must repeat the one before, or the repeats are real speech

_TIME = r"(?:(\d{1,4}):)?([0-5]?\d):([0-5]?\d)[.,](\d{1,3})(?!\d)"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}")
_MEANT_AS_TIMING = re.compile(r"\s*\d+:\d[\d:.,]*\s*(?:[-–—]*>|[-–—]+\s*\d+:\d+:)|\s*-->\s*\d+:\d")
_VTT_BLOCK = re.compile(r"WEBVTT|NOTE(?:\s|$)|(?:STYLE|REGION)\s*$")
# Any tag but a voice's.
_TAG = re.compile(
    r"<rt>[^<]*|<(?!v[\s.])/?[A-Za-z][\w.-]*+(?:\s[^<>=]*=[^<>]*|\s[\w-]+)?\s*/?>|<\d[\d:.]*>"
)
_UNSPOKEN_STYLE = re.compile(r"(?i)(?<![a-z])(?:signs?|songs?|karaoke|op|ed|typeset\w*)(?![a-z])")


@dataclass
class _Cue:
    place: FilePlace
    start_ms: int
    end_ms: int
    rows: list[str]


def read_subtitles(source: Source) -> Iterator[Row]:
    source.check_line_count(source.text.count("-->"))
    cues = []
    for place, timing, rows in _timed_blocks(source):
        with source.report.at(place):
            cues.append(_Cue(place, *_times(timing), _plain_rows(rows, source)))
    return _lines(_unrolled(cues), source)


def read_ass(source: Source) -> Iterator[Row]:
    """The Name field gives the speaker. Signs, songs and drawings are left out."""
    from pysubs2 import SSAFile

    with source.reading_as("ASS subtitles"):
        events = SSAFile.from_string(source.text, format_="ass").events
    rows = source.rows()
    places = (place for place, row in rows if row.strip().startswith(("Dialogue:", "Comment:")))
    cues = {}  # a line that is drawn in several layers is said once
    for place, event in zip(places, events, strict=True):
        is_unspoken = _UNSPOKEN_STYLE.search(event.style) and not source.keeps(event.style)
        if event.is_comment or event.is_drawing or is_unspoken:
            source.report.omissions.add("comments, signs and songs", event.plaintext)
            continue
        with source.report.at(place):
            voice = f"<v {re.sub('[<>]', '', event.name)}>" if event.name.strip() else ""
            said = _plain_rows([voice + event.text], source)
            cue = _Cue(place, *_ordered(event.start, event.end), said)
            cues[event.start, event.end, *cue.rows] = cue
    return _lines(sorted(cues.values(), key=lambda cue: cue.start_ms), source)


def _timed_blocks(source: Source) -> list[tuple[FilePlace, str, list[str]]]:
    is_vtt = source.text.lstrip().startswith("WEBVTT")
    found: list[tuple[FilePlace, str, list[str]]] = []
    for block in _blocks(source):
        place, first = block[0]
        if _MEANT_AS_TIMING.match(first):
            found.append((place, first, [row for _, row in block[1:]]))
        elif _VTT_BLOCK.match(first) and (is_vtt or not found):
            continue
        # An SRT cue may have an empty row inside, and an automatic caption one at its start.
        elif found and not (is_vtt and found[-1][2]) and not first.isdigit():
            found[-1][2].extend(row for _, row in block)
        else:
            source.report.warn(place, "skipped, as it belongs to no cue")
    return found


def _blocks(source: Source) -> Iterator[list[tuple[FilePlace, str]]]:
    """Runs of rows that end at an empty row or before a timing, without cue numbers and names."""
    block: list[tuple[FilePlace, str]] = []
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


def _times(timing: str) -> tuple[int, int]:
    from pysubs2.time import timestamp_to_ms

    if not (match := _TIMING.match(timing)):
        raise InputError("cannot read the timing; write it as 00:01:02,500 --> 00:01:04,000")
    return _ordered(timestamp_to_ms(match.groups("0")[:4]), timestamp_to_ms(match.groups("0")[4:]))


def _ordered(start: int, end: int) -> tuple[int, int]:
    if end < start:
        raise InputError("the cue ends before it starts")
    return start, end


def _plain_rows(rows: list[str], source: Source) -> list[str]:
    from pysubs2 import SSAEvent

    if sum(map(len, rows)) > MAX_TEXT_CHARS:
        raise InputError(f"the cue has more than {MAX_TEXT_CHARS:,} characters")
    report_tags(" ".join(rows), source.report.omissions)
    text = html.unescape(_TAG.sub("", re.sub(r"(?i)<br ?/?>", " ", "\n".join(rows))))
    return list(filter(None, map(tidy, SSAEvent(text=text).plaintext.split("\n"))))


def _unrolled(cues: list[_Cue]) -> list[_Cue]:
    """Rolling captions show each row again as it scrolls up. Keep only what each cue adds."""
    repeats = [0, *(_repeated_words(last, cue) for last, cue in pairwise(cues))]
    grown = sum(0 < count < len(_words(cue)) for count, cue in zip(repeats, cues, strict=False))
    if not grown or sum(map(bool, repeats)) < max(2, ROLLING_SHARE * len(cues)):
        return cues
    kept: list[_Cue] = []
    for count, cue in zip(repeats, cues, strict=True):
        rows = list(cue.rows)
        while rows and count >= len(rows[0].split()):
            count -= len(rows.pop(0).split())
        if count:  # the row that was being written has grown by some words
            kept[-1].rows[-1] += " " + " ".join(rows.pop(0).split()[count:])
        if rows:
            kept.append(_Cue(cue.place, cue.start_ms, cue.end_ms, rows))
        elif kept and cue.rows:
            kept[-1].end_ms = max(kept[-1].end_ms, cue.end_ms)
    return kept


def _repeated_words(last: _Cue, cue: _Cue) -> int:
    """How many of the cue's first words are the last rows of the cue before it."""
    if cue.start_ms - last.end_ms > ROLLING_GAP_MS:
        return 0
    words = _words(cue)
    endings = (" ".join(last.rows[start:]).split() for start in range(len(last.rows))[-4:])
    return next((len(ending) for ending in endings if words[: len(ending)] == ending), 0)


def _words(cue: _Cue) -> list[str]:
    return " ".join(cue.rows).split()


def _close_notes(cues: list[_Cue]) -> None:
    """Give each part of a sound note that runs over several cues its own brackets."""
    for index, cue in enumerate(cues):
        for opening, closing in ("[]", "()"):
            text = " ".join(cue.rows)
            if text.rfind(opening) <= text.rfind(closing):
                continue
            following = [c for c in cues[index + 1 : index + 1 + NOTE_SPANS_CUES] if c.rows]
            rest = " ".join(row for later in following for row in later.rows)
            if closing in rest and opening not in rest[: rest.index(closing)]:
                cue.rows[-1] += closing
                following[0].rows[0] = opening + following[0].rows[0]


def _lines(cues: list[_Cue], source: Source) -> Iterator[Row]:
    """A line for each speaker of a cue. They share its time by how much each says."""
    _close_notes(cues)
    parts = [turns(cue.rows, source) for cue in cues]
    name_speakers(parts)
    for cue, all_turns in zip(cues, parts, strict=True):
        lines = [turn for turn in all_turns if turn["text"].strip()]
        sizes = list(accumulate((len(line["text"].strip()) for line in lines), initial=0))
        span = (cue.end_ms - cue.start_ms) / (sizes[-1] or 1)
        edges = [round(cue.start_ms + span * size) / 1000 for size in sizes]
        for line, (start_s, end_s) in zip(lines, pairwise(edges), strict=True):
            yield Row(cue.place, line | {"cue_start_s": start_s, "cue_end_s": end_s})
