"""`review`."""

import threading
import webbrowser

import click

from takesmith.cli.common import connect, note, runtime_options
from takesmith.cli.serve import port_option
from takesmith.engine.runtime import Runtime
from takesmith.logs import log_to_stderr


@click.command()
@click.argument("job_id", metavar="[JOB]", type=int, required=False)
@port_option(8001)
@click.option("--browser/--no-browser", default=True, help="Open the link, or only print it.")
@runtime_options
def review(job_id: int | None, port: int, browser: bool, runtime: Runtime) -> None:
    """Listen through a job in the browser, mend it, and choose what ships.

    The page sees every job that the command line does, and only this machine can connect.
    With no broker, a worker runs beside it.
    """
    from takesmith.api import server
    from takesmith.db.jobs import require_job

    log_to_stderr()
    env, db = connect()
    page = "" if job_id is None else f"?job={require_job(db, job_id, None).id}"
    secret = server.own_secret(env)
    with server.bind("127.0.0.1", port) as listener:
        link = f"{server.address(listener)}{page}#token={secret}"
        note("The review desk is at this link. Press Ctrl-C to stop it.")
        click.echo(link)
        if browser:  # opening some browsers lasts until they are closed
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        server.run(env, db, listener, runtime, secret)
