"""Reading takes back from exported files, for a database that lacks them."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import soundfile

from takesmith.engine.audio import to_pcm
from takesmith.engine.take import ROUNDING_S, Pcm
from takesmith.errors import TakesmithError
from takesmith.export.folder import Folder
from takesmith.export.record import RecordedFile, RecordedLine
from takesmith.ffmpeg import running_ffmpeg


class TakeReader(ExitStack):
    """Keeps the last file open, since the lines of a chapter are asked for one after another."""

    def __init__(self, folder: Folder) -> None:
        super().__init__()
        self._folder, self._name = folder, ""
        self._sound: soundfile.SoundFile | None = None
        self._mixed: set[str] = set()

    def read(self, file: RecordedFile, line: RecordedLine) -> tuple[Pcm, int] | None:
        """The samples and their rate, or None if the file cannot give them."""
        try:
            if file.file != self._name:
                self.close()
                self._name, self._sound = file.file, None
                self._sound, self._mixed = self._open(file), set(_overlapped(file))
            if not self._sound or line.line in self._mixed:
                return None
            rate, placed = self._sound.samplerate, line.placement
            self._sound.seek(round((placed.start_s or 0) * rate) if placed else 0)
            frames = round(placed.duration_s * rate) if placed else -1
            if self._sound.subtype == "PCM_16" and self._sound.channels == 1:
                return self._sound.read(frames, "int16"), rate
            return to_pcm(self._sound.read(frames, "float32", always_2d=True).mean(axis=1)), rate
        except (soundfile.SoundFileError, TakesmithError):
            return None

    def _open(self, file: RecordedFile) -> soundfile.SoundFile | None:
        """A line's own file may have been edited. In a joined file, that would move the lines."""
        path = self._folder.path / file.file
        is_inside = path.is_file() and path.resolve().is_relative_to(self._folder.path.resolve())
        if not (is_inside and (file.placement or self._folder.is_intact(file))):
            return None
        if path.suffix == ".m4b":
            decoded = Path(self.enter_context(tempfile.TemporaryDirectory()), "book.flac")
            options = "-f", "mov", "-i", f"file:{path}", "-map", "0:a", str(decoded)
            with running_ffmpeg("-nostdin", *options):
                path = decoded
        return self.enter_context(soundfile.SoundFile(path))


def _overlapped(file: RecordedFile) -> Iterator[str]:
    """Where two cues overlap, their takes were mixed, and neither can be had alone."""
    end_s, last = 0.0, ""
    for line in file.lines:  # in the order in which they start
        if line.placement:
            start_s = line.placement.start_s or 0
            if start_s < end_s - ROUNDING_S:
                yield from (last, line.line)
            end_s, last = max((end_s, last), (start_s + line.placement.duration_s, line.line))
