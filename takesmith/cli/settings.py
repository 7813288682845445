"""The options that say how lines are rendered."""

from pathlib import Path
from typing import Any, get_args

import click

from takesmith.cli.common import Decorator, option_group
from takesmith.engine.methods import METHODS
from takesmith.engine.options import parse_pairs
from takesmith.engine.settings import RecogniserName, Settings
from takesmith.engine.variants import MAX_TAKES


def setting(flag: str, **extra: Any) -> Decorator:
    """An option with the default and description of the Settings field that it is named after."""
    field = Settings.model_fields[flag.partition("/")[0].lstrip("-").replace("-", "_")]
    extra.setdefault("help", field.description)
    return click.option(flag, default=field.default, show_default=True, **extra)


def pairs(flag: str, name: str) -> Decorator:
    help_ = f"{Settings.model_fields[name].description} Repeatable."
    return click.option(flag, name, multiple=True, metavar="NAME=VALUE", help=help_)


def build_settings(
    options: tuple[str, ...], weights: tuple[str, ...], model_dir: Path | None, **values: Any
) -> Settings:
    from takesmith.engine.catalog import with_absolute_paths

    values |= {"options": parse_pairs(options), "weights": parse_pairs(weights)}
    return with_absolute_paths(Settings(model_dir=str(model_dir) if model_dir else None, **values))


FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)

takes_option = click.option(
    "--takes",
    type=click.IntRange(1, MAX_TAKES),
    default=1,
    metavar="K",
    help="K different takes of each line. One ships, and the others are alternates.",
)

settings_options = option_group(
    "settings",
    build_settings,
    [
        setting("--method", type=click.Choice(list(METHODS))),
        setting("-n", type=click.IntRange(1, 16)),
        setting("--beam", type=click.IntRange(1, 16)),
        setting("--chunk-ms", type=click.IntRange(160, 10_000)),
        setting("--seed"),
        setting("--model"),
        setting("--voice", help="The voice of lines that name none: a name, or an audio file."),
        setting("--max-seconds", type=float),
        setting("--exhaustive", is_flag=True),
        setting("--recogniser", type=click.Choice(get_args(RecogniserName))),
        setting("--profile"),
        pairs("--weight", "weights"),
        pairs("--option", "options"),
        setting("--model-dir", type=FOLDER),
        setting("--split-chars"),
        setting("--fit/--no-fit"),
    ],
)
