"""`compare` and `report`."""

import shutil
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from takesmith.bench.metrics import METRICS
from takesmith.cli.common import connect, filter_options, note
from takesmith.cli.progress import note_all
from takesmith.cli.tables import FOR_PEOPLE, MARKDOWN, as_text, format_option, print_rows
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
    """Rank settings on the same lines and seeds, with 95% intervals.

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
        for text, rows in tables.for_people(findings):
            click.echo(f"{paragraph(text, format_)}\n")
            if rows:  # settings' names differ at their ends, so they are not clipped
                print_rows(list(rows[0]), rows, format_, clip=False)
                click.echo()
    else:
        print_rows(tables.COLUMNS, tables.for_programs(findings), format_)
    note_all(findings.notes)


def paragraph(text: str, format_: str) -> str:
    if format_ == "md":
        return MARKDOWN.sub(r"\\\g<0>", as_text(text))
    if not sys.stdout.isatty():
        return as_text(text)
    return textwrap.fill(as_text(text), shutil.get_terminal_size().columns, break_on_hyphens=False)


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
