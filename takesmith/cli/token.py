"""`token`."""

from datetime import datetime

import click

from takesmith.cli.common import connect, note
from takesmith.cli.tables import format_option, print_rows

id_argument = click.argument("token_id", metavar="ID", type=int)


@click.group()
def token() -> None:
    """Manage the API's tokens. Each sees only its own jobs, takes and clips."""


@token.command()
@click.argument("name", default="")
def create(name: str) -> None:
    """Make a token and print it. Only its hash is kept."""
    from takesmith.db.tokens import create_token

    token_id, secret = create_token(connect()[1], name)
    note(f"Token {token_id} is shown only once:")
    click.echo(secret)


@token.command("list")
@format_option
def list_(format_: str) -> None:
    """List the tokens, without their secrets."""
    from takesmith.db.tokens import list_tokens

    rows = (
        {"id": id_, "name": name, "created": local_time(created), "revoked": local_time(revoked)}
        for id_, name, created, revoked in list_tokens(connect()[1])
    )
    print_rows(["id", "name", "created", "revoked"], rows, format_)


def local_time(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="seconds")


@token.command()
@id_argument
def revoke(token_id: int) -> None:
    """Stop a token from working, at once. Its jobs stay."""
    from takesmith.db.tokens import revoke_token

    revoke_token(connect()[1], token_id)
    note(f"Revoked token {token_id}")


@token.command()
@id_argument
def rotate(token_id: int) -> None:
    """Print a new secret for a lost, leaked or revoked token, which keeps its jobs."""
    from takesmith.db.tokens import rotate_token

    click.echo(rotate_token(connect()[1], token_id))
