"""SRT and WebVTT, written cue by cue."""

import html
import re
from collections.abc import Sequence
from typing import TextIO

import numpy as np

from takesmith.export.captions import CaptionWord
from takesmith.export.options import SubtitleFormat

LEAST_WORD_S = 0.04


class Subtitles:
    def __init__(self, file: TextIO, kind: SubtitleFormat, word_times: bool = False) -> None:
        self._word_times = word_times
        self._file = file
        self._kind = kind
        self._count = 0
        if kind == "vtt":
            file.write("WEBVTT\n\n")

    def add(self, start_s: float, end_s: float, text: str) -> None:
        self._write(start_s, end_s, self._escape(text))

    def add_sentences(self, sentences: Sequence[Sequence[CaptionWord]], end_s: float) -> None:
        """Each cue lasts until the next. In SRT, words can be timed only as cues of their own."""
        sentences = _spaced(sentences, end_s)
        if self._word_times and self._kind == "srt":
            sentences = [[word] for sentence in sentences for word in sentence]
        ends = [*(sentence[0].start_s for sentence in sentences[1:]), end_s]
        for words, until_s in zip(sentences, ends, strict=False):
            self._write(words[0].start_s, until_s, self._cue_text(words))

    def _cue_text(self, words: Sequence[CaptionWord]) -> str:
        if not self._word_times:
            return self._escape("".join(word.text for word in words))
        texts = [self._escape(word.text) + " " * word.text[-1].isspace() for word in words]
        stamps = ["", *(f"<{self._clock(word.start_s)}>" for word in words[1:])]
        return "".join(stamp + text for stamp, text in zip(stamps, texts, strict=True)).strip()

    def _write(self, start_s: float, end_s: float, text: str) -> None:
        self._count += 1
        times = f"{self._clock(start_s)} --> {self._clock(end_s)}"
        self._file.write(f"{self._count}\n{times}\n{text}\n\n")

    def _clock(self, seconds: float) -> str:
        whole, ms = divmod(round(seconds * 1000), 1000)
        point = "." if self._kind == "vtt" else ","
        return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{point}{ms:03}"

    def _escape(self, text: str) -> str:
        text = " ".join(text.split())  # a blank line would end the cue
        if self._kind == "vtt":
            return html.escape(text, quote=False)
        # SRT has no escapes. An invisible word joiner breaks up what would read as a tag or a time.
        return re.sub(r"<(?=[/\w])|\{(?=\\)|--(?=>)", "\\g<0>\u2060", text)


def _spaced(sentences: Sequence[Sequence[CaptionWord]], end_s: float) -> list[list[CaptionWord]]:
    """A recogniser may give two words one time, but every cue and timestamp must advance."""
    starts = np.array([word.start_s for sentence in sentences for word in sentence])
    if len(starts) > 1:
        step_s = min(LEAST_WORD_S, (end_s - starts[0]) / len(starts))
        earliest = step_s * np.arange(len(starts))
        latest = end_s - step_s * len(starts)
        starts = earliest + np.minimum(np.maximum.accumulate(starts - earliest), latest)
    times = iter(starts.tolist())
    return [[word._replace(start_s=next(times)) for word in sentence] for sentence in sentences]
