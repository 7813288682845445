"""SRT and WebVTT, written cue by cue."""

import html
import re
from typing import TextIO

from takesmith.export.options import SubtitleFormat


class Subtitles:
    def __init__(self, file: TextIO, kind: SubtitleFormat) -> None:
        self._file = file
        self._kind = kind
        self._count = 0
        if kind == "vtt":
            file.write("WEBVTT\n\n")

    def add(self, start_s: float, end_s: float, text: str) -> None:
        self._count += 1
        times = f"{self._clock(start_s)} --> {self._clock(end_s)}"
        self._file.write(f"{self._count}\n{times}\n{self._escape(text)}\n\n")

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
