"""Some lines as they stood at one moment, so that an export's files agree with each other."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from takesmith.export.entries import ExportLine
from takesmith.export.record import RecordedFile


class Snapshot:
    def __init__(self, lines: Iterable[ExportLine], selection: str = "") -> None:
        self.lines, self.selection = list(lines), selection
        self.states = Counter(line.state for line in self.lines)
        self.missing = len(self.lines) - self.states["done"] - self.states["skipped"]

    def ready(self) -> Iterator[ExportLine]:
        return (line for line in self.lines if line.ready)

    def by_cue(self) -> list[ExportLine]:
        """In the order of their cue times. Lines with no cue follow, in script order."""
        return sorted(
            self.lines, key=lambda line: (line.cue_start_s is None, line.cue_start_s or 0)
        )

    def by_chapter(self) -> dict[str | None, list[ExportLine]]:
        chapters = defaultdict(list)
        for line in self.lines:
            chapters[line.chapter].append(line)
        return chapters

    @cached_property
    def content(self) -> str:
        """That of a file made from all the lines."""
        hashed = hashlib.sha256()
        for line in self.lines:
            hashed.update(
                repr((line.content, line.cue_start_s, line.cue_end_s, *line.cues)).encode()
            )
        return hashed.hexdigest()

    @cached_property
    def joined_contents(self) -> set[str]:
        return {self.content, *(Snapshot(lines).content for lines in self.by_chapter().values())}

    @cached_property
    def contents(self) -> set[str]:
        """Of every file that could be made from these lines."""
        return self.joined_contents | {line.content for line in self.lines}

    def entry(self, name: str, **more: object) -> RecordedFile:
        """The record of a file that stands for all the lines."""
        known = {"content": self.content, "selection": self.selection, "missing": self.missing}
        return RecordedFile.model_validate({"file": name} | known | more)
