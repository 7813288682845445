"""`export`, and the options that `render` shares with it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click
from pydantic import ValidationError

from takesmith.cli.common import Command, connect, count, note, option_group
from takesmith.cli.jobs import job_argument
from takesmith.cli.progress import note_all, note_some, progress_bar, report_choices
from takesmith.cli.reading import FILE, chapter_option
from takesmith.cli.settings import takes_option
from takesmith.errors import InputError, TakesmithError, explain
from takesmith.export.options import ExportFormat, ExportOptions, Layout, Rate, SubtitleFormat, Unit

if TYPE_CHECKING:
    from takesmith.db.database import Database
    from takesmith.export.job import Summary

WARNINGS = {
    "overrun": "too long for the cue and the silence after it",
    "quiet": "short of the loudness target",
}


def make_options(pause: tuple[str, ...], bitrate: str | None, **values: Any) -> ExportOptions:
    values["pauses"] = dict(item.removesuffix("s").partition("=")[::2] for item in pause)
    values["bitrate"] = bitrate and bitrate.lower().removesuffix("k")
    try:
        return ExportOptions(**values)
    except ValidationError as error:
        raise InputError(explain(error)) from error


out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="takes",
    show_default=True,
    help="The folder to write to.",
)
file_options = option_group(
    "exporting",
    make_options,
    [
        click.option(
            "--audio",
            type=click.Choice(get_args(ExportFormat), case_sensitive=False),
            help="The audio format.  [default: mp3]",
        ),
        click.option(
            "--bitrate", metavar="KBPS", help="The bit rate of a lossy format, such as 64."
        ),
        click.option(
            "--preset",
            type=click.Choice(["acx"], case_sensitive=False),
            help="Write an MP3 per chapter to ACX's numbers, and check each.",
        ),
        click.option("--rate", type=click.Choice(get_args(Rate)), help="Resample to this rate."),
        click.option("--lufs", type=float, help="Bring every take to this loudness, such as -16."),
        click.option("--trim", is_flag=True, help="Cut the silence from both ends of every take."),
        click.option("--fade-ms", default=0, help="Fade every take in and out."),
        click.option(
            "--per",
            type=click.Choice(get_args(Unit)),
            help="What each file holds.  [default: chapter for a book, otherwise line]",
        ),
        click.option(
            "--name", metavar="PATTERN", help="How to name files, such as {speaker}/{id}."
        ),
        click.option("--join", is_flag=True, help="Write one audio file, with subtitles."),
        click.option("--gap-ms", default=0, help="Silence between joined takes."),
        click.option(
            "--pause",
            multiple=True,
            metavar="KIND=SECONDS",
            help="A book's pause at a chapter, scene, heading, paragraph or quote. Repeatable.",
        ),
        click.option(
            "--subtitles",
            type=click.Choice(get_args(SubtitleFormat), case_sensitive=False),
            help="The format of a joined file's subtitles.  [default: srt]",
        ),
        click.option("--word-times", is_flag=True, help="Time every word in the subtitles."),
        click.option("--title", help="An M4B's title.  [default: the book's]"),
        click.option("--author", help="An M4B's author.  [default: the book's]"),
        click.option(
            "--cover", type=FILE, help="An M4B's cover, as JPEG or PNG.  [default: the book's]"
        ),
        takes_option,
        click.option("--layout", type=click.Choice(get_args(Layout)), help="Write a dataset."),
        click.option("--skip-flagged", is_flag=True, help="Leave flagged takes out."),
        click.option(
            "--replace", is_flag=True, help="Replace files that another script exported there."
        ),
    ],
)


def export_options(command: Command) -> Command:
    return out_option(file_options(command))


@click.command()
@job_argument
@export_options
@click.option("--speaker", "speakers", multiple=True, help="Only this speaker. Repeatable.")
@click.option(
    "--line", "lines", multiple=True, help="Only this id, or a pattern such as gate_*. Repeatable."
)
@chapter_option
def export(job_id: int, out: Path, exporting: ExportOptions, **filters: tuple[str, ...]) -> None:
    """Write a job's audio files and their manifest.

    Run it again, and it writes only what is missing or has changed.
    """
    from takesmith.actions.export import require_complete

    _, db = connect()
    summary = deliver(db, job_id, out, exporting.model_copy(update=filters))
    report_choices(db, job_id)
    require_complete(summary)


def deliver(db: "Database", job_id: int, out: Path, exporting: ExportOptions) -> "Summary":
    from takesmith.db.jobs import get_job
    from takesmith.export.job import export_job

    with progress_bar("Export", get_job(db, job_id).total, leave=False, delay=1) as bar:
        summary = export_job(db, job_id, out, exporting, bar.update)
    report(summary, out)
    return summary


def report(summary: "Summary", out: Path) -> None:
    if summary.more_complete:
        note(f"Exported nothing: {out / summary.more_complete} has lines that this job lacks")
        return
    skipped = f", skipping {summary.states['skipped']:,}" if summary.states["skipped"] else ""
    lines = count(summary.states["done"] - summary.alternates, "line")
    alternates = f" and {count(summary.alternates, 'alternate take')}" if summary.alternates else ""
    note(f"Exported {lines}{alternates}{skipped}; see {out / summary.manifest}")
    note_all([f"ACX: {name} {measures}" for name, measures in summary.acx.items()])
    note_some(
        [f"{out / name} is kept, as it has lines that this export lacks" for name in summary.kept]
    )
    for flag, meaning in WARNINGS.items():
        if summary.flags[flag]:
            note(f"{count(summary.flags[flag], 'take')} flagged {flag}: {meaning}")
    if summary.stale:
        note(f"Left from an earlier export, and out of date, in {out}: {', '.join(summary.stale)}")
    note_some([f"{out / name} was changed by someone else, and is kept" for name in summary.edited])
    note_some(
        [f"{out / name} is out of date, but someone else changed it" for name in summary.blocked]
    )
    if summary.blocked:
        files = count(len(summary.blocked), "file")
        raise TakesmithError(f"Did not replace {files}. Move or delete them, and export again.")
