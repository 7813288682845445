"""`doubts`, `accept` and `pronounce`."""

from dataclasses import fields

import click

from takesmith.cli.common import connect, connect_to_job, note, runtime_options, undo_option
from takesmith.cli.jobs import job_argument, start, wait_option
from takesmith.cli.progress import conclude, note_all
from takesmith.cli.tables import as_text, format_option, print_rows
from takesmith.engine.runtime import Runtime
from takesmith.phrases import count

NAMED = 5  # recurring words


@click.command()
@click.argument("job_id", metavar="[JOB]", type=int, required=False)
@format_option
def doubts(job_id: int | None, format_: str) -> None:
    """List the places to listen to, worst first. By default, those of the latest job.

    Times count from the start of the line's take. Approved lines and accepted words are left out.
    """
    from takesmith.actions import doubts as action
    from takesmith.db.jobs import latest_job

    job_id = latest_job(connect()[1]) if job_id is None else job_id
    places = action.doubts(connect_to_job(job_id)[1], job_id)
    print_rows([field.name for field in fields(action.DoubtfulPlace)], map(vars, places), format_)
    note(f"Job {job_id}: {count(len(places), 'place')} to listen to")
    if words := [*action.recurring(places).items()][:NAMED]:
        note(as_text("These recur: " + ", ".join(f"{word} ({n})" for word, n in words)))
        note(f"If one is said rightly: takesmith accept {job_id} WORD")
        note(f"If not: takesmith pronounce {job_id} WORD RESPELLING")


@click.command()
@job_argument
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@undo_option
def accept(job_id: int, words: tuple[str, ...], undo: bool) -> None:
    """Accept these words as they are said, in all their places.

    They are doubted no more, unless they are missing. No audio changes.
    """
    from takesmith.actions import doubts as action

    _, db = connect_to_job(job_id)
    action.accept(db, job_id, words, not undo)
    note(f"Job {job_id}: {count(len(action.doubts(db, job_id)), 'place')} left to listen to")


@click.command()
@job_argument
@click.argument("word")
@click.argument("say", metavar="[RESPELLING]", required=False)
@undo_option
@wait_option
@runtime_options
def pronounce(
    job_id: int, word: str, say: str | None, undo: bool, wait: bool | None, runtime: Runtime
) -> None:
    """Say WORD in another way in all its places: as a respelling, or as IPA between slashes.

    It makes a new version of the script, in which only the sentences with that word are new.
    """
    from takesmith.actions import pronouncing

    if undo == (say is not None):
        raise click.UsageError("Give a respelling, or pass --undo")
    env, db = connect_to_job(job_id)
    version = pronouncing.pronounce(db, job_id, word, say)
    note_all([*version.warnings, f"Job {version.job}: {count(len(version.lines), 'line')} changed"])
    if job := start(env, db, version.job, wait, runtime):
        note(f"To write the files: takesmith export {version.job} --out DIR")
        conclude(db, job, set(version.lines))
