"""`results`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from takesmith.cli.common import Decorator, connect, filter_options, note
from takesmith.cli.tables import FOR_PEOPLE, format_option, print_rows

if TYPE_CHECKING:
    from takesmith.db.database import Database

BRIEF = ("take", "job", "line", "method", "n", "wer", "reward", "audio_s", "rtf", "flags", "text")
BRIEF_JOB = ("take", "line", "wer", "style", "reward", "audio_s", "rtf", "flags", "text")
RIVALS = ("line", "take", "ships", "seed", "wer", "style", "reward", "audio_s", "flags")
BRIEF_GROUP = ("takes", "flagged", "wer", "corpus_wer", "style", "reward", "audio_s", "rtf")
ROWS = click.IntRange(0, 2**31 - 1)


def names_option(flag: str, help_: str) -> Decorator:
    """Column names, separated by commas or given one by one."""

    def split(_context: object, _param: object, texts: Sequence[str]) -> list[str]:
        return [name.strip() for text in texts for name in text.split(",") if name.strip()]

    return click.option(flag, multiple=True, metavar="NAME,...", callback=split, help=help_)


@click.command()
@filter_options
@names_option("--columns", "The columns to print, or `all`.  [default: all in CSV and JSON]")
@names_option("--group-by", "Print a row of means for each group.")
@names_option("--sort", "Sort by these columns; -wer puts the highest first.")
@click.option("--limit", type=ROWS, help="Print at most this many rows.")
@click.option("--offset", type=ROWS, default=0, help="Skip this many rows first.")
@format_option
def results(filters: dict[str, Sequence[Any]], format_: str, **shape: Any) -> None:
    """List takes with their scores and timings."""
    from takesmith.db.jobs import outdated_note, require_job

    _, db = connect()
    for job_id in filters.get("job", ()):
        if outdated := outdated_note(require_job(db, job_id, None)):
            note(outdated)
    print_takes(db, filters, format_, BRIEF_GROUP if shape["group_by"] else BRIEF, **shape)


def print_takes(
    db: "Database",
    filters: Mapping[str, Sequence[object]],
    format_: str,
    brief: Sequence[str] = BRIEF_JOB,
    columns: Sequence[str] = (),
    **shape: Any,
) -> None:
    """Unless columns are named, people get the brief ones and those sorted by; programs get all."""
    from takesmith.db.results import Query, results

    if not columns and format_ in FOR_PEOPLE:
        columns = [*brief, *(key.removeprefix("-") for key in shape.get("sort", ()))]
    query = Query(filters, () if "all" in columns else columns, **shape)
    print_rows(*results(db, query), format_)
