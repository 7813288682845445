"""`retake`, `choose` and `trace`."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click
from pydantic import ValidationError

from takesmith.cli.common import connect, count, note, runtime_options
from takesmith.cli.jobs import job_argument, start, wait_option
from takesmith.cli.progress import conclude, report_flags
from takesmith.cli.results import RIVALS, print_takes
from takesmith.cli.settings import takes_option
from takesmith.cli.tables import FOR_PEOPLE, as_text, format_option, print_rows
from takesmith.engine.methods import METHODS
from takesmith.engine.runtime import Runtime
from takesmith.errors import InputError, explain

if TYPE_CHECKING:
    from takesmith.engine.take import Step

CHANGED = {"method": "method", "voice": "voice", "direction": "take_direction"}  # option: column
PLACE = ("step", "edge_s", "row", "parent", "kept")
SCORES = ("quality", "wer", "reward")
BRIEF_TRACE = (*PLACE, "commit", *SCORES, "heard")
DETAILS = ("barred", "recognised", "hypothesis", "passage", "finished", "terms", "rounds")
FULL_TRACE = (*PLACE, "committed_samples", *SCORES, *DETAILS)
LAST_WORDS = 4  # a step's candidates differ only in how they end


@click.command()
@job_argument
@click.argument("lines", metavar="[LINE]...", nargs=-1)
@click.option("--flagged", is_flag=True, help="Retake the flagged lines that a retake can mend.")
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
    """Render some lines again with a new seed. Earlier takes stay.

    The new take ships unless it has more word errors, or overruns its time by more.
    `choose` overrules that.
    """
    from takesmith.actions import choices
    from takesmith.actions.scripts import load_voice

    if not (lines or flagged):
        raise click.UsageError("Name some lines, or pass --flagged")
    env, db = connect()
    if changes["voice"]:
        changes["voice"] = load_voice(db, job_id, changes["voice"])
    try:
        how = choices.Retake(**changes)
    except ValidationError as error:
        raise InputError(explain(error)) from error
    names = choices.retake(db, job_id, lines, flagged, how)
    note(f"Job {job_id}: {count(len(names), 'line')} to retake")
    if not names:
        report_flags(db, job_id)
    elif job := start(env, db, job_id, wait, runtime):
        shown = [column for name, column in CHANGED.items() if changes[name] is not None]
        print_takes(db, {"job": [job_id], "line": names}, format_, (*RIVALS, *shown))
        note(f"To write the files: takesmith export {job_id} --out DIR")
        conclude(db, job, set(names))


@click.command()
@job_argument
@click.argument("take_id", metavar="TAKE", type=int)
@click.option("--line", help="The line's id, where equal lines share the take.")
def choose(job_id: int, take_id: int, line: str | None) -> None:
    """Make TAKE the one that its line ships."""
    from takesmith.actions import choices

    _, db = connect()
    note(f"Line {as_text(choices.choose(db, job_id, take_id, line))} ships take {take_id}")


@click.command()
@click.argument("take_id", metavar="TAKE", type=int)
@format_option
def trace(take_id: int, format_: str) -> None:
    """Show every candidate of every step of a take's search."""
    from takesmith.db.takes import read_trace

    _, db = connect()
    rows = trace_rows(read_trace(db, take_id))
    if format_ in FOR_PEOPLE:
        print_rows(BRIEF_TRACE, map(in_brief, rows), format_)
    else:
        print_rows(FULL_TRACE, rows, format_)


def in_brief(row: dict[str, Any]) -> dict[str, Any]:
    if row["barred"]:
        heard = f"(barred: {row['barred']})"
    elif not row["recognised"]:
        heard = "(not recognised)"
    else:
        words = row["hypothesis"].split()
        heard = "…" * (len(words) > LAST_WORDS) + " ".join(words[-LAST_WORDS:])
    return row | {"commit": row["committed_samples"], "heard": heard}


def trace_rows(steps: Sequence["Step"]) -> Iterator[dict[str, Any]]:
    """What a step did as a whole is shown with its best row."""
    for index, step in enumerate(steps):
        for candidate in step.candidates:
            best = step.kept[:1] == (candidate.row,)
            yield vars(candidate) | {
                "step": index,
                "passage": step.passage,
                "edge_s": step.edge_s,
                "kept": candidate.row in step.kept,
                "recognised": candidate.hypothesis is not None,
                "committed_samples": step.committed_samples if best else None,
                "rounds": list(step.rounds) if best else None,
            }
