"""`voices`."""

import click

from takesmith.cli.tables import format_option, print_rows


@click.command()
@click.option("--language", help="Only voices of this language, such as en or en-GB.")
@format_option
def voices(language: str | None, format_: str) -> None:
    """List Piper's voices. Other models take a reference clip; see `clips`."""
    from takesmith.engine.models.piper.spec import listed_voices

    print_rows(("voice", "language", "quality", "speakers", "mb"), listed_voices(language), format_)
