"""Rendering a script and exporting a job, from start to end. Interfaces only show the outcome."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from zipfile import ZipFile

from takesmith.actions import learning, restoring
from takesmith.actions.scripts import script_submission
from takesmith.actions.submit import Submission, Submitted, submit
from takesmith.db.books import StoredBook
from takesmith.db.choices import choice_warnings
from takesmith.db.database import Database
from takesmith.db.jobs import (
    ConflictError,
    Job,
    get_job,
    list_errors,
    outdated_note,
    retry,
    set_priority,
)
from takesmith.db.scripts import open_script
from takesmith.db.tables import State
from takesmith.engine.runtime import Runtime
from takesmith.engine.settings import Settings
from takesmith.environment import Environment
from takesmith.errors import InputError, TakesmithError
from takesmith.export.contents import Contents, Label
from takesmith.export.destination import destination
from takesmith.export.folder import Folder
from takesmith.export.job import ExportSummary, export_job
from takesmith.export.options import ExportOptions
from takesmith.export.record import RECORD
from takesmith.phrases import count, failures, name_lines, some
from takesmith.script import Script
from takesmith.worker.dispatch import wait, wake

FLAG_MEANINGS = {
    "overrun": "too long for the cue and the silence after it",
    "quiet": "short of the loudness target",
}


@dataclass
class RenderOutcome:
    job: Job
    summary: ExportSummary | None = None
    notes: list[str] = field(default_factory=list)  # what was done
    warnings: list[str] = field(default_factory=list)  # what the user should look at
    missing: list[str] = field(default_factory=list)  # why some lines have no audio
    faults: list[str] = field(default_factory=list)  # why some files are not what was asked for

    def check(self) -> None:
        if problems := [*self.missing, *self.faults]:
            raise TakesmithError("\n".join(problems))


@dataclass
class Progress:
    """How an interface follows a render."""

    warn: Callable[[Sequence[str]], object]  # for what is known before the wait
    wait: Callable[[int], object] | None = None  # given the job's id, in place of `dispatch.wait`
    # Gives what to call as each line of the job is exported.
    exporting: Callable[[Job], AbstractContextManager[Callable[[], object]]] = lambda job: (
        nullcontext(lambda: None)
    )


def render(
    env: Environment,
    db: Database,
    script: Script,
    settings: Settings,
    path: Path | None,
    out: Path | None,
    options: ExportOptions,
    runtime: Runtime,
    progress: Progress,
    reuse: bool = True,
    priority: int = 0,
) -> RenderOutcome:
    """Check the script and the folder, submit, wait for the takes, and export them."""
    renders_on = None if env.broker else runtime
    how = {"reuse": reuse, "resume": reuse, "priority": priority, "takes": options.takes}
    submission = script_submission(db, script, settings, path, renders_on=renders_on, **how)
    if out:
        labels = [
            Label(x.id, x.speaker, x.language, x.chapter, x.break_before) for x in script.lines
        ]
        contents = Contents(submission.name, options, labels, StoredBook(script.chapters))
        with destination(db, out, submission.name, contents) as (folder, _):
            submitted = _submit_for(db, submission, folder, options.sound_key)
    else:
        submitted = submit(db, submission)
    job_id = submitted.job_id
    progress.warn(submitted.warnings)
    retry(db, job_id)
    if priority:
        set_priority(db, job_id, priority)
    wake(env, db)
    if progress.wait:
        progress.wait(job_id)
    else:
        wait(env, db, job_id, runtime=runtime, keep_loaded=True)
    outcome = job_outcome(db, job_id)
    if not out:
        return outcome
    with progress.exporting(outcome.job) as on_line:
        exported = export(db, job_id, out, options, on_line, is_fresh=True)
    return replace(
        exported, notes=exported.notes + outcome.notes, missing=outcome.missing or exported.missing
    )


def _submit_for(db: Database, submission: Submission, folder: Folder, sound: str) -> Submitted:
    """No worker may start on the job before it has been given what the folder holds."""
    if any(recorded := learning.recorded_decisions(folder)):
        with db.write() as connection:
            script_id = open_script(db, connection, submission.name, None).id
            learning.learn_decisions(connection, script_id, recorded)
    is_used = any(folder.own_entries())
    submitted = submit(db, replace(submission, held=is_used, sound=sound))
    lapses = restoring.restore(db, submitted.job_id, folder, sound) if is_used else []
    return Submitted(submitted.job_id, [*submitted.warnings, *lapses])


def export(
    db: Database,
    job_id: int,
    out: Path,
    options: ExportOptions,
    on_line: Callable[[], object] = lambda: None,
    is_fresh: bool = False,
) -> RenderOutcome:
    """Write a job's files, with any choices that have come into the folder from elsewhere."""
    lapses: list[str] = []

    def learn(folder: Folder) -> None:
        if not options.replace:
            learning.require_decisions(db, job_id, folder)
            restoring.require_agreement(db, job_id, folder)
        lapses.extend(restoring.restore(db, job_id, folder))

    summary = export_job(db, job_id, out, options, on_line, learn, is_fresh)
    outcome = RenderOutcome(get_job(db, job_id), warnings=[*lapses, *choice_warnings(db, job_id)])
    _describe_export(outcome, summary, out)
    return outcome


def export_archive(
    db: Database, job_id: int, scratch: Path, options: ExportOptions
) -> tuple[Path, int]:
    """Write the export as a zip in this empty folder. Also counts the lines that have no audio."""
    if (outdated := outdated_note(get_job(db, job_id))) and not options.replace:
        raise ConflictError(outdated)
    out, path = scratch / "export", scratch / "export.zip"
    outcome = export(db, job_id, out, options)
    if outcome.faults:
        raise InputError(" ".join(outcome.faults))
    with ZipFile(path, "w") as archive:  # audio does not compress
        for file in sorted(out.rglob("[!.]*")):  # the hidden record means nothing in another folder
            if file.is_file():
                archive.write(file, file.relative_to(out))
                file.unlink()
    assert outcome.summary
    states = outcome.summary.states
    return path, states.total() - states["done"] - states["skipped"]


def job_outcome(db: Database, job_id: int) -> RenderOutcome:
    """How a job that has ended went."""
    job = get_job(db, job_id)
    tally = ", ".join(f"{number:,} {state}" for state, number in job.counts.items() if number)
    outcome = RenderOutcome(job, warnings=choice_warnings(db, job_id))
    report = [*some(failures(list_errors(db, job_id))), f"Job {job_id}: {tally}"]
    if job.state == State.DONE:
        outcome.notes += report
    else:
        outcome.missing += [*report, f"To try the rest again: takesmith retry {job_id}"]
    return outcome


def _describe_export(outcome: RenderOutcome, summary: ExportSummary, out: Path) -> None:
    outcome.summary, states = summary, summary.states
    lacking = [f"{n:,} {state}" for state, n in states.items() if state not in ("done", "skipped")]
    if lacking:
        outcome.missing.append(f"Some lines have no audio: {', '.join(lacking)}")
    if summary.more_complete:
        outcome.faults.append(
            f"Exported nothing: {out / summary.more_complete} has lines that this job lacks"
        )
        return
    skipped = f", skipping {states['skipped']:,}" if states["skipped"] else ""
    alternates = f" and {count(summary.alternates, 'alternate take')}" if summary.alternates else ""
    lines = count(states["done"] - summary.alternates, "line")
    outcome.notes.append(f"Exported {lines}{alternates}{skipped}; see {out / summary.manifest}")
    outcome.notes += [f"The dubbed video is {out / summary.video}"] * bool(summary.video)
    outcome.notes += [f"ACX: {name} {measures}" for name, measures in summary.acx.items()]
    outcome.warnings += _export_warnings(summary, out)
    if failing := [name for name, measures in summary.acx.items() if measures.faults]:
        outcome.faults.append(f"These files do not meet ACX's numbers: {', '.join(failing)}")
    if summary.blocked:
        outcome.faults += some(
            [f"{out / n} is out of date, but someone else changed it" for n in summary.blocked]
        )
        files = count(len(summary.blocked), "file")
        outcome.faults.append(f"Did not replace {files}. Move or delete them, and export again.")


def _export_warnings(summary: ExportSummary, out: Path) -> Iterator[str]:
    yield from some(
        [f"{out / n} is kept, as it has lines that this export lacks" for n in summary.kept]
    )
    yield from some([f"{out / n} was changed by someone else, and is kept" for n in summary.edited])
    if summary.edited:
        yield (
            "The record and the manifest describe such a file as it was. If a merge left it, take "
            f"it from the same side as {RECORD}. To undo the change, delete it and export."
        )
    for flag, meaning in FLAG_MEANINGS.items():
        if summary.flags[flag]:
            yield f"{count(summary.flags[flag], 'take')} flagged {flag}: {meaning}"
    if summary.cut:
        yield f"{name_lines(summary.cut)} ran past the end of the video, where the dub is cut off"
    if summary.copies:
        yield (
            f"{count(summary.copies, 'take')} had to be encoded a second time, from the exported "
            "files, as this database lacks the original audio"
        )
    if summary.stale:
        yield f"Left from an earlier export, and out of date, in {out}: {', '.join(summary.stale)}"
