"""`export`, and the options that `render` shares with it."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import click
from pydantic import ValidationError

from takesmith.errors import InputError, explain
from takesmith.export.delivery import AudioFormat, Delivery, Layout, Rate, SubtitleFormat

OPTIONS = (
    click.option(
        "--out",
        type=click.Path(file_okay=False, path_type=Path),
        default="takes",
        show_default=True,
        help="The folder to write to.",
    ),
    click.option(
        "--audio",
        type=click.Choice(get_args(AudioFormat), case_sensitive=False),
        help="The audio format.  [default: mp3]",
    ),
    click.option("--rate", type=click.Choice(get_args(Rate)), help="Resample to this rate."),
    click.option("--lufs", type=float, help="Bring every take to this loudness, such as -16."),
    click.option("--trim", is_flag=True, help="Cut the silence from both ends of every take."),
    click.option("--fade-ms", default=0, help="Fade every take in and out."),
    click.option("--join", is_flag=True, help="Write one audio file, with subtitles."),
    click.option("--gap-ms", default=0, help="Silence between joined takes."),
    click.option(
        "--subtitles",
        type=click.Choice(get_args(SubtitleFormat), case_sensitive=False),
        help="The format of a joined file's subtitles.  [default: srt]",
    ),
    click.option("--layout", type=click.Choice(get_args(Layout)), help="Write a dataset."),
    click.option("--skip-flagged", is_flag=True, help="Leave flagged takes out."),
)


def export_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options, and hand them to the command as `out` and `delivery`."""

    @functools.wraps(command)
    def gather(**values: Any) -> None:
        try:
            delivery = Delivery(**{name: values.pop(name) for name in Delivery.model_fields})
        except ValidationError as error:
            raise InputError(explain(error)) from error
        command(delivery=delivery, **values)

    return functools.reduce(lambda result, option: option(result), reversed(OPTIONS), gather)
