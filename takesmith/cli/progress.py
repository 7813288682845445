"""Waiting for a job, and saying how it went."""

import signal
import sys
import time
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

import click

from takesmith.cli.common import count, note
from takesmith.cli.tables import as_text
from takesmith.engine.runtime import Runtime
from takesmith.environment import Environment

if TYPE_CHECKING:
    from tqdm import tqdm

    from takesmith.db.database import Database
    from takesmith.db.jobs import Job

LISTED = 20
PATIENCE_S = 5  # a worker that was started with the job needs a moment to report in
BAR = (
    "{desc} {percentage:3.0f}% |{bar:20}| {n}/{total}{postfix}, {elapsed} so far, {remaining} left"
)


def progress_bar(title: str, total: int, **options: Any) -> "tqdm":
    """It is tqdm's, which shares the screen with download bars. A log gets few updates."""
    from tqdm import tqdm

    interval_s = 0.1 if sys.stderr.isatty() else 10
    return tqdm(desc=title, total=total, bar_format=BAR, mininterval=interval_s, **options)


def follow(env: Environment, db: "Database", job_id: int, runtime: Runtime | None = None) -> "Job":
    """Wait for a job, and show its progress."""
    from takesmith.db.jobs import get_job, list_errors
    from takesmith.db.tables import State
    from takesmith.worker.dispatch import wait

    job = get_job(db, job_id)
    if not job.unfinished:
        return job
    warn_at = time.monotonic() + PATIENCE_S
    done = job.total - job.unfinished
    bar = progress_bar(f"Job {job_id}", job.total, initial=done, smoothing=0.05, miniters=1)

    def show(job: "Job") -> None:
        nonlocal warn_at
        if failed := job.counts[State.FAILED]:
            if not bar.postfix:  # a fault of the settings would fail every line, so say it at once
                for message in failures(list_errors(db, job_id, [State.FAILED]))[:1]:
                    bar.write(as_text(message), file=sys.stderr)
            bar.set_postfix_str(f"{failed:,} failed", refresh=False)
        bar.total = job.total
        bar.update(job.total - job.unfinished - bar.n)
        if sys.stderr.isatty():
            bar.refresh()  # keep the clock moving
        if env.broker and time.monotonic() > warn_at and (warning := no_worker(env, db, job)):
            bar.write(warning, file=sys.stderr)
            warn_at += 600

    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return wait(env, db, job_id, show, runtime)
    except KeyboardInterrupt:
        bar.close()
        going = "Its workers carry on" if env.broker else "Its finished takes are kept"
        note(f"Left job {job_id}. {going}. To continue: takesmith status {job_id} --wait")
        raise click.exceptions.Exit(128 + signal.SIGINT) from None
    finally:
        bar.close()
        signal.signal(signal.SIGTERM, previous)


def no_worker(env: Environment, db: "Database", job: "Job") -> str | None:
    """A warning, if nothing is going to render the job."""
    from takesmith.db.tables import State
    from takesmith.db.workers import unserved_models

    models = unserved_models(db, job.id) if job.unfinished else []
    if not models or (job.counts[State.RUNNING] and not env.broker):
        return None
    flags = " ".join(f"--model {model}" for model in models)
    remedy = f"worker {flags}" if env.broker else f"status {job.id} --wait"
    return f"Job {job.id} has no worker that serves {', '.join(models)}. Run: takesmith {remedy}"


def report_errors(db: "Database", job_id: int) -> None:
    from takesmith.db.jobs import list_errors

    note_some(failures(list_errors(db, job_id)))


def failures(errors: dict[str, list[str]]) -> list[str]:
    return [f"{name_lines(names)} failed: {reason}" for reason, names in errors.items()]


def name_lines(names: list[str]) -> str:
    names = list(dict.fromkeys(names))  # a study has many orders for each line
    if len(names) == 1:
        return f"Line {names[0]}"
    return f"{count(len(names), 'line')} ({', '.join(names[:3])}{', ...' * (len(names) > 3)})"


def report_choices(db: "Database", job_id: int) -> None:
    from takesmith.actions.choices import choice_warnings

    note_all(choice_warnings(db, job_id))


def report_flags(db: "Database", job_id: int, lines: Collection[str] = ()) -> None:
    from takesmith.actions.flags import flagged_lines

    flagged = list(flagged_lines(db, job_id, lines))
    note_some([str(line) for line in flagged])
    if any(line.retake_helps for line in flagged):
        note(f"For new takes: takesmith retake {job_id} --flagged")


def note_all(messages: Sequence[str]) -> None:
    for message in messages:
        note(as_text(message))


def note_some(messages: Sequence[str]) -> None:
    note_all(messages[:LISTED])
    if len(messages) > LISTED:
        note(f"... and {len(messages) - LISTED:,} more")


def conclude(db: "Database", job: "Job", lines: Collection[str] = ()) -> None:
    """Sum up a job that has ended, or some of its lines. Exits with 1 if any line has no take."""
    from takesmith.db.tables import State

    report_flags(db, job.id, lines)
    report_choices(db, job.id)
    report_errors(db, job.id)
    tally = ", ".join(f"{number:,} {state}" for state, number in job.counts.items() if number)
    note(f"Job {job.id}: {tally}")
    if job.state != State.DONE:
        note(f"To try the rest again: takesmith retry {job.id}")
        raise click.exceptions.Exit(1)
