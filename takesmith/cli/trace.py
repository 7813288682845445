"""`trace`."""

import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from itertools import tee
from typing import TYPE_CHECKING, Any

import click

from takesmith.cli.common import connect, filter_options
from takesmith.cli.tables import FOR_PEOPLE, as_text, format_option, print_rows, table_lines

if TYPE_CHECKING:
    from takesmith.db.database import Database
    from takesmith.engine.reasons import ExplainedStep

OF_TAKE = ("take", "line", "phase", "setting", "seed")
PLACE = ("step", "edge_s", "row", "parent", "kept")
SCORES = ("quality", "wer", "reward")
BRIEF_TRACE = (*PLACE, "commit", *SCORES)
DETAILS = ("barred", "recognised", "hypothesis", "passage", "finished", "terms", "rounds")
REASONS = ("in_take", "why", "reason", "rival", "goal", "stop")
CRITERIA = ("promise", "log_likelihood", "doubt", "places", "errors", "flaws", "cer", "speed")
FULL_TRACE = (*PLACE, "committed_samples", *SCORES, *DETAILS, *REASONS, *CRITERIA)
LAST_WORDS = 4  # a step's candidates differ only in how they end
INDENT = " " * 6  # of a reason under its row, which leaves the column of steps clear


@click.command()
@click.argument("take_id", metavar="[TAKE]", type=int, required=False)
@filter_options
@format_option
def trace(take_id: int | None, filters: dict[str, Sequence[Any]], format_: str) -> None:
    """Show every candidate of every step of a take's search, and why it won or lost.

    With filters in place of TAKE, such as --job 3, it shows those of many takes.
    """
    from takesmith.db.takes import read_trace

    if (take_id is None) == (not filters):
        raise click.UsageError("Give either a TAKE or filters, such as --job")
    _, db = connect()
    rows = many_traces(db, filters) if take_id is None else trace_rows(read_trace(db, take_id))
    brief = [*("take", "line", "setting") * bool(filters), *BRIEF_TRACE]
    if format_ == "table" and sys.stdout.isatty():
        sys.stdout.writelines(f"{line}\n" for line in with_reasons(brief, map(in_brief, rows)))
    elif format_ in FOR_PEOPLE:
        print_rows([*brief, "heard", "why"], map(in_brief, rows), format_)
    else:
        print_rows([*OF_TAKE * bool(filters), *FULL_TRACE], rows, format_)


def with_reasons(columns: Sequence[str], rows: Iterator[dict[str, Any]]) -> Iterator[str]:
    """A terminal has no room for words in columns, so they stand under their row."""
    rows, again = tee(rows)
    lines, width = table_lines(columns, rows), shutil.get_terminal_size().columns
    yield next(lines)
    for line, row in zip(lines, again, strict=True):
        yield line
        why = row["why"]
        if row["recognised"]:
            why += f" Its words: “{last_words(row['hypothesis'])}”"
        yield textwrap.fill(as_text(why), width, initial_indent=INDENT, subsequent_indent=INDENT)


def many_traces(db: "Database", filters: dict[str, Sequence[Any]]) -> Iterator[dict[str, Any]]:
    from takesmith.db.jobs import get_job
    from takesmith.db.results import Query, rows
    from takesmith.db.takes import read_trace

    for job_id in filters.get("job", ()):
        get_job(db, job_id)
    takes = rows(db, Query(filters, OF_TAKE))
    return (take | row for take in takes for row in trace_rows(read_trace(db, take["take"])))


def in_brief(row: dict[str, Any]) -> dict[str, Any]:
    if row["barred"]:
        heard = f"(barred: {row['barred']})"
    else:
        heard = last_words(row["hypothesis"]) if row["recognised"] else "(not recognised)"
    return row | {"commit": row["committed_samples"], "heard": heard}


def last_words(hypothesis: str) -> str:
    words = hypothesis.split()
    return "…" * (len(words) > LAST_WORDS) + " ".join(words[-LAST_WORDS:])


def trace_rows(steps: Sequence["ExplainedStep"]) -> Iterator[dict[str, Any]]:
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
                "goal": step.goal,
                "stop": step.stop,
            }
