"""Exporting a job to a folder, in flat memory."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from takesmith.db.books import read_book
from takesmith.db.database import Database
from takesmith.db.exports import job_chapters
from takesmith.db.jobs import Job, get_job
from takesmith.export import datasets
from takesmith.export.acx import Measures
from takesmith.export.chapters import chapter_parts
from takesmith.export.contents import Contents, Label
from takesmith.export.destination import destination
from takesmith.export.entries import MANIFEST, job_entries
from takesmith.export.folder import Folder
from takesmith.export.joined import make_plan, write_joined
from takesmith.export.m4b import book_tags
from takesmith.export.names import Names
from takesmith.export.options import ExportOptions
from takesmith.export.per_line import recover_dropped, write_lines
from takesmith.export.recording import Recording
from takesmith.export.snapshot import Snapshot
from takesmith.export.tables import write_csv

Row = dict[str, object]


@dataclass
class Summary:
    manifest: str
    edited: list[str]  # see Folder
    blocked: list[str]
    # Set if nothing was written, because this file has lines for which the job has no audio.
    more_complete: str | None = None
    stale: list[str] = field(default_factory=list)  # earlier files that do not match the job
    states: Counter[str] = field(default_factory=Counter)  # of lines
    flags: Counter[str] = field(default_factory=Counter)  # of the lines that were exported
    alternates: int = 0  # how many of the lines that are done are alternate takes
    kept: list[str] = field(default_factory=list)  # chapters' files that have more than the job
    acx: dict[str, Measures] = field(default_factory=dict)  # by file


def export_job(
    db: Database,
    job_id: int,
    out: Path,
    options: ExportOptions,
    on_line: Callable[[], object] = lambda: None,
) -> Summary:
    """Write the takes that there are. The manifest lists every line, with or without one."""
    job = get_job(db, job_id)
    chapters, is_book = job_chapters(db, job_id)
    options = options.for_script(is_book)

    def labels() -> Iterator[Label]:
        return (entry.label for entry in job_entries(db, job_id, options))

    contents = Contents(job.name, options, labels, chapters, read_book(db, job_id))
    with destination(db, out, _script_name(job), contents) as (folder, names):
        # Read only now, since waiting for the folder can take long.
        entries = job_entries(db, job_id, options, contents.selects)
        if options.unit == "line":
            entries = recover_dropped(entries, folder, names, options)
        with closing(Snapshot(entries, contents.is_partial)) as snapshot:
            return _Export(db, job, contents, snapshot, folder, names).run(on_line)


def _script_name(job: Job) -> str:
    """What owns the job's files. Names that API clients gave are unique only per token."""
    if not job.name:
        return f"job {job.id}"
    return job.name if job.owner is None else f"{job.name} of token {job.owner}"


class _Export:
    def __init__(
        self,
        db: Database,
        job: Job,
        contents: Contents,
        snapshot: Snapshot,
        folder: Folder,
        names: Names,
    ) -> None:
        self.db, self.job, self.contents, self.options = db, job, contents, contents.options
        self.snapshot, self.folder, self.names = snapshot, folder, names
        self.summary = Summary(
            names.manifest, folder.edited, folder.blocked, states=snapshot.states
        )

    def run(self, on_line: Callable[[], object]) -> Summary:
        snapshot, folder, names = self.snapshot, self.folder, self.names
        if names.whole and folder.is_more_complete(names.whole, snapshot.content):
            self.summary.more_complete = names.whole
            return self.summary
        with (
            folder.write_text(names.manifest, snapshot.content) as file,
            closing(self._write_audio()) as rows,
        ):
            write_csv(file, MANIFEST, self._tally(rows, on_line))
        if self.options.layout == "ljspeech":
            datasets.write_ljspeech(snapshot, folder, names)
        elif self.options.layout == "seed-tts-eval":
            datasets.write_seed_tts_eval(self.db, self.job.owner, snapshot, folder, names)
        if not self.contents.is_partial:
            self.summary.stale += self._stale_files()
        return self.summary

    def _write_audio(self) -> Generator[Row, None, None]:
        """Yields the manifest's rows."""
        if self.options.unit == "line":
            yield from write_lines(self.db, self.snapshot, self.folder, self.names, self.options)
        elif self.options.unit == "script":
            yield from self._record(self.snapshot, self.names.whole)
        else:
            parts = chapter_parts(self.snapshot, self.options, self.contents.filters_lines)
            for title, part, lines in parts:
                yield from self._record(lines, self.names.chapter_file(title, part))

    def _record(self, lines: Snapshot, name: str) -> Iterator[Row]:
        plan = make_plan(lines, self.options)
        if self.folder.is_more_complete(name, lines.content):
            self.summary.kept.append(name)
            plan = None
        if not plan:
            yield from map(vars, lines)
            return
        tags = book_tags(self.contents) if self.options.audio_format == "m4b" else None
        recording = Recording(self.folder, name, self.names.subtitles(name), self.options, tags)
        yield from write_joined(self.db, lines, recording, plan)
        if recording.measures:
            self.summary.acx[name] = recording.measures

    def _tally(self, rows: Iterable[Row], on_line: Callable[[], object]) -> Iterator[Row]:
        for row in rows:
            self.summary.flags.update(str(row["flags"]).split() if "file" in row else ())
            self.summary.alternates += not row["ships"]
            on_line()
            yield row

    def _stale_files(self) -> Iterator[str]:
        """An unused file is stale unless it holds the current takes in another format or layout."""
        names, snapshot = self.names, self.snapshot
        whole = (names.whole, names.subtitles(names.whole))
        for file in self.folder.unused():
            if file.name in whole:
                yield file.name
            elif names.is_named_like_a_line(file.name):
                if not snapshot.is_joined(file.content):
                    yield file.name
            elif file.script and not snapshot.holds(file.content):
                yield file.name
