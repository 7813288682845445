"""Finding the speech that each of the writer's tags, such as [speaker: Ahab], is for."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import regex

from takesmith.script.casting.quotations import Span
from takesmith.script.report import FilePlace

_WORD = regex.compile(r"\w")
_LEADING_ON = (",", ":")


class SpeakerTag(NamedTuple):
    at: int  # where it stood in its paragraph
    name: str
    place: FilePlace

    def __str__(self) -> str:
        return f"[speaker: {self.name[:40]}]"


class Stated(NamedTuple):
    spans: list[Span]  # the paragraph's speech, with any that only a tag marks
    speakers: dict[int, str]  # by the number of the span
    waiting: list[SpeakerTag]  # for the start of the next paragraph
    unused: list[SpeakerTag]


def place_tags(text: str, spans: Sequence[Span], tags: Sequence[SpeakerTag]) -> Stated:
    names: dict[Span, str] = {}
    waiting, unused = [], []
    for tag, following in zip(tags, [*tags[1:], None], strict=False):
        span = _speech_of(text, spans, tag.at, following.at if following else len(text))
        if span and span not in names:
            names[span] = tag.name
        elif span or following:
            unused.append(tag)
        else:
            waiting.append(tag._replace(at=0))
    found = sorted({*spans, *names})
    speakers = {number: names[span] for number, span in enumerate(found) if span in names}
    return Stated(found, speakers, waiting, unused)


def _speech_of(text: str, spans: Sequence[Span], at: int, until: int) -> Span | None:
    """The next quotation before `until`, or else the one just before, or else the bare words."""
    ahead = bisect_right(spans, at, key=lambda span: span.end)
    if ahead < len(spans) and spans[ahead].start < until:
        return spans[ahead]
    words = text[at:until].strip()
    has_words = _WORD.search(words)
    if ahead and not (has_words and _WORD.search(text, spans[ahead - 1].end, at)):
        return spans[ahead - 1]
    leads_on = until == len(text) and words.endswith(_LEADING_ON)  # as in "He said:"
    return Span(at, until) if has_words and not leads_on else None
