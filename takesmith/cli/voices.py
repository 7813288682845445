"""`voices`."""

import click

from takesmith.cli.common import note
from takesmith.cli.tables import format_option, print_rows


@click.command()
@click.option("--model", help="Only this model's voices.")
@click.option("--language", help="Only voices of this language, such as en or en-GB.")
@format_option
def voices(model: str | None, language: str | None, format_: str) -> None:
    """List every model's voices. Some models take a reference clip instead; see `clips`."""
    from takesmith.engine.catalog import MODELS, model_spec

    rows, complete = [], True
    for spec in [model_spec(model)] if model else MODELS.working():
        try:
            found = [voice for voice in spec.voices() if voice.speaks(language)]
        except Exception as error:  # one model's list must not cost the others theirs
            note(f"Cannot list the voices of {spec.name}: {error}")
            found, complete = [], False
        rows += [{"model": spec.name, **vars(voice)} for voice in found]
    print_rows(("voice", "language", "quality", "speakers", "mb", "model"), rows, format_)
    if not complete and not rows:
        raise click.exceptions.Exit(1)
