"""An audio file that holds many lines: a whole script, or one chapter."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from takesmith.db.orders import digest
from takesmith.engine.take import Pcm
from takesmith.export import acx
from takesmith.export.audio_files import audio_writer
from takesmith.export.folder import Content, Folder
from takesmith.export.m4b import ChapterMark, Tags, m4b_writer
from takesmith.export.options import ExportOptions
from takesmith.export.subtitles import Subtitles

Write = Callable[[Pcm], None]


@dataclass(frozen=True)
class Plan:
    """What must be known of the whole before its first sample is written."""

    rate: int
    max_samples: int
    recipe: str


@dataclass
class Recording:
    folder: Folder
    name: str
    subtitle_name: str  # empty if it has none
    options: ExportOptions
    tags: Tags | None = None  # an M4B's
    chapters: list[ChapterMark] = field(default_factory=list)
    measures: acx.Measures | None = None  # once an ACX file is closed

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
    def subtitles(self, content: Content) -> Iterator[Subtitles | None]:
        if not (kind := self.options.subtitle_format):
            yield None
            return
        with self.folder.write_text(self.subtitle_name, content) as text:
            yield Subtitles(text, kind, self.options.word_times)

    @contextmanager
    def audio(self, content: Content, plan: Plan) -> Iterator[Write]:
        """Where the samples go: nowhere, if the file is up to date."""
        has_more = self.tags or self.tail_s
        recipe = digest([plan.recipe, self.tags, self.tail_s]) if has_more else plan.recipe
        if (facts := self.folder.reuse(self.name, recipe, content)) is not None:
            yield lambda pcm: None
        else:
            with self.folder.write(self.name, content, recipe) as pending:
                with self._encoder(pending.file, plan) as write:
                    yield write
                pending.file.flush()
                if self.options.preset:
                    pending.facts = acx.measure(Path(pending.file.name))._asdict()
                facts = pending.facts
        self.measures = acx.Measures(**facts) if facts else None

    @contextmanager
    def _encoder(self, file: BinaryIO, plan: Plan) -> Iterator[Write]:
        kbps = self.options.kbps
        if self.tags:
            writer = m4b_writer(file, plan.rate, kbps, self.chapters, self.tags)
        else:
            writer = audio_writer(
                file, self.options.audio_format, plan.rate, plan.max_samples, kbps
            )
        with ExitStack() as stack:
            write = stack.enter_context(writer)
            yield (
                stack.enter_context(acx.mastering(write, self.folder.path))
                if self.options.preset
                else write
            )
