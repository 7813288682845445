"""Exporting a job to a folder, in flat memory."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from takesmith.db.database import Database
from takesmith.db.jobs import Job, get_job
from takesmith.export import datasets
from takesmith.export.destination import destination
from takesmith.export.entries import MANIFEST, job_entries
from takesmith.export.folder import Folder
from takesmith.export.joined import make_plan, write_joined
from takesmith.export.names import Names
from takesmith.export.options import ExportOptions
from takesmith.export.per_line import recover_dropped, write_lines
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


def export_job(
    db: Database,
    job_id: int,
    out: Path,
    options: ExportOptions,
    on_line: Callable[[], object] = lambda: None,
) -> Summary:
    """Write the takes that there are. The manifest lists every line, with or without one."""
    job = get_job(db, job_id)

    def ids() -> Iterator[str]:
        return (entry.line for entry in job_entries(db, job_id, options))

    with destination(db, out, _script_name(job), job.name, ids, options) as (folder, names):
        # Read only now, since waiting for the folder can take long.
        entries = job_entries(db, job_id, options)
        if not options.join:
            entries = recover_dropped(entries, folder, names, options)
        with closing(Snapshot(entries)) as snapshot:
            summary = Summary(names.manifest, folder.edited, folder.blocked, states=snapshot.states)
            if names.whole and folder.is_more_complete(names.whole, snapshot.content):
                summary.more_complete = names.whole
                return summary

            def tally(rows: Iterable[Row]) -> Iterator[Row]:
                for row in rows:
                    summary.flags.update(str(row["flags"]).split() if "file" in row else ())
                    on_line()
                    yield row

            _write(db, job, snapshot, folder, names, options, tally)
            summary.stale += _stale_files(snapshot, folder, names)
    return summary


def _script_name(job: Job) -> str:
    """What owns the job's files. Names that API clients gave are unique only per token."""
    if not job.name:
        return f"job {job.id}"
    return job.name if job.owner is None else f"{job.name} of token {job.owner}"


def _write(
    db: Database,
    job: Job,
    snapshot: Snapshot,
    folder: Folder,
    names: Names,
    options: ExportOptions,
    tally: Callable[[Iterable[Row]], Iterator[Row]],
) -> None:
    if options.join and (plan := make_plan(snapshot, options)):
        rows = write_joined(db, snapshot, folder, names, options, plan)
    else:
        rows = write_lines(db, snapshot, folder, names, options)
    with folder.write_text(names.manifest, snapshot.content) as file, closing(rows):
        write_csv(file, MANIFEST, tally(rows))
    if options.layout == "ljspeech":
        datasets.write_ljspeech(snapshot, folder, names)
    elif options.layout == "seed-tts-eval":
        datasets.write_seed_tts_eval(db, job.owner, snapshot, folder, names)


def _stale_files(snapshot: Snapshot, folder: Folder, names: Names) -> Iterator[str]:
    """An unused file is stale unless it holds the current takes in another format or layout."""
    for file in folder.unused():
        if file.name in (names.whole, names.subtitles):
            yield file.name
        elif not names.joined and fnmatchcase(file.name, names.line_pattern):
            if file.content != snapshot.content.digest:  # or else it is the lines joined
                yield file.name
        elif file.script and not snapshot.holds(file.content):
            yield file.name
