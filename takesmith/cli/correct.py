"""`correct` and `corrections`."""

import click

from takesmith.choices.corrections import FIELDS, CorrectedField
from takesmith.cli.common import connect, connect_to_job, note
from takesmith.cli.jobs import job_argument
from takesmith.cli.progress import note_all
from takesmith.cli.tables import FOR_PEOPLE, format_option, print_rows
from takesmith.phrases import count


@click.command()
@job_argument
@click.argument("lines", metavar="LINE...", nargs=-1, required=True)
@click.option("--text", help="What is said, written as in a script.")
@click.option("--speaker", help="Who says it: a name from the job's cast.")
@click.option("--direction", help="How it is said. An empty one removes the line's own.")
@click.option("--withdraw", is_flag=True, help="Go back to what the script says.")
@click.option(
    "--field", "fields", type=click.Choice(FIELDS), multiple=True, help="Withdraw only this."
)
def correct(
    job_id: int,
    lines: tuple[str, ...],
    withdraw: bool,
    fields: tuple[CorrectedField, ...],
    **given: str | None,
) -> None:
    """Change a line's text, speaker or direction, and print the id of the script's new version.

    The script's file stays as it is. The correction holds in later renders, until you edit that
    line there.
    """
    from takesmith.actions import correcting
    from takesmith.worker.dispatch import wake

    values = {name: given[name] for name in FIELDS if given[name] is not None}
    if withdraw == bool(values):
        raise click.UsageError("Give --text, --speaker or --direction, or else --withdraw")
    if fields and not withdraw:
        raise click.UsageError("--field goes with --withdraw")
    env, db = connect_to_job(job_id)
    version = correcting.correct(db, job_id, lines, values or dict.fromkeys(fields))
    wake(env, db)
    note_all(version.warnings)
    click.echo(version.job)
    changed = count(len(version.lines), "line")
    note(f"Job {version.job}: {changed} changed. To write the files, run `render` again.")


@click.command()
@click.argument("job_id", metavar="[JOB]", type=int, required=False)
@format_option
def corrections(job_id: int | None, format_: str) -> None:
    """List the corrections to carry into the script's file. By default, the latest job's."""
    from takesmith.actions import carrying
    from takesmith.db.jobs import latest_job

    job_id = latest_job(connect()[1]) if job_id is None else job_id
    rows = list(carrying.corrections(connect_to_job(job_id)[1], job_id))
    columns = ("line", "field", "replaces", "value") if format_ in FOR_PEOPLE else carrying.COLUMNS
    print_rows(columns, rows, format_)
    note(f"Job {job_id}: {count(len(rows), 'correction')}")
