"""`serve`."""

import ipaddress

import click

from takesmith.cli.common import Decorator, connect, note, runtime_options
from takesmith.engine.runtime import Runtime
from takesmith.logs import log_to_stderr


def port_option(default: int) -> Decorator:
    return click.option(
        "--port",
        type=click.IntRange(0, 65_535),
        default=default,
        show_default=True,
        help="0 takes any that is free.",
    )


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@port_option(8000)
@runtime_options
def serve(host: str, port: int, runtime: Runtime) -> None:
    """Serve the HTTP API and its page, and print the link.

    The first run makes a token. With no broker, a worker runs beside the server.
    """
    from takesmith.api import server
    from takesmith.db.tokens import create_token, list_tokens

    log_to_stderr()
    env, db = connect()
    with server.bind(host, port) as listener:
        link = server.address(listener)
        if list_tokens(db):
            note("Sign in with your token. If it is lost: takesmith token rotate ID")
        else:
            note("This link holds the first token, which is shown only once:")
            link += f"#token={create_token(db, 'first')[1]}"
        click.echo(link)
        if not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
            note("Other machines can connect, over plain HTTP. Put a TLS proxy in front.")
        server.run(env, db, listener, runtime)
