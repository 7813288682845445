"""`token`."""

import click

from takesmith.cli.common import connect, note, option_group
from takesmith.cli.tables import format_option, local_time, print_rows

id_argument = click.argument("token_id", metavar="ID", type=int)
caps_options = option_group(
    "caps",
    dict,
    [
        click.option(
            "--max-queued",
            type=click.IntRange(0, 10**9),
            help="The most unfinished lines that its jobs may have.  [default: no cap]",
        ),
        click.option(
            "--max-priority",
            type=click.IntRange(-100, 100),
            help="The highest priority that it may ask for.  [default: no cap]",
        ),
    ],
)


@click.group()
def token() -> None:
    """Manage the API's tokens. Each sees only its own jobs, takes and clips."""


@token.command()
@click.argument("name", default="")
@caps_options
def create(name: str, caps: dict[str, int | None]) -> None:
    """Make a token and print it. Only its hash is kept."""
    from takesmith.db.tokens import create_token

    token_id, secret = create_token(connect()[1], name, **caps)
    note(f"Token {token_id} is shown only once:")
    click.echo(secret)


@token.command()
@id_argument
@caps_options
def cap(token_id: int, caps: dict[str, int | None]) -> None:
    """Replace a token's caps. One that is not given is lifted."""
    from takesmith.db.tokens import change_token

    change_token(connect()[1], token_id, **caps)


@token.command("list")
@format_option
def list_(format_: str) -> None:
    """List the tokens, without their secrets."""
    from takesmith.db.tokens import CAPS, list_tokens

    rows = (
        row._asdict()
        | {"created": local_time(row.created_at), "revoked": local_time(row.revoked_at)}
        for row in list_tokens(connect()[1])
    )
    print_rows(["id", "name", "created", "revoked", *CAPS], rows, format_)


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
