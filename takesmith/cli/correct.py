"""`correct`."""

import click

from takesmith.cli.common import connect_to_job, note
from takesmith.cli.jobs import job_argument
from takesmith.cli.progress import note_all
from takesmith.phrases import count


@click.command()
@job_argument
@click.argument("lines", metavar="LINE...", nargs=-1, required=True)
@click.option("--speaker", help="Who says them: a name from the job's cast.")
@click.option("--withdraw", is_flag=True, help="Go back to what the script says.")
def correct(job_id: int, lines: tuple[str, ...], speaker: str | None, withdraw: bool) -> None:
    """Give lines to another speaker, and print the id of the script's new version.

    The script's file stays as it is. The correction holds in every later render of it.
    """
    from takesmith.actions import correcting
    from takesmith.worker.dispatch import wake

    if withdraw == (speaker is not None):
        raise click.UsageError("Give either --speaker NAME or --withdraw")
    env, db = connect_to_job(job_id)
    version = correcting.correct(db, job_id, lines, "speaker", speaker)
    wake(env, db)
    note_all(version.warnings)
    click.echo(version.job)
    changed = count(len(version.lines), "line")
    note(f"Job {version.job}: {changed} changed. To write the files, run `render` again.")
