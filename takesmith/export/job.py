"""Exporting a job to a folder. Each file that is being written holds one take in memory."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from takesmith.db.books import read_book
from takesmith.db.database import Database
from takesmith.db.exports import outdated_error, owner_of_files, script_versions
from takesmith.db.jobs import Job, get_job
from takesmith.export import datasets
from takesmith.export.acx import Measures
from takesmith.export.at_once import Checkpoint, OnLine, write_at_once
from takesmith.export.chapters import chapter_parts
from takesmith.export.contents import Contents
from takesmith.export.destination import destination
from takesmith.export.dub import write_dub
from takesmith.export.entries import MANIFEST, ExportLine, export_lines
from takesmith.export.folder import Folder
from takesmith.export.joined import write_joined
from takesmith.export.joined_file import JoinedFile
from takesmith.export.m4b import book_tags
from takesmith.export.names import Names, timings_file
from takesmith.export.options import ExportOptions
from takesmith.export.per_line import recover_dropped, write_lines
from takesmith.export.precedence import Precedence
from takesmith.export.record import RecordedFile
from takesmith.export.snapshot import Snapshot
from takesmith.export.tables import write_csv
from takesmith.export.timings.file import trimming

Row = dict[str, object]


@dataclass
class ExportSummary:
    manifest: str
    edited: list[str]  # see Folder
    blocked: list[str]
    states: Counter[str]  # of lines
    # Set if nothing was written, because this file has lines for which the job has no audio.
    more_complete: str | None = None
    stale: list[str] = field(default_factory=list)  # earlier files that do not match the job
    flags: Counter[str] = field(default_factory=Counter)  # of the lines that were exported
    alternates: int = 0  # how many of the lines that are done are alternate takes
    copies: int = 0  # takes that were encoded again from audio that an earlier export had coloured
    kept: list[str] = field(default_factory=list)  # chapters' files that have more than the job
    acx: dict[str, Measures] = field(default_factory=dict)  # by file
    video: str = ""  # the name of the dubbed one
    cut: list[str] = field(default_factory=list)  # lines that run past the end of the video


def export_job(
    db: Database,
    job_id: int,
    out: Path,
    options: ExportOptions,
    on_line: Callable[[], object] = lambda: None,
    on_open: Callable[[Folder], object] = lambda folder: None,
    is_fresh: bool = False,
) -> ExportSummary:
    """Write the takes that there are. The manifest lists every line, with or without one.

    `on_open` is called once the folder is locked. A job `is_fresh` if its script was just read.
    """
    job = get_job(db, job_id)
    labels, timbres = [], set()
    for line in export_lines(db, job_id, options):
        labels.append(line.label)
        timbres.add(line.timbre)
    contents = Contents(job.name, options, labels, read_book(db, job_id))
    with destination(db, out, owner_of_files(db, job), contents) as (folder, names):
        on_open(folder)
        # Read only now, since waiting for the folder can take long.
        job, options = get_job(db, job_id), contents.options
        lines = (line for line in export_lines(db, job_id, options) if contents.selects(line.label))
        recovered = (
            recover_dropped(lines, folder, names, options) if options.unit == "line" else lines
        )
        snapshot = Snapshot(recovered, contents.selection)
        versions = script_versions(db, job_id)
        folder.version = versions[job_id]
        if not options.replace and (job.newer or not is_fresh):
            current = Snapshot(export_lines(db, job.newer, options) if job.newer else ())
            for why in Precedence(job, versions, snapshot, current, folder).objections(names):
                raise outdated_error(db, job_id, why)
        export = _Export(db, job, contents, snapshot, folder, names, len(timbres), on_line)
        try:
            export.run()
        except BaseException:
            with suppress(OSError):  # then the journal keeps what was written
                folder.save()
            raise
        folder.save()
        return export.summary


@dataclass
class _Export:
    db: Database
    job: Job
    contents: Contents
    snapshot: Snapshot
    folder: Folder
    names: Names
    voices: int  # in the whole job, so that its chapters and selections are all as loud
    on_line: Callable[[], object]

    def __post_init__(self) -> None:
        self.options = self.contents.options
        self.summary = ExportSummary(
            self.names.manifest, self.folder.edited, self.folder.blocked, self.snapshot.states
        )

    def run(self) -> None:
        snapshot, folder, names = self.snapshot, self.folder, self.names
        if names.whole and folder.is_more_complete(snapshot.entry(names.whole)):
            self.summary.more_complete = names.whole
            return
        # Beside files of lines or chapters, its entry stays the same when a take changes. So two
        # people can choose takes at the same time.
        manifest = snapshot.entry(names.manifest, **{} if names.joined else {"content": ""})
        with folder.write_text(manifest) as file:
            write_csv(file, MANIFEST, self._tally(self._write_audio()))
        if self.options.layout == "ljspeech":
            datasets.write_ljspeech(snapshot, folder, names)
        elif self.options.layout == "seed-tts-eval":
            datasets.write_seed_tts_eval(self.db, self.job.owner, snapshot, folder, names)
        for found in (self.summary.kept, folder.edited, folder.blocked):
            found.sort()  # chapters end in any order
        self.summary.copies = sum(folder.written.values())
        if not self.contents.selection:
            self.summary.stale = folder.sort_out_unused(self._is_stale)

    def _write_audio(self) -> Iterator[Row]:
        """Yields the manifest's rows."""
        if self.options.unit == "line":
            for row in write_lines(
                self.db, self.snapshot.lines, self.folder, self.names, self.options
            ):
                self.on_line()
                yield row
        elif self.options.unit == "script":
            entry = self._join(self.snapshot, self.names.whole, (), self.on_line, lambda: None)
            yield from self._rows(self.snapshot, entry)
        else:
            yield from self._write_chapters()

    def _write_chapters(self) -> Iterator[Row]:
        selection = self.contents.selection if self.contents.filters_lines else ""
        parts = [
            (lines, self.names.chapter_file(title, part), heading)
            for title, part, lines, heading in chapter_parts(self.snapshot, self.options, selection)
        ]
        entries = write_at_once([partial(self._join, *part) for part in parts], self.on_line)
        for (lines, _, _), entry in zip(parts, entries, strict=True):
            yield from self._rows(lines, entry)

    def _join(
        self,
        lines: Snapshot,
        name: str,
        heading: Sequence[ExportLine],
        on_line: OnLine,
        checkpoint: Checkpoint,
    ) -> RecordedFile:
        entry = lines.entry(name, sound=self.options.sound_key)
        if self.folder.is_more_complete(entry):
            self.summary.kept.append(name)
        elif any(lines.ready()):
            tags = book_tags(self.contents) if self.options.audio_format == "m4b" else None
            options = self.options.for_voices(self.voices)
            target = JoinedFile(self.folder, options, checkpoint, tags, heading)
            video = self.names.video
            on_joined = (lambda: None) if video else on_line  # a video takes much longer
            write_joined(self.db, lines, target, entry, self.names.subtitles(name), on_joined)
            if video:
                self.summary.video = video
                self.summary.cut = write_dub(
                    self.db, lines, self.folder, options, entry, video, on_line
                )
        return entry

    def _rows(self, lines: Snapshot, entry: RecordedFile) -> Iterator[Row]:
        if entry.acx:
            self.summary.acx[entry.file] = entry.acx
        recorded = iter(entry.lines)
        for line in lines.by_cue():
            yield line.manifest_row(entry, next(recorded, None) if line.ready else None)

    def _tally(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            self.summary.flags.update(str(row["flags"]).split() if "file" in row else ())
            self.summary.alternates += not row["ships"]
            yield row

    @cached_property
    def _timings_files(self) -> set[str]:
        """Those that would lie beside this export's audio."""
        return set(map(timings_file, self.folder.used))

    def _is_stale(self, unused: RecordedFile) -> bool:
        """An unused file is stale unless it holds the current takes in another format or layout."""
        names, snapshot = self.names, self.snapshot
        if unused.file in (names.whole, names.subtitles(names.whole)):
            return True
        if unused.file in self._timings_files and unused.sound != trimming(self.options):
            return True
        if names.is_named_like_a_line(unused.file):
            return unused.content not in snapshot.joined_contents
        return bool(unused.content) and unused.content not in snapshot.contents
