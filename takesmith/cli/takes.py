"""`retake`, `choose` and `approve`."""

from typing import Any

import click

from takesmith.cli.common import connect_to_job, note, runtime_options, undo_option
from takesmith.cli.jobs import job_argument, start, wait_option
from takesmith.cli.progress import conclude, note_all, report_flags
from takesmith.cli.results import RIVALS, print_takes
from takesmith.cli.settings import takes_option
from takesmith.cli.tables import as_text, format_option
from takesmith.engine.methods import METHODS
from takesmith.engine.runtime import Runtime
from takesmith.errors import checking
from takesmith.phrases import count

CHANGED = {"method": "method", "voice": "voice", "direction": "take_direction"}  # option: column


@click.command()
@job_argument
@click.argument("lines", metavar="[LINE]...", nargs=-1)
@click.option("--flagged", is_flag=True, help="Retake the flagged sentences that it can mend.")
@click.option("--sentence", type=click.IntRange(1), metavar="N", help="Only this one, from 1.")
@click.option("--method", type=click.Choice(list(METHODS)), help="Search in another way.")
@click.option("--direction", help="Replace the line's direction.")
@click.option("--voice", help="Use another voice: a name, or a file.")
@takes_option
@wait_option
@runtime_options
@format_option
def retake(
    job_id: int,
    lines: tuple[str, ...],
    flagged: bool,
    wait: bool | None,
    runtime: Runtime,
    format_: str,
    **changes: Any,
) -> None:
    """Render some lines or sentences again with a new seed. Earlier takes stay.

    The new take ships unless it has more faults, or overruns its time by more.
    `choose` overrules that.
    """
    from takesmith.actions import choices
    from takesmith.actions.review import sentence_notes
    from takesmith.actions.scripts import load_voice
    from takesmith.db.results import Query, rows

    if not (lines or flagged):
        raise click.UsageError("Name some lines, or pass --flagged")
    env, db = connect_to_job(job_id)
    if changes["voice"]:
        changes["voice"] = load_voice(db, job_id, changes["voice"])
    with checking():
        how = choices.Retake(**changes)
    names = choices.retake(db, job_id, lines, flagged, how)
    note(f"Job {job_id}: {count(len(names), 'line')} to retake")
    if not names:
        report_flags(db, job_id)
        note("A retake cannot mend a recording, an unknown name or a flag `text`.")
    elif job := start(env, db, job_id, wait, runtime):
        shown = [column for name, column in CHANGED.items() if changes[name] is not None]
        print_takes(db, {"job": [job_id], "line": names}, format_, (*RIVALS, *shown))
        for row in rows(db, Query({"job": [job_id], "line": names}, ["take", "settings"])):
            note_all(f"Take {row['take']}: {each}" for each in sentence_notes(row["settings"]))
        note(f"To write the files: takesmith export {job.newer or job_id} --out DIR")
        conclude(db, job, set(names))


@click.command()
@job_argument
@click.argument("take_id", metavar="TAKE", type=int)
@click.option("--line", help="The line's id, where equal lines share the take.")
def choose(job_id: int, take_id: int, line: str | None) -> None:
    """Make TAKE the one that its line ships."""
    from takesmith.actions import choices

    _, db = connect_to_job(job_id)
    note(f"Line {as_text(choices.choose(db, job_id, take_id, line))} ships take {take_id}")


@click.command()
@job_argument
@click.argument("lines", metavar="LINE...", nargs=-1, required=True)
@undo_option
def approve(job_id: int, lines: tuple[str, ...], undo: bool) -> None:
    """Approve the takes that these lines ship, and keep them.

    An approved line leaves the list of flagged ones, for as long as that audio ships.
    """
    from takesmith.actions import choices

    _, db = connect_to_job(job_id)
    if undo:
        for name in lines:
            choices.withdraw_approval(db, job_id, name)
    else:
        choices.approve(db, job_id, dict.fromkeys(lines))
    note(f"{'Withdrew approval of' if undo else 'Approved'} {count(len(set(lines)), 'line')}")
