"""`scheduler`."""

import click

from takesmith.cli.common import connect
from takesmith.logs import log_to_stderr


@click.command()
@click.option(
    "--every",
    type=click.FloatRange(0.1, 3600),
    default=15.0,
    show_default=True,
    help="Seconds between looks at the schedules.",
)
def scheduler(every: float) -> None:
    """Fire the benchmark schedules, through Celery beat. It needs a broker and a worker."""
    from takesmith.bench.scheduler import serve

    env, _ = connect()
    log_to_stderr()
    serve(env, every)
