"""An audio file that holds many lines: a whole script, or one chapter."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from takesmith.engine.take import Pcm
from takesmith.export import acx
from takesmith.export.at_once import Checkpoint
from takesmith.export.audio_files import audio_writer
from takesmith.export.entries import ExportLine
from takesmith.export.folder import Folder
from takesmith.export.m4b import ChapterMark, Tags, m4b_writer
from takesmith.export.options import ExportOptions
from takesmith.export.record import RecordedFile


@dataclass
class JoinedFile:
    folder: Folder
    options: ExportOptions
    checkpoint: Checkpoint
    tags: Tags | None = None  # an M4B's
    heading: Sequence[ExportLine] = ()  # said again at the start of a chapter's later part
    chapters: list[ChapterMark] = field(default_factory=list)

    @property
    def head_s(self) -> float:
        return acx.HEAD_S if self.options.preset else 0

    @property
    def tail_s(self) -> float:
        """A chapter's file ends with its pause, since a player goes straight on to the next."""
        if self.options.unit != "chapter":
            return 0
        return acx.TAIL_S if self.options.preset else self.options.pause_s("chapter")

    def mark(self, chapter: str | None, start_s: float) -> None:
        """Note where each line starts, from which an M4B gets its chapters."""
        if self.tags:
            title = chapter or self.tags.title
            if not self.chapters or title != self.chapters[-1].title:
                start_ms = round(start_s * 1000) if self.chapters else 0
                self.chapters.append(ChapterMark(start_ms, title))

    @contextmanager
    def writing(
        self, entry: RecordedFile, rate: int, max_samples: int
    ) -> Iterator[Callable[[Pcm], None]]:
        """Yield a function that takes the samples. An ACX file is mastered, and then measured."""
        options = self.options
        with self.folder.write(entry) as file:
            path = Path(file.name)  # FFmpeg and the meter open it themselves
            with ExitStack() as stack:
                write = stack.enter_context(
                    m4b_writer(path, rate, options.kbps, self.chapters, self.tags)
                    if self.tags
                    else audio_writer(file, options.audio_format, rate, max_samples, options.kbps)
                )
                if options.preset:
                    mastering = acx.mastering(write, self.folder.path, self.checkpoint)
                    write = stack.enter_context(mastering)
                yield write
            file.flush()
            entry.acx = acx.measure(path) if options.preset else None
