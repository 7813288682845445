"""`distill`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from takesmith.cli.common import generating_options, note, option_group
from takesmith.cli.progress import progress_bar
from takesmith.cli.reading import FILE, read, reading_options
from takesmith.cli.settings import FOLDER, pairs, setting
from takesmith.cli.tables import format_option, print_rows
from takesmith.engine.catalog import MODELS
from takesmith.engine.decoding.options import TokenOptions
from takesmith.engine.distill.recipe import Recipe
from takesmith.engine.methods import SAVE_BEAM
from takesmith.engine.options import parse_pairs
from takesmith.engine.order import Order
from takesmith.engine.runtime import Runtime
from takesmith.engine.settings import Settings
from takesmith.errors import InputError, checking
from takesmith.extras import TORCH, require

if TYPE_CHECKING:
    from takesmith.engine.distill.lesson import Lesson
    from takesmith.engine.distill.run import Progress
    from takesmith.script import Script


recipe_options = option_group(
    "recipe",
    Recipe,
    [
        click.option(
            f"--{name.replace('_', '-')}", default=f.default, show_default=True, help=f.description
        )
        for name, f in Recipe.model_fields.items()
    ],
)
speech_options = option_group(
    "speech",
    lambda options, model_dir, **values: Settings(
        options=parse_pairs(options), model_dir=model_dir and str(model_dir), **values
    ),
    [
        click.option("--model", default="neutts", show_default=True, help="The teacher."),
        setting("--model-dir", type=FOLDER),
        setting("--voice", help="The reference clip of lines that name none."),
        pairs("--option", "options"),
    ],
)


@click.command()
@click.argument("path", metavar="SCRIPT", type=FILE)
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The student's folder.",
)
@speech_options
@click.option("--lm", metavar="NAME", help="Learn from this causal LM or folder, not from --model.")
@recipe_options
@reading_options
@generating_options
@format_option
def distill(
    path: Path,
    out: Path,
    speech: Settings,
    lm: str | None,
    recipe: Recipe,
    reading: dict[str, Any],
    runtime: Runtime,
    format_: str,
) -> None:
    """Train a student for --method save-beam on a teacher's readings of a script.

    Run it again after an interruption, and it goes on where it stopped.
    """
    if lm and (speech.voice or speech.model_dir):
        raise InputError("--lm takes no --voice or --model-dir")
    lesson = prepare(read(path, reading, speech), speech, lm, runtime)

    from takesmith.engine.distill.run import Distillation

    with bars() as progress:
        report = Distillation(lesson, out, recipe, progress).run()
    print_rows(list(asdict(report)), [asdict(report)], format_)
    note(f"The student is in {out}")


def prepare(script: "Script", settings: Settings, lm: str | None, runtime: Runtime) -> "Lesson":
    """Bad input is refused before torch is imported."""
    if lm:
        with checking():
            options = TokenOptions(**settings.options)
        require(TORCH, "Distilling")
        from takesmith.engine.distill.lesson import text_lesson

        return text_lesson(lm, [line.text for line in script.lines], options, runtime)
    orders = speech_orders(script, settings)
    require(MODELS[settings.model].needs, f"Distilling from {settings.model}")
    from takesmith.engine.distill.speech import speech_lesson

    return speech_lesson(orders, runtime)


def speech_orders(script: "Script", settings: Settings) -> list[Order]:
    from takesmith.actions.scripts import check_script
    from takesmith.script.clips import ClipFiles

    if settings.model in MODELS and SAVE_BEAM.name not in MODELS[settings.model].methods:
        raise InputError(f"{settings.model} has no tokens for a student to search")
    return [order for _, order in check_script(script, settings, ClipFiles())]


@contextmanager
def bars() -> Iterator["Progress"]:
    """A bar for each stage in turn. A resumed stage starts from where it was."""
    shown: dict[str, Any] = {}

    def show(stage: str, done: int, total: int) -> None:
        if stage not in shown:
            stack.close()
            shown[stage] = stack.enter_context(progress_bar(stage, total, initial=done))
        shown[stage].update(done - shown[stage].n)

    with ExitStack() as stack:
        yield show
