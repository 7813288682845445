"""`status`, `cancel`, `retry`, `priority` and `delete`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from takesmith.cli.common import connect, connect_to_job, note, runtime_options
from takesmith.cli.progress import conclude, follow, no_worker, note_all, note_some
from takesmith.cli.tables import FOR_PEOPLE, format_option, local_time, print_rows
from takesmith.engine.runtime import Runtime
from takesmith.environment import Environment
from takesmith.phrases import count, failures

if TYPE_CHECKING:
    from takesmith.db.database import Database
    from takesmith.db.jobs import Job

STATUS = (
    "job state total done running waiting failed cancelled unservable priority submitted name newer"
)
ALWAYS = ("job", "state", "total", "done")  # people are spared the other columns when all zero

job_argument = click.argument("job_id", metavar="JOB", type=int)
wait_option = click.option(
    "--wait/--no-wait",
    default=None,
    help="Wait for the takes.  [default: only with no broker, when they are rendered here]",
)


@click.command()
@click.argument("job_id", metavar="[JOB]", type=int, required=False)
@click.option("--wait", is_flag=True, help="Wait until it ends. With no broker, render it here.")
@click.option("--limit", type=click.IntRange(1, 10_000), default=20, help="List this many jobs.")
@runtime_options
@format_option
def status(job_id: int | None, wait: bool, limit: int, runtime: Runtime, format_: str) -> None:
    """Show how a job stands, or list the latest jobs."""
    from takesmith.db.choices import choice_warnings
    from takesmith.db.jobs import get_job, list_errors, list_jobs
    from takesmith.db.workers import list_workers

    if wait and job_id is None:
        raise click.UsageError("Name the JOB to wait for")
    env, db = connect() if job_id is None else connect_to_job(job_id)
    if job_id is None:
        print_jobs(env, db, list_jobs(db, limit=limit), format_)
        for worker in list_workers(db):
            note(f"Worker {worker.name} serves {', '.join(worker.models)} on {worker.device}")
    elif wait:
        job = follow(env, db, job_id, runtime)
        print_jobs(env, db, [job], format_)
        conclude(db, job)
    else:
        print_jobs(env, db, [get_job(db, job_id)], format_)
        note_all(choice_warnings(db, job_id))
        note_some(failures(list_errors(db, job_id)))


def print_jobs(env: Environment, db: "Database", jobs: list["Job"], format_: str) -> None:
    columns, rows = STATUS.split(), [job_row(job) for job in jobs]
    if format_ in FOR_PEOPLE:
        columns = [name for name in columns if name in ALWAYS or any(row[name] for row in rows)]
        rows = list(map(shortened, rows))
    print_rows(columns, rows, format_)
    for warning in filter(None, (no_worker(env, db, job) for job in jobs)):
        note(warning)


def job_row(job: "Job") -> dict[str, Any]:
    submitted = local_time(job.created_at)
    row = {"job": job.id, "state": job.state, "total": job.total, "submitted": submitted}
    counts = {state.value: number for state, number in job.counts.items()}
    return {**row, "priority": job.priority, "name": job.name, "newer": job.newer, **counts}


def shortened(row: dict[str, Any]) -> dict[str, Any]:
    minute = row["submitted"][:16].replace("T", " ")
    return row | {"submitted": minute, "name": row["name"].removeprefix(f"{Path.cwd()}{os.sep}")}


@click.command()
@job_argument
def cancel(job_id: int) -> None:
    """Stop a job. Its finished takes stay, and `retry` takes it up again."""
    from takesmith.db import jobs

    _, db = connect_to_job(job_id)
    note(f"Cancelled {count(jobs.cancel(db, job_id), 'line')}")


@click.command()
@job_argument
@wait_option
@runtime_options
def retry(job_id: int, wait: bool | None, runtime: Runtime) -> None:
    """Queue a job's failed and cancelled lines again."""
    from takesmith.db import jobs

    env, db = connect_to_job(job_id)
    note(f"Queued {count(jobs.retry(db, job_id), 'line')} again")
    if job := start(env, db, job_id, wait, runtime):
        conclude(db, job)


def start(
    env: Environment, db: "Database", job_id: int, wait: bool | None, runtime: Runtime
) -> "Job | None":
    """Have a job's new orders rendered. Returns the job if it was waited for."""
    from takesmith.worker.dispatch import wake

    wake(env, db)
    return follow(env, db, job_id, runtime) if (not env.broker if wait is None else wait) else None


@click.command(context_settings={"ignore_unknown_options": True})  # -5 is not an option
@job_argument
@click.argument("level", type=int)
def priority(job_id: int, level: int) -> None:
    """Change a job's priority to LEVEL, from -100 to 100. Higher goes first."""
    from takesmith.db import jobs

    _, db = connect_to_job(job_id)
    jobs.set_priority(db, job_id, level)


@click.command()
@job_argument
@click.option(
    "--keep-scores", is_flag=True, help="Drop only the audio and traces, except of chosen takes."
)
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
def delete(job_id: int, keep_scores: bool, yes: bool) -> None:
    """Delete a job and free its audio. Takes that another job uses stay."""
    from takesmith.db import cleanup
    from takesmith.db.jobs import get_job

    _, db = connect()
    job = get_job(db, job_id)
    held = cleanup.audio_held(db, job_id, keep_scores=keep_scores)
    audio = f"the audio of {count(held.takes, 'take')} ({held.size_bytes / 1e6:.1f} MB)"
    what = f"{audio} of job {job_id}" if keep_scores else f"job {job_id} ({job.state}) and {audio}"
    if held.chosen:
        chosen = f"the audio of {count(held.chosen, 'chosen take')}"
        note(
            f"Keeping {chosen}"
            if keep_scores
            else f"No other job has {chosen}. A later render would have to make it again, and may "
            "not get exactly the same audio; --keep-scores keeps it."
        )
    if not yes:
        click.confirm(f"Delete {what}?", abort=True, err=True)
    (cleanup.drop_audio if keep_scores else cleanup.delete_job)(db, job_id)
    note(f"Deleted {what}")
