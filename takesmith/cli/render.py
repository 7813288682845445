"""`render` and `submit`."""

from pathlib import Path
from typing import Any

import click

from takesmith.cli.common import connect, note, option_group, runtime_options
from takesmith.cli.export import export_options
from takesmith.cli.progress import (
    export_bar,
    follow,
    no_worker,
    note_all,
    report_flags,
    show_outcome,
)
from takesmith.cli.reading import SCRIPT, dry_run_options, preview, read, reading_options
from takesmith.cli.results import RIVALS, print_takes
from takesmith.cli.settings import settings_options, takes_option
from takesmith.cli.tables import format_option
from takesmith.engine.runtime import Runtime
from takesmith.engine.settings import Settings
from takesmith.export.options import ExportOptions

queue_options = option_group(
    "queueing",
    dict,
    [
        click.option("--priority", default=0, help="From -100 to 100. Higher goes first."),
        click.option("--reuse/--no-reuse", default=True, help="Use the takes that exist already."),
    ],
)


@click.command()
@click.argument("path", metavar="SCRIPT", type=SCRIPT)
@export_options
@settings_options
@reading_options
@queue_options
@runtime_options
@dry_run_options
@format_option
def render(
    path: Path,
    out: Path,
    exporting: ExportOptions,
    settings: Settings,
    reading: dict[str, Any],
    queueing: dict[str, Any],
    runtime: Runtime,
    previewing: dict[str, Any],
    format_: str,
) -> None:
    """Render a script to audio files, and print a table of its takes.

    Run it again, after an interruption or an edit, and it renders only what is missing.
    """
    from takesmith.actions import render as action
    from takesmith.db.jobs import get_job
    from takesmith.db.tables import State

    script = read(path, reading, settings, previewing)
    if any(previewing.values()):
        preview(path, script, settings, format_, previewing)
        return
    env, db = connect()

    def wait(job_id: int) -> None:
        job = get_job(db, job_id)
        note(f"Job {job_id}: {job.unfinished:,} to render, {job.counts[State.DONE]:,} done before")
        follow(env, db, job_id, runtime)

    progress = action.Progress(note_all, wait, export_bar)
    outcome = action.render(
        env, db, script, settings, path, out, exporting, runtime, progress, **queueing
    )
    job = outcome.job
    if job.counts[State.DONE] and exporting.takes > 1:
        print_takes(db, {"job": [job.id]}, format_, RIVALS)
    elif job.counts[State.DONE]:
        print_takes(db, {"job": [job.id], "ships": [True]}, format_)
    report_flags(db, job.id)
    show_outcome(outcome)


@click.command()
@click.argument("path", metavar="SCRIPT", type=SCRIPT)
@settings_options
@takes_option
@reading_options
@queue_options
@dry_run_options
@format_option
def submit(
    path: Path,
    settings: Settings,
    takes: int,
    reading: dict[str, Any],
    queueing: dict[str, Any],
    previewing: dict[str, Any],
    format_: str,
) -> None:
    """Put a script in the queue, and print the job's id."""
    from takesmith.actions import submit as action
    from takesmith.actions.scripts import script_submission
    from takesmith.db.jobs import get_job
    from takesmith.worker.dispatch import wake

    script = read(path, reading, settings, previewing)
    if any(previewing.values()):
        preview(path, script, settings, format_, previewing)
        return
    env, db = connect()
    submitted = action.submit(
        db, script_submission(db, script, settings, path, takes=takes, **queueing)
    )
    note_all(submitted.warnings)
    job_id = submitted.job_id
    click.echo(job_id)
    wake(env, db)
    if warning := no_worker(env, db, get_job(db, job_id)):
        note(warning)
