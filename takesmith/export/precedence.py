"""An older version never replaces what a newer one exported, here or on another machine."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from takesmith.choices.asked import Asked
from takesmith.db.jobs import Job
from takesmith.export.folder import Folder
from takesmith.export.names import Names
from takesmith.export.record import RecordedFile, RecordedLine
from takesmith.export.snapshot import Snapshot


@dataclass
class Precedence:
    job: Job
    versions: dict[int, str]  # of each job of its script, oldest first
    own: Snapshot
    current: Snapshot  # of the job that has outdated this one, if any has
    folder: Folder

    def objections(self, names: Names) -> Iterator[str]:
        """What exporting the job would undo."""
        job, planned = self.job, set(names.outputs())
        # The manifest of an outdated job would leave out the lines that were added after it.
        lists_all = job.newer and not self.own.selection
        for entry in self.folder.own_entries():
            is_met = entry.file in planned or (lists_all and not entry.stale)
            if is_met and self.folder.has(entry.file) and self._is_newer(entry):
                path = self.folder.path / entry.file
                yield f"{path} is from a newer version of the script than job {job.id}"
        if job.newer and (manifest := self.folder.entry(names.manifest)) and not manifest.selection:
            for name in self._cut_lines():
                yield f"Line {name} of job {job.id} has been cut, and {self.folder.path} lacks it"

    def _cut_lines(self) -> list[str]:
        """Once a cut line's file is deleted, only its absence shows that the folder is newer."""
        held = {line.line for e in self.folder.own_entries() if not e.stale for line in e.lines}
        kept = held | {line.line for line in self.current.lines}
        return [line.line for line in self.own.ready() if held and line.line not in kept]

    def _is_newer(self, entry: RecordedFile) -> bool:
        if not entry.content or entry.content in self.own.contents:
            return bool(entry.stale and self.job.newer)  # its line has been cut since
        if entry.version == self.folder.version:
            return False
        if entry.content in self.current.contents:
            return True
        if entry.version in self._last_jobs:
            return self._last_jobs[entry.version] > self.job.id
        return bool(self.job.newer) or self._is_edit_from_elsewhere(entry)

    @cached_property
    def _last_jobs(self) -> dict[str, int]:
        return {version: job_id for job_id, version in self.versions.items()}

    def _is_edit_from_elsewhere(self, entry: RecordedFile) -> bool:
        if not entry.version or not self.folder.arrived_after(entry.file, self.job.created_at):
            return False
        return not (entry.lines and all(map(self._asks_for, entry.lines)))

    def _asks_for(self, line: RecordedLine) -> bool:
        """Whether the job has this very line, whichever take it ships."""
        own = self._lines.get((line.line, line.wording, line.context))
        return bool(own and own.agrees_with(line.asked))

    @cached_property
    def _lines(self) -> dict[tuple[str, str, str], Asked]:
        recorded = (line.recorded() for line in self.own.ready())
        return {(line.line, line.wording, line.context): line.asked for line in recorded}
