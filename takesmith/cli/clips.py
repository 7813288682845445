"""`clips`."""

import click

from takesmith.cli.common import connect, note
from takesmith.cli.tables import format_option, print_rows


@click.command()
@click.option("--delete", "voice", metavar="VOICE", help="Delete this clip. Its takes stay.")
@format_option
def clips(voice: str | None, format_: str) -> None:
    """List the reference clips that were given as voices, or delete one."""
    from takesmith.db.clips import delete_clip, list_clips

    _, db = connect()
    if voice:
        delete_clip(db, voice)
        note(f"Deleted {voice}")
    else:
        print_rows(("voice", "name", "bytes"), map(dict, list_clips(db)), format_)
