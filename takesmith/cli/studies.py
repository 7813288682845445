"""`compare` and `report`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from takesmith.bench.metrics import METRICS
from takesmith.cli.common import connect, filter_options, note
from takesmith.cli.progress import note_all
from takesmith.cli.tables import FOR_PEOPLE, as_text, format_option, print_rows
from takesmith.phrases import count

if TYPE_CHECKING:
    from takesmith.bench.study import Filters
    from takesmith.db.database import Database

reference_option = click.option(
    "--reference",
    help="The setting to compare with, or enough of its name.  [default: the suite's, or single]",
)


@click.command()
@filter_options
@reference_option
@click.option(
    "--metric",
    "metrics",
    type=click.Choice(list(METRICS)),
    metavar="NAME",
    multiple=True,
    help="Only this metric, such as whisper_small_wer or reward. Repeatable.",
)
@format_option
def compare(
    filters: "Filters", reference: str | None, metrics: Sequence[str], format_: str
) -> None:
    """Compare settings on the same lines and seeds, with 95% intervals.

    Without --job, it takes the latest run or, if there is none, every job.
    """
    print_comparisons(connect()[1], filters, reference, metrics, format_)


def print_comparisons(
    db: "Database", filters: "Filters", reference: str | None, metrics: Sequence[str], format_: str
) -> None:
    from takesmith.bench import tables
    from takesmith.bench.findings import find

    findings = find(db, filters, reference, metrics)
    note(as_text(findings.title))
    if format_ in FOR_PEOPLE:
        for heading, rows in tables.for_people(findings):
            click.echo(f"{as_text(heading)}\n")
            print_rows(list(rows[0]), rows, format_)
            click.echo()
    else:
        print_rows(tables.COLUMNS, tables.for_programs(findings), format_)
    note_all(findings.notes)


@click.command()
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="report.html",
    show_default=True,
    help="The file to write.",
)
@filter_options
@reference_option
@click.option(
    "--audio-mb",
    type=click.IntRange(0),
    default=100,
    show_default=True,
    help="Takes beyond this many megabytes get no player and no search tree.",
)
def report(out: Path, filters: "Filters", reference: str | None, audio_mb: int) -> None:
    """Write one HTML file with tables, plots, and every take's audio and search tree.

    Without --job, it takes the latest run or, if there is none, every job.
    """
    from takesmith.bench.findings import find
    from takesmith.bench.report import write_report

    _, db = connect()
    findings = find(db, filters, reference)
    note_all(write_report(db, findings, out, audio_mb))
    takes = {row["take"] for row in findings.study.takes}
    note(f"Wrote {count(len(takes), 'take')} to {out}")
