"""Waiting for a job, and saying how it went."""

import signal
import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from takesmith.cli.common import note
from takesmith.cli.tables import as_text
from takesmith.engine.runtime import Runtime
from takesmith.environment import Environment
from takesmith.phrases import failures, some

if TYPE_CHECKING:
    from tqdm import tqdm

    from takesmith.actions.render import RenderOutcome
    from takesmith.db.database import Database
    from takesmith.db.jobs import Job

PATIENCE_S = 5  # a worker that was started with the job needs a moment to report in
BAR = (
    "{desc} {percentage:3.0f}% |{bar:20}| {n}/{total}{postfix}, {elapsed} so far, {remaining} left"
)


def progress_bar(title: str, total: int, **options: Any) -> "tqdm":
    """It is tqdm's, which shares the screen with download bars. A log gets few updates."""
    from tqdm import tqdm

    interval_s = 0.1 if sys.stderr.isatty() else 10
    return tqdm(desc=title, total=total, bar_format=BAR, mininterval=interval_s, **options)


@contextmanager
def export_bar(job: "Job") -> Iterator[Callable[[], object]]:
    with progress_bar("Export", job.total, leave=False, delay=1) as bar:
        yield bar.update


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
            # A fault of the settings would fail every line, so say it before they have all ended.
            if job.unfinished and not bar.postfix:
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
    """A warning, if nothing is going to render the job just now."""
    from takesmith.db.delays import delay_note
    from takesmith.db.tables import State
    from takesmith.db.workers import unserved_models

    if delayed := delay_note(db, job.id):
        return f"Job {job.id}: {delayed}"
    models = unserved_models(db, job.id) if job.unfinished else []
    if not models or (job.counts[State.RUNNING] and not env.broker):
        return None
    flags = " ".join(f"--model {model}" for model in models)
    remedy = f"worker {flags}" if env.broker else f"status {job.id} --wait"
    return f"Job {job.id} has no worker that serves {', '.join(models)}. Run: takesmith {remedy}"


def report_flags(db: "Database", job_id: int, lines: Collection[str] = ()) -> None:
    from takesmith.actions.flags import flagged_lines
    from takesmith.db.runs import find_run

    flagged = list(flagged_lines(db, job_id, lines))
    note_some([str(line) for line in flagged])
    if any(reason.place for line in flagged for reason in line.reasons):
        note(f"For the places to listen to: takesmith doubts {job_id}")
    if any(line.retake_helps for line in flagged) and not find_run(db, job_id):
        note(f"For new takes: takesmith retake {job_id} --flagged")


def note_all(messages: Iterable[str]) -> None:
    for message in messages:
        note(as_text(message))


def note_some(messages: Sequence[str]) -> None:
    note_all(some(messages))


def show_outcome(outcome: "RenderOutcome") -> None:
    """Exits with 1 if any line has no audio, or any file is not what was asked for."""
    note_all([*outcome.warnings, *outcome.notes, *outcome.missing, *outcome.faults])
    if outcome.missing or outcome.faults:
        raise click.exceptions.Exit(1)


def conclude(db: "Database", job: "Job", lines: Collection[str] = ()) -> None:
    """Sum up a job that has ended, or some of its lines."""
    from takesmith.actions.render import job_outcome

    report_flags(db, job.id, lines)
    show_outcome(job_outcome(db, job.id))
