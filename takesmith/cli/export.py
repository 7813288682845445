"""`export`, and the options that `render` shares with it."""

from pathlib import Path
from typing import Any, get_args

import click

from takesmith.cli.common import Command, connect_to_job, option_group
from takesmith.cli.jobs import job_argument
from takesmith.cli.progress import export_bar, show_outcome
from takesmith.cli.reading import FILE, chapter_option
from takesmith.cli.settings import takes_option
from takesmith.export.options import ExportFormat, ExportOptions, Layout, Rate, SubtitleFormat, Unit


def make_options(pause: tuple[str, ...], bitrate: str | None, **values: Any) -> ExportOptions:
    values["pauses"] = dict(item.removesuffix("s").partition("=")[::2] for item in pause)
    values["bitrate"] = bitrate and bitrate.lower().removesuffix("k")
    return ExportOptions(**values)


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
        click.option(
            "--level/--no-level",
            default=True,
            help="Make the voices in one file equally loud.  [default: on]",
        ),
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
        click.option(
            "--video", type=FILE, help="Write this video too, with the dub mixed over its sound."
        ),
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
        click.option(
            "--timings",
            is_flag=True,
            help="Write each line's words, phonemes and mouth shapes to ID.json.",
        ),
        click.option("--title", help="An M4B's title.  [default: the book's]"),
        click.option("--author", help="An M4B's author.  [default: the book's]"),
        click.option(
            "--cover", type=FILE, help="An M4B's cover, as JPEG or PNG.  [default: the book's]"
        ),
        takes_option,
        click.option("--layout", type=click.Choice(get_args(Layout)), help="Write a dataset."),
        click.option("--skip-flagged", is_flag=True, help="Leave flagged takes out."),
        click.option(
            "--replace", is_flag=True, help="Replace another script's files, or a newer version's."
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
    from takesmith.actions import render
    from takesmith.db.jobs import get_job

    _, db = connect_to_job(job_id)
    with export_bar(get_job(db, job_id)) as on_line:
        outcome = render.export(db, job_id, out, exporting.model_copy(update=filters), on_line)
    show_outcome(outcome)
